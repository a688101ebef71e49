import OtolithCore

/// What to assume about a log in place of what the reader would infer.
public struct LogSettings: Sendable {
    /// Samples per second, for a file without times.
    public var rate: Double?

    public init() {}

    package static var all: [Setting<LogSettings>] {
        [.number("rate", "Samples per second of a file without times", \.rate, in: 0.001...1e6)]
    }
}
