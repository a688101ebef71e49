/// A scheduler that runs every action at once, and only once. Its clock stands still.
public struct ImmediateScheduler: Scheduler, Sendable {
    public typealias SchedulerOptions = Never

    /// The one instant of this scheduler.
    public struct SchedulerTimeType: Strideable, Sendable {
        public typealias Stride = NanosecondStride

        public func distance(to other: Self) -> Stride { .zero }
        public func advanced(by span: Stride) -> Self { self }
    }

    public static let shared = ImmediateScheduler()

    public var now: SchedulerTimeType { SchedulerTimeType() }
    public var minimumTolerance: NanosecondStride { .zero }

    public func schedule(options: Never?, _ action: @escaping () -> Void) { action() }

    public func schedule(
        after date: SchedulerTimeType, tolerance: NanosecondStride, options: Never?,
        _ action: @escaping () -> Void
    ) { action() }

    public func schedule(
        after date: SchedulerTimeType, interval: NanosecondStride, tolerance: NanosecondStride,
        options: Never?, _ action: @escaping () -> Void
    ) -> any Cancellable {
        action()
        return Subscriptions.empty
    }
}
