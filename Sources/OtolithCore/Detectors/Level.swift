/// How far a machine leans from its reference pose.
public struct Level: DetectorReport, Hashable, Sendable {
    public enum State: Int32, StateConstant, Sendable {
        case unknown, level, outOfLevel, tipped

        package static var first: Int32 { 0x500 }
    }

    public package(set) var state = State.unknown
    /// Degrees from the reference pose; nil while the state is unknown.
    public package(set) var angle: Double?
    /// Gravity in the reference pose; nil until there is one. Keep it, and give it back as
    /// `Settings.reference`.
    public package(set) var reference: Vector3?

    package init(reference: Vector3?) { self.reference = reference }

    public static let unknown = Level(reference: nil)

    package func list(_ add: (ReportField) -> Void) {
        add(.state(state.constant))
        add(.number(angle))
        add(.vector(reference))
    }

    public struct Settings: NumericSettings, Sendable {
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

        package mutating func list(in row: inout SettingRow) {
            let limit = row.add(&limit, in: 0.01...180)
            let tipped = row.add(&tipped, in: 0.01...180)
            let hysteresis = row.add(&hysteresis, in: 0...90)
            row.add(seconds: &hold)
            row.add(seconds: &frozen)
            row.require(hysteresis, below: limit)
            row.require(limit, below: tipped)
        }
    }
}
