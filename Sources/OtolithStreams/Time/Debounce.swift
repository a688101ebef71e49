extension Publisher {
    /// Publishes a value once `dueTime` has passed without another.
    ///
    /// A value that is pending at completion, or that falls due without demand, is lost.
    public func debounce<S: Scheduler>(
        for dueTime: S.SchedulerTimeType.Stride, scheduler: S, options: S.SchedulerOptions? = nil
    ) -> Publishers.Debounce<Self, S> {
        .init(upstream: self, dueTime: dueTime, scheduler: scheduler, options: options)
    }
}

extension Publishers {
    public struct Debounce<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let dueTime: Context.SchedulerTimeType.Stride
        public let scheduler: Context
        public let options: Context.SchedulerOptions?

        public init(
            upstream: Upstream, dueTime: Context.SchedulerTimeType.Stride, scheduler: Context,
            options: Context.SchedulerOptions?
        ) {
            self.upstream = upstream
            self.dueTime = dueTime
            self.scheduler = scheduler
            self.options = options
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let outlet = Outlet("Debounce", subscriber)
            let countdown = Countdown()
            var pending: (generation: Int, value: Output?) = (0, nil)
            countdown.prepare(dueTime, on: scheduler, options: options) { generation in
                outlet.emit(surplus: .drop) {
                    pending.generation == generation ? pending.value.take() : nil
                }
            }
            outlet.adopt(countdown)
            outlet.consume(upstream) { _, value in
                let previous = outlet.lock.withLock {
                    exchange(&pending, with: (pending.generation + 1, value))
                }
                countdown.restart(generation: previous.generation + 1)
            } completion: { [scheduler] completion in
                countdown.cancel()
                outlet.lock.replace { pending.value.take() }
                scheduler.schedule { outlet.finish(completion) }
            }
        }
    }
}
