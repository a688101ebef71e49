import Glibc

/// How far the lid of a convertible is open.
public struct Hinge: Hashable, Sendable, CustomStringConvertible {
    public enum Posture: Int32, Sendable, CustomStringConvertible {
        case unknown, closed, laptop, tent, tablet

        public var description: String {
            ["unknown", "closed", "laptop", "tent", "tablet"][Int(rawValue)]
        }
    }

    public package(set) var posture = Posture.unknown
    /// Degrees: 0 is shut, 180 flat, 360 folded back. Nil while the posture is unknown.
    public package(set) var angle: Double?

    public static let unknown = Hinge()

    /// A sentence for display.
    public var description: String {
        switch posture {
        case .unknown: "The posture is unknown"
        case .closed: "The lid is closed"
        case .laptop: "The device is a laptop"
        case .tent: "The device stands as a tent"
        case .tablet: "The device is a tablet"
        }
    }

    public struct Settings: Sendable {
        /// Degrees below which the lid is closed. It opens again at twice that.
        public var closed = 10.0
        /// Degrees at which a laptop becomes a tablet or a tent.
        public var tablet = 200.0
        /// Degrees at which it becomes a laptop again.
        public var laptop = 160.0
        /// Degrees from the vertical within which the hinge's angle cannot be told.
        public var vertical = 25.0
        /// Seconds that a change must last.
        public var hold = 0.3

        public init() {}

        package static var all: [Setting<Settings>] {
            [
                .number(
                    "hinge.closed", "degrees below which the lid is shut", \.closed, in: 1...20),
                .number("hinge.tablet", "degrees that enter tablet", \.tablet, in: 45...315),
                .number("hinge.laptop", "degrees that leave tablet", \.laptop, in: 45...315),
                .number(
                    "hinge.vertical", "degrees from vertical where the angle is unknown",
                    \.vertical,
                    in: 5...80),
                .seconds("hinge.hold", "that a posture must last", \.hold),
            ]
        }

        package func check() throws(OtolithError) {
            try require("hinge.laptop", laptop, below: "hinge.tablet", tablet)
        }
    }
}

///     closed <--> laptop -- 200° -->  tablet <-- hinge on top, both halves sloping --> tent
///                        <-- 160° --
///
/// Both accelerometers have the same axes when the lid is open flat, with x along the hinge. They
/// share any acceleration, so comparing their readings needs no fusion.
package struct HingeDetector: Detector {
    /// Seconds of smoothing, against noise and the two sensors' different clocks.
    private static let smoothing = 0.1
    /// g. Readings along the hinge, which must agree, may differ by this much.
    private static let mismatch = 0.3
    /// Degrees around 0 and 360, which look the same, where only the way there tells them apart.
    private static let seam = 20.0
    /// g towards the hinge on both halves that enters a tent; half of it leaves.
    private static let tentSlope = 0.35
    /// Degrees more from the vertical before an unknown angle is trusted again.
    private static let verticalHysteresis = 5.0

    package private(set) var report = Hinge.unknown
    private let settings: Hinge.Settings
    private var lid = LowPass(span: smoothing)
    private var base = LowPass(span: smoothing)
    private var hold = Hold(Hinge.Posture.unknown)
    /// Whether the lid was last seen folded back; nil before it has been seen.
    private var isFolded: Bool?

    package init(_ settings: Hinge.Settings) { self.settings = settings }

    package mutating func update(_ observation: Observation) -> Bool {
        lid.update(observation.accel, at: observation.time)
        if let reading = observation.base { base.update(reading, at: observation.time) }
        let angle = observation.base == nil ? nil : measure()
        let posture = angle.map { classify($0) } ?? .unknown
        let changed = hold.update(posture, at: observation.time, for: settings.hold)
        report.posture = hold.settled
        report.angle = hold.settled == .unknown ? nil : angle ?? report.angle
        return changed
    }

    private func measure() -> Double? {
        let (lid, base) = (lid.value, base.value)
        let margin = hold.candidate == .unknown ? Self.verticalHysteresis : 0
        guard
            min(hypot(lid.y, lid.z), hypot(base.y, base.z))
                > sin(radians(settings.vertical + margin)),
            abs(lid.x - base.x) < Self.mismatch
        else { return nil }
        let bend = atan2(lid.y * base.z - lid.z * base.y, lid.y * base.y + lid.z * base.z)
        let angle = 180 - degrees(bend)
        guard angle < Self.seam || angle > 360 - Self.seam else { return angle }
        guard let isFolded else { return nil }
        return isFolded ? (angle < 180 ? 360 : angle) : (angle > 180 ? 0 : angle)
    }

    private mutating func classify(_ angle: Double) -> Hinge.Posture {
        isFolded = angle >= (isFolded == true ? settings.laptop : settings.tablet)
        guard isFolded == true else {
            return angle < settings.closed * (hold.candidate == .closed ? 2 : 1) ? .closed : .laptop
        }
        let slope = Self.tentSlope * (hold.candidate == .tent ? 0.5 : 1)
        let standsOnEdges = lid.value.y > slope && base.value.y < -slope
        return standsOnEdges && angle < 360 - Self.seam ? .tent : .tablet
    }
}
