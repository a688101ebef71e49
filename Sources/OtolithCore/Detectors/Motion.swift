/// What is being done to the device.
public struct Motion: Hashable, Sendable, CustomStringConvertible {
    public enum State: Int32, Sendable, CustomStringConvertible {
        case unknown, still, moving, shake, freeFall, impact

        public var description: String {
            ["unknown", "still", "moving", "shake", "free-fall", "impact"][Int(rawValue)]
        }
    }

    public package(set) var state = State.unknown
    /// The impact's largest reading, in g; nil in the other states. A sensor that clips reads less
    /// than the true peak.
    public package(set) var peak: Double?

    public static let unknown = Motion()

    /// A sentence for display.
    public var description: String {
        switch state {
        case .unknown: "The motion is unknown"
        case .still: "The device is still"
        case .moving: "The device is moving"
        case .shake: "The device is being shaken"
        case .freeFall: "The device is falling"
        case .impact: "The device was hit"
        }
    }

    public struct Settings: Sendable {
        /// Changes of acceleration, in g RMS, above which the device moves. It is still below half.
        public var moving = 0.04
        /// Seconds of quiet before the device is still.
        public var hold = 1.0
        /// The g that each stroke of a shake must reach.
        public var shake = 1.3
        /// The g below which the device is falling.
        public var fall = 0.3
        /// Seconds that a fall must last. A quarter of a second is a drop of 30 cm.
        public var fallHold = 0.25
        /// The g above which a short jolt is an impact.
        public var impact = 3.0

        public init() {}

        package static var all: [Setting<Settings>] {
            [
                .number("motion.moving", "g RMS that counts as moving", \.moving, in: 0.001...10),
                .seconds("motion.hold", "of quiet before still", \.hold),
                .number("motion.shake", "g for each stroke of a shake", \.shake, in: 0.1...100),
                .number("motion.fall", "g below which it falls", \.fall, in: 0.01...0.9),
                .seconds("motion.fall_hold", "that a fall must last", \.fallHold),
                .number("motion.impact", "g for an impact", \.impact, in: 1.1...1000),
            ]
        }
    }
}
