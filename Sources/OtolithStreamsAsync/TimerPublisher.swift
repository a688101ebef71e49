import Foundation
import OtolithStreams

extension Timer {
    /// A publisher of the date, every `interval` seconds once it is connected.
    public static func publish(
        every interval: TimeInterval, tolerance: TimeInterval? = nil, on runLoop: RunLoop,
        in mode: RunLoop.Mode, options: RunLoop.SchedulerOptions? = nil
    ) -> TimerPublisher {
        TimerPublisher(
            interval: interval, tolerance: tolerance, runLoop: runLoop, mode: mode, options: options
        )
    }

    /// A run loop's timer as a publisher. A subscriber without demand misses the tick.
    public final class TimerPublisher: ConnectablePublisher {
        public typealias Output = Date
        public typealias Failure = Never

        public let interval: TimeInterval
        public let tolerance: TimeInterval?
        public let runLoop: RunLoop
        public let mode: RunLoop.Mode
        public let options: RunLoop.SchedulerOptions?
        private let ticks = PassthroughSubject<Date, Never>()

        public init(
            interval: TimeInterval, tolerance: TimeInterval? = nil, runLoop: RunLoop,
            mode: RunLoop.Mode, options: RunLoop.SchedulerOptions? = nil
        ) {
            self.interval = interval
            self.tolerance = tolerance
            self.runLoop = runLoop
            self.mode = mode
            self.options = options
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Date, S.Failure == Never { ticks.subscribe(subscriber) }

        public func connect() -> any Cancellable {
            let timer = runLoop.addTimer(
                at: Date() + interval, every: interval, tolerance: tolerance ?? 0, mode: mode
            ) { [ticks] in ticks.send(Date()) }
            return AnyCancellable(timer)
        }
    }
}
