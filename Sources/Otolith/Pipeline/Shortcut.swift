import OtolithSystem

/// The way of a pushed sample that needs only the engine. It outlasts a monitor's runs, and lends
/// its lock to each one's intake, so that one lock serves both to find the intake and to use it.
final class Shortcut: @unchecked Sendable {
    let lock = Lock()
    /// Set by an intake while it is open.
    @exclusivity(unchecked) var intake: Unmanaged<Intake>?

    /// False if the sample must go the long way.
    @inline(__always) func take(_ sample: SampleView) -> Bool {
        lock.withLock { intake?._withUnsafeGuaranteedRef { $0.acceptIfPlain(sample) } ?? false }
    }
}
