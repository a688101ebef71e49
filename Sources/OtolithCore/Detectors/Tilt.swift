/// Which way a device that is normally held upright leans.
public struct Tilt: DetectorReport, Hashable, Sendable {
    /// Where the screen faces.
    public enum Frontal: Int32, StateConstant, Sendable {
        case unknown, none, up, down

        package static var first: Int32 { 0x200 }
    }

    /// Which side hangs lower.
    public enum Lateral: Int32, StateConstant, Sendable {
        case unknown, none, left, right

        package static var first: Int32 { 0x300 }
    }

    public enum Position: Int32, StateConstant, Sendable {
        case unknown, vertical, notVertical

        package static var first: Int32 { 0x400 }
    }

    public let frontal: Frontal
    public let lateral: Lateral
    /// Vertical, but upside down.
    public let inverted: Bool

    package init(_ frontal: Frontal, _ lateral: Lateral, inverted: Bool = false) {
        self.frontal = frontal
        self.lateral = lateral
        self.inverted = inverted
    }

    public static let unknown = Tilt(.unknown, .unknown)

    public var position: Position {
        switch (frontal, lateral) {
        case (.unknown, _): .unknown
        case (.none, .none): .vertical
        default: .notVertical
        }
    }

    package func list(_ add: (ReportField) -> Void) {
        add(.state(frontal.constant))
        add(.state(lateral.constant))
        add(.state(position.constant))
        add(.flag(inverted))
    }
}

extension Tilt {
    public struct Settings: NumericSettings, Sendable {
        /// Gravity along z, in g, beyond which the device is tilted up or down.
        public var frontal = 0.25
        /// Gravity along x, in g, beyond which the device is tilted left or right.
        public var lateral = 0.125
        /// How far inside a threshold gravity must come back, in g.
        public var hysteresis = 0.02
        /// Seconds that a change must last before it is reported.
        public var hold = 0.25
        /// Seconds without a settled class, after which the tilt is unknown.
        public var unsettled = 1.0

        public init() {}

        package mutating func list(in row: inout SettingRow) {
            let frontal = row.add(&frontal, in: 0.001...0.999)
            let lateral = row.add(&lateral, in: 0.001...0.999)
            let hysteresis = row.add(&hysteresis, in: 0...0.5)
            let (hold, unsettled) = (row.add(seconds: &hold), row.add(seconds: &unsettled))
            row.require(hysteresis, below: frontal)
            row.require(hysteresis, below: lateral)
            row.require(hold, below: unsettled)
        }

        /// Degrees from `gravity` to the nearest threshold.
        @inline(never) func margin(of gravity: Vector3) -> Double {
            func distance(_ value: Double, _ threshold: Double) -> Double {
                degrees(abs(min(abs(value), 1).arcsine - threshold.arcsine))
            }
            return min(distance(gravity.z, frontal), distance(gravity.x, lateral))
        }
    }

    /// The class of `gravity`, given that this was the class a moment ago. Each axis:
    ///
    ///     up, left  <-- past -threshold --  none  -- past +threshold -->  down, right
    ///               -- hysteresis inside ->       <- hysteresis inside --
    package func next(gravity: Vector3, _ settings: Settings) -> Tilt {
        guard gravity.squared > 0, gravity.squared < .infinity else { return .unknown }
        func side<Side: Equatable>(
            _ value: Double, _ threshold: Double, was: Side, _ sides: (Side, Side, Side)
        ) -> Side {
            let side = value < 0 ? sides.0 : sides.2
            return abs(value) > (was == side ? threshold - settings.hysteresis : threshold)
                ? side : sides.1
        }
        let frontal = side(gravity.z, settings.frontal, was: frontal, (.up, .none, .down))
        let lateral = side(gravity.x, settings.lateral, was: lateral, (.left, .none, .right))
        return Tilt(
            frontal, lateral, inverted: frontal == .none && lateral == .none && gravity.y > 0)
    }

    /// Whether `next` would give this class again. It may say no where it would, and takes
    /// `gravity` to be finite.
    @inline(__always) func holds(for gravity: Vector3, _ settings: Settings) -> Bool {
        let (x, y, z, slack) = (gravity.x, gravity.y, gravity.z, settings.hysteresis)
        switch frontal {
        case .none: if !(abs(z) < settings.frontal) { return false }
        case .up: if !(-z > settings.frontal - slack) { return false }
        case .down: if !(z > settings.frontal - slack) { return false }
        case .unknown: return false
        }
        return switch lateral {
        case .left: -x > settings.lateral - slack
        case .right: x > settings.lateral - slack
        default: abs(x) < settings.lateral && (frontal != .none || (inverted ? y > 0 : y < 0))
        }
    }
}
