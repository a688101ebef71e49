import Foundation
import OtolithStreams

extension RunLoop: Scheduler {
    /// A date, as a run loop's time.
    public struct SchedulerTimeType: Strideable, Hashable, Codable, Sendable {
        /// A span in seconds.
        public struct Stride: SchedulerTimeIntervalConvertible, SignedNumeric, Comparable, Codable,
            Sendable, ExpressibleByFloatLiteral
        {
            /// The number of seconds, with its sign.
            public var magnitude: TimeInterval
            public var timeInterval: TimeInterval { magnitude }

            public init(_ timeInterval: TimeInterval) { magnitude = timeInterval }
            public init(integerLiteral value: TimeInterval) { magnitude = value }
            public init(floatLiteral value: TimeInterval) { magnitude = value }

            public init?<T: BinaryInteger>(exactly source: T) {
                guard let seconds = TimeInterval(exactly: source) else { return nil }
                magnitude = seconds
            }

            public static func seconds(_ s: Int) -> Self { Self(Double(s)) }
            public static func seconds(_ s: Double) -> Self { Self(s) }
            public static func milliseconds(_ ms: Int) -> Self { Self(Double(ms) / 1e3) }
            public static func microseconds(_ us: Int) -> Self { Self(Double(us) / 1e6) }
            public static func nanoseconds(_ ns: Int) -> Self { Self(Double(ns) / 1e9) }

            public static func < (lhs: Self, rhs: Self) -> Bool { lhs.magnitude < rhs.magnitude }
            public static func + (lhs: Self, rhs: Self) -> Self {
                Self(lhs.magnitude + rhs.magnitude)
            }
            public static func - (lhs: Self, rhs: Self) -> Self {
                Self(lhs.magnitude - rhs.magnitude)
            }
            public static func * (lhs: Self, rhs: Self) -> Self {
                Self(lhs.magnitude * rhs.magnitude)
            }
            public static func *= (lhs: inout Self, rhs: Self) { lhs = lhs * rhs }
        }

        public var date: Date

        public init(_ date: Date) { self.date = date }

        public func distance(to other: Self) -> Stride {
            Stride(other.date.timeIntervalSince(date))
        }
        public func advanced(by span: Stride) -> Self { Self(date + span.timeInterval) }
    }

    /// A run loop has no options.
    public struct SchedulerOptions: Sendable {}

    public var now: SchedulerTimeType { SchedulerTimeType(Date()) }
    public var minimumTolerance: SchedulerTimeType.Stride { 0 }

    public func schedule(options: SchedulerOptions?, _ action: @escaping () -> Void) {
        // On Linux, `perform` does not wake a sleeping run loop, and a timer does.
        schedule(after: now, tolerance: 0, options: options, action)
    }

    public func schedule(
        after date: SchedulerTimeType, tolerance: SchedulerTimeType.Stride,
        options: SchedulerOptions?, _ action: @escaping () -> Void
    ) {
        addTimer(at: date.date, every: 0, tolerance: tolerance.timeInterval, mode: .default, action)
    }

    /// With an interval that is not positive, the action runs once.
    public func schedule(
        after date: SchedulerTimeType, interval: SchedulerTimeType.Stride,
        tolerance: SchedulerTimeType.Stride, options: SchedulerOptions?,
        _ action: @escaping () -> Void
    ) -> any Cancellable {
        AnyCancellable(
            addTimer(
                at: date.date, every: interval.timeInterval, tolerance: tolerance.timeInterval,
                mode: .default, action))
    }
}
