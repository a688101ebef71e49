/// How far the lid of a convertible is open.
public struct Hinge: DetectorReport, Hashable, Sendable {
    public enum Posture: Int32, StateConstant, Sendable {
        case unknown, closed, laptop, tent, tablet

        package static var first: Int32 { 0x700 }
    }

    public package(set) var posture = Posture.unknown
    /// Degrees: 0 is shut, 180 flat, 360 folded back. Nil while the posture is unknown.
    public package(set) var angle: Double?

    public static let unknown = Hinge()

    package func list(_ add: (ReportField) -> Void) {
        add(.state(posture.constant))
        add(.number(angle))
    }

    public struct Settings: NumericSettings, Sendable {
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

        package mutating func list(in row: inout SettingRow) {
            row.add(&closed, in: 1...20)
            let tablet = row.add(&tablet, in: 45...315)
            let laptop = row.add(&laptop, in: 45...315)
            row.add(&vertical, in: 5...80)
            row.add(seconds: &hold)
            row.require(laptop, below: tablet)
        }
    }
}

///     closed <--> laptop -- 200° -->  tablet <-- hinge on top, both halves sloping --> tent
///                        <-- 160° --
///
/// Both accelerometers have the same axes when the lid is open flat, with x along the hinge. They
/// share any acceleration, so comparing their readings needs no fusion.
struct HingeDetector: Detector {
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

    private(set) var report = Hinge.unknown
    private let settings: Hinge.Settings
    private var lid = LowPass()
    private var base = LowPass()
    private var hold = Hold(Hinge.Posture.unknown)
    /// Whether the lid was last seen folded back; nil before it has been seen.
    private var isFolded: Bool?

    init(_ settings: Hinge.Settings) { self.settings = settings }

    mutating func restart() { self = Self(settings) }

    @inline(never) mutating func update(_ observation: Observation) -> Bool {
        lid.update(observation.accel, at: observation.time, span: Self.smoothing)
        if let reading = observation.base {
            base.update(reading, at: observation.time, span: Self.smoothing)
        }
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
            min(lid.y.squared + lid.z.squared, base.y.squared + base.z.squared)
                > radians(settings.vertical + margin).sine.squared,
            abs(lid.x - base.x) < Self.mismatch
        else { return nil }
        let bend = Scalar.angle(
            x: lid.y * base.y + lid.z * base.z, y: lid.y * base.z - lid.z * base.y)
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
