/// Which way a screen should be drawn. The first four have iio-sensor-proxy's meanings: the name
/// says which edge is up.
public enum Orientation: Int32, DetectorReport, StateConstant, Sendable {
    case unknown, normal, bottomUp, leftUp, rightUp, faceUp, faceDown

    package static var first: Int32 { 0x600 }

    package func list(_ add: (ReportField) -> Void) {
        add(.state(constant))
    }

    public struct Settings: NumericSettings, Sendable {
        /// Degrees that an edge must be raised before the screen turns to it.
        public var raised = 35.0
        /// Degrees from the horizontal within which the device lies flat.
        public var flat = 20.0
        /// Degrees between two neighbouring edges' zones, in which nothing changes.
        public var gap = 20.0
        /// Seconds that a change must last.
        public var hold = 0.2

        public init() {}

        package mutating func list(in row: inout SettingRow) {
            let raised = row.add(&raised, in: 1...89)
            let flat = row.add(&flat, in: 0...89)
            row.add(&gap, in: 0...80)
            row.add(seconds: &hold)
            row.require(flat, below: raised)
        }
    }
}

///     face-up, face-down  -- an edge above `raised` -->  normal <-> left-up <-> bottom-up <-> ...
///                         <-- all edges below `flat` --       across the `gap`
///
/// Between the zones the last orientation stands. Fused gravity and the plain reading must agree:
/// a jolt or a train moves only the reading, and a swinging arm, like any pendulum, only gravity.
struct OrientationDetector: Detector {
    /// Seconds of smoothing for the plain reading.
    private static let smoothing = 0.1
    /// Degrees from the middle of an edge's quarter of the circle to its end.
    private static let quarter = 45.0

    private var felt = LowPass()
    private let hold: Double
    private let raised: Double
    private let flat: Double
    private let zone: Double
    private var state = Hold(Orientation.unknown)
    private var clarity = Clarity(narrowest: quarter)

    init(_ settings: Orientation.Settings) {
        hold = settings.hold
        raised = radians(settings.raised).sine
        flat = radians(settings.flat).cosine
        zone = radians(45 - settings.gap / 2).tangent
    }

    mutating func restart() {
        (felt, state, clarity) = (LowPass(), Hold(.unknown), Clarity(narrowest: Self.quarter))
    }

    var report: Orientation { clarity.isClear ? state.settled : .unknown }

    @inline(never) mutating func update(_ observation: Observation) -> Bool {
        let reading = felt.update(observation.accel, at: observation.time, span: Self.smoothing)
            .normalized
        let (before, gravity) = (report, observation.gravity)
        let zone = classify(gravity)
        state.update(
            zone == classify(reading) ? zone : state.settled, at: observation.time, for: hold)
        clarity.update(observation, margin: Self.margin(of: gravity))
        return report != before
    }

    /// Degrees to where another side of the device would be uppermost.
    private static func margin(of gravity: Vector3) -> Double {
        let (x, y, z) = (abs(gravity.x), abs(gravity.y), abs(gravity.z))
        let second = max(min(x, y), min(max(x, y), z))
        return degrees(((gravity.peak - second) / 2.0.squareRoot()).arcsine)
    }

    private func classify(_ gravity: Vector3) -> Orientation {
        let (x, y) = (abs(gravity.x), abs(gravity.y))
        if abs(gravity.z) > flat { return gravity.z < 0 ? .faceUp : .faceDown }
        if y > raised && x < y * zone { return gravity.y < 0 ? .normal : .bottomUp }
        if x > raised && y < x * zone { return gravity.x > 0 ? .leftUp : .rightUp }
        return state.settled
    }
}
