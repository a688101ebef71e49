import Glibc

/// Which way a screen should be drawn. The first four have iio-sensor-proxy's meanings: the name
/// says which edge is up.
public enum Orientation: Int32, Sendable, CustomStringConvertible {
    case unknown, normal, bottomUp, leftUp, rightUp, faceUp, faceDown

    public var description: String {
        ["unknown", "normal", "bottom-up", "left-up", "right-up", "face-up", "face-down"][
            Int(rawValue)]
    }

    package var sentence: String {
        switch self {
        case .unknown: "The orientation is unknown"
        case .normal: "The top edge is up"
        case .bottomUp: "The bottom edge is up"
        case .leftUp: "The left edge is up"
        case .rightUp: "The right edge is up"
        case .faceUp: "The device lies face up"
        case .faceDown: "The device lies face down"
        }
    }

    public struct Settings: Sendable {
        /// Degrees that an edge must be raised before the screen turns to it.
        public var raised = 35.0
        /// Degrees from the horizontal within which the device lies flat.
        public var flat = 20.0
        /// Degrees between two neighbouring edges' zones, in which nothing changes.
        public var gap = 20.0
        /// Seconds that a change must last.
        public var hold = 0.2

        public init() {}

        package static var all: [Setting<Settings>] {
            [
                .number(
                    "orientation.raised", "degrees that an edge must rise", \.raised, in: 1...89),
                .number("orientation.flat", "degrees that count as flat", \.flat, in: 0...89),
                .number("orientation.gap", "degrees between two edges' zones", \.gap, in: 0...80),
                .seconds("orientation.hold", "that an orientation must last", \.hold),
            ]
        }

        package func check() throws(OtolithError) {
            try require("orientation.flat", flat, below: "orientation.raised", raised)
        }
    }
}

///     face-up, face-down  -- an edge above `raised` -->  normal <-> left-up <-> bottom-up <-> ...
///                         <-- all edges below `flat` --       across the `gap`
///
/// Between the zones the last orientation stands. Fused gravity and the plain reading must agree:
/// a jolt or a train moves only the reading, and a swinging arm, like any pendulum, only gravity.
package struct OrientationDetector: Detector {
    private var felt = LowPass(span: 0.1)
    private let hold: Double
    private let raised: Double
    private let flat: Double
    private let zone: Double
    private var state = Hold(Orientation.unknown)
    /// Each edge has a quarter of the circle.
    private var clarity = Clarity(narrowest: 45)

    package init(_ settings: Orientation.Settings) {
        hold = settings.hold
        raised = sin(radians(settings.raised))
        flat = cos(radians(settings.flat))
        zone = tan(radians(45 - settings.gap / 2))
    }

    package var report: Orientation { clarity.isClear ? state.settled : .unknown }

    package mutating func update(_ observation: Observation) -> Bool {
        let reading = felt.update(observation.accel, at: observation.time).normalized
        let zone = classify(observation.motion.gravity)
        let before = report
        state.update(
            zone == classify(reading) ? zone : state.settled, at: observation.time, for: hold)
        clarity.update(observation, margin: Self.margin(of: observation.motion.gravity))
        return report != before
    }

    /// Degrees to where another side of the device would be uppermost.
    private static func margin(of gravity: Vector3) -> Double {
        let (x, y, z) = (abs(gravity.x), abs(gravity.y), abs(gravity.z))
        let second = max(min(x, y), min(max(x, y), z))
        return degrees(asin((gravity.peak - second) / 2.0.squareRoot()))
    }

    private func classify(_ gravity: Vector3) -> Orientation {
        let (x, y) = (abs(gravity.x), abs(gravity.y))
        if abs(gravity.z) > flat { return gravity.z < 0 ? .faceUp : .faceDown }
        if y > raised && x < y * zone { return gravity.y < 0 ? .normal : .bottomUp }
        if x > raised && y < x * zone { return gravity.x > 0 ? .leftUp : .rightUp }
        return state.settled
    }
}
