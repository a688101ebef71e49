import Glibc

/// Which way a device that is normally held upright leans.
public struct Tilt: Hashable, Sendable, CustomStringConvertible {
    /// Where the screen faces.
    public enum Frontal: Int32, Sendable, CustomStringConvertible {
        case unknown, none, up, down

        public var description: String { ["unknown", "none", "up", "down"][Int(rawValue)] }
    }

    /// Which side hangs lower.
    public enum Lateral: Int32, Sendable, CustomStringConvertible {
        case unknown, none, left, right

        public var description: String { ["unknown", "none", "left", "right"][Int(rawValue)] }
    }

    public enum Position: Int32, Sendable, CustomStringConvertible {
        case unknown, vertical, notVertical

        public var description: String { ["unknown", "vertical", "not-vertical"][Int(rawValue)] }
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

    /// A sentence for display, such as "The device is tilted left".
    public var description: String {
        switch (frontal, lateral) {
        case (.unknown, _): "The tilt is unknown"
        case (.none, .none): inverted ? "The device is upside down" : "The device is vertical"
        case (.none, _): "The device is tilted \(lateral)"
        case (_, .none): "The device is tilted \(frontal)"
        default: "The device is tilted \(frontal) and \(lateral)"
        }
    }
}

extension Tilt {
    public struct Settings: Sendable {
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

        package static var all: [Setting<Settings>] {
            [
                .number("tilt.frontal", "g along z for up or down", \.frontal, in: 0.001...0.999),
                .number(
                    "tilt.lateral", "g along x for left or right", \.lateral, in: 0.001...0.999),
                .number(
                    "tilt.hysteresis", "g inside a threshold at which a tilt ends", \.hysteresis,
                    in: 0...0.5),
                .seconds("tilt.hold", "that a tilt must last", \.hold),
                .seconds("tilt.unsettled", "of swinging before the tilt is unknown", \.unsettled),
            ]
        }

        /// Degrees from `gravity` to the nearest threshold.
        package func margin(of gravity: Vector3) -> Double {
            func distance(_ value: Double, _ threshold: Double) -> Double {
                degrees(abs(asin(min(abs(value), 1)) - asin(threshold)))
            }
            return min(distance(gravity.z, frontal), distance(gravity.x, lateral))
        }

        package func check() throws(OtolithError) {
            try require("tilt.hysteresis", hysteresis, below: "tilt.frontal", frontal)
            try require("tilt.hysteresis", hysteresis, below: "tilt.lateral", lateral)
            try require("tilt.hold", hold, below: "tilt.unsettled", unsettled)
        }
    }

    /// The class of `gravity`, given that this was the class a moment ago. Each axis:
    ///
    ///     up, left  <-- past -threshold --  none  -- past +threshold -->  down, right
    ///               -- hysteresis inside ->       <- hysteresis inside --
    package func next(gravity: Vector3, _ settings: Settings) -> Tilt {
        guard gravity.isFinite, gravity != .zero else { return .unknown }
        func passes(_ value: Double, _ threshold: Double, already: Bool) -> Bool {
            value > (already ? threshold - settings.hysteresis : threshold)
        }
        let frontal: Frontal =
            passes(-gravity.z, settings.frontal, already: frontal == .up)
            ? .up : passes(gravity.z, settings.frontal, already: frontal == .down) ? .down : .none
        let lateral: Lateral =
            passes(-gravity.x, settings.lateral, already: lateral == .left)
            ? .left
            : passes(gravity.x, settings.lateral, already: lateral == .right) ? .right : .none
        return Tilt(
            frontal, lateral, inverted: frontal == .none && lateral == .none && gravity.y > 0)
    }
}
