/// How far a machine leans from its reference pose.
public struct Level: Hashable, Sendable, CustomStringConvertible {
    public enum State: Int32, Sendable, CustomStringConvertible {
        case unknown, level, outOfLevel, tipped

        public var description: String {
            ["unknown", "level", "out-of-level", "tipped"][Int(rawValue)]
        }
    }

    public package(set) var state = State.unknown
    /// Degrees from the reference pose; nil while the state is unknown.
    public package(set) var angle: Double?
    /// Gravity in the reference pose; nil until there is one. Keep it, and give it back as
    /// `Settings.reference`.
    public package(set) var reference: Vector3?

    package init(reference: Vector3?) { self.reference = reference }

    public static let unknown = Level(reference: nil)

    /// A sentence for display.
    public var description: String {
        switch state {
        case .unknown:
            reference == nil
                ? "The level is unknown, with no reference pose yet" : "The level is unknown"
        case .level: "The device is level"
        case .outOfLevel: "The device is out of level"
        case .tipped: "The device has tipped over"
        }
    }

    public struct Settings: Sendable {
        /// Gravity in the level pose, in g. Nil takes the first steady pose.
        public var reference: Vector3?
        /// Degrees beyond which the device is out of level.
        public var limit = 10.0
        /// Degrees beyond which the device has tipped.
        public var tipped = 45.0
        /// Degrees inside a limit at which its state ends.
        public var hysteresis = 1.0
        /// Seconds that a change must last.
        public var hold = 0.2
        /// Seconds of identical readings after which a sensor might be frozen.
        public var frozen = 10.0

        public init() {}

        package static var all: [Setting<Settings>] {
            [
                .gravity(
                    "level.reference", "gravity in the level pose, as x,y,z in g", \.reference),
                .number("level.limit", "degrees for out-of-level", \.limit, in: 0.01...180),
                .number("level.tipped", "degrees for tipped", \.tipped, in: 0.01...180),
                .number(
                    "level.hysteresis", "degrees inside a limit at which its state ends",
                    \.hysteresis, in: 0...90),
                .seconds("level.hold", "that a level state must last", \.hold),
                .seconds("level.frozen", "of identical readings before unknown", \.frozen),
            ]
        }

        package func check() throws(OtolithError) {
            try require("level.hysteresis", hysteresis, below: "level.limit", limit)
            try require("level.limit", limit, below: "level.tipped", tipped)
        }
    }
}
