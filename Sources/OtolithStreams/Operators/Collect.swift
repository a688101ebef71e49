extension Publisher {
    /// Publishes all values as one array, at the finish.
    public func collect() -> Publishers.Collect<Self> { .init(upstream: self) }

    /// Publishes arrays of `count` values (at least one), and the remainder at the finish.
    public func collect(_ count: Int) -> Publishers.CollectByCount<Self> {
        .init(upstream: self, count: count)
    }

    /// Publishes what has arrived in each period, if anything, and the remainder at the finish.
    public func collect<S: Scheduler>(
        _ strategy: Publishers.TimeGroupingStrategy<S>, options: S.SchedulerOptions? = nil
    ) -> Publishers.CollectByTime<Self, S> {
        .init(upstream: self, strategy: strategy, options: options)
    }
}

extension Publishers {
    /// When `collect` closes a batch.
    public enum TimeGroupingStrategy<Context: Scheduler> {
        case byTime(Context, Context.SchedulerTimeType.Stride)
        case byTimeOrCount(Context, Context.SchedulerTimeType.Stride, Int)
    }

    public struct Collect<Upstream: Publisher>: Publisher {
        public typealias Output = [Upstream.Output]
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream

        public init(upstream: Upstream) {
            self.upstream = upstream
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var values: Output = []
            upstream.fold("Collect", to: subscriber) {
                values.append($0)
                return .more
            } answer: {
                values
            }
        }
    }

    public struct CollectByCount<Upstream: Publisher>: Publisher {
        public typealias Output = [Upstream.Output]
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let count: Int

        public init(upstream: Upstream, count: Int) {
            self.upstream = upstream
            self.count = count
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let outlet = Outlet("CollectByCount", subscriber)
            let size = Swift.max(count, 1)
            var batch: Output = []
            outlet.listen(
                to: upstream,
                start: { link in
                    outlet.onRequest { link.request($0 * size) }
                    outlet.onBacklogDelivery { link.request($1 * size) }
                    outlet.open()
                },
                value: { _, value in
                    batch.append(value)
                    guard batch.count == size else { return .none }
                    return (outlet.emit(exchange(&batch, with: []), surplus: .pass) ?? .none) * size
                },
                completion: { completion in
                    outlet.end(completion) {
                        if !batch.isEmpty {
                            outlet.emit(exchange(&batch, with: []), surplus: .pass)
                        }
                        outlet.finish()
                    }
                })
        }
    }

    public struct CollectByTime<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = [Upstream.Output]
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let strategy: TimeGroupingStrategy<Context>
        public let options: Context.SchedulerOptions?

        public init(
            upstream: Upstream, strategy: TimeGroupingStrategy<Context>,
            options: Context.SchedulerOptions?
        ) {
            self.upstream = upstream
            self.strategy = strategy
            self.options = options
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let (scheduler, period, size) =
                switch strategy {
                case .byTime(let scheduler, let period): (scheduler, period, Int.max)
                case .byTimeOrCount(let scheduler, let period, let size): (scheduler, period, size)
                }
            let outlet = Outlet("CollectByTime", subscriber)
            var batch: Output = []
            let closeBatch = { batch.isEmpty ? nil : exchange(&batch, with: []) }
            // A period that ends without demand runs on into the next.
            let timer = scheduler.schedule(
                after: scheduler.now.advanced(by: period), interval: period,
                tolerance: scheduler.minimumTolerance, options: options
            ) {
                outlet.emit { outlet.wantsMore ? closeBatch() : nil }
            }
            outlet.adopt(timer)
            outlet.consume(upstream) { _, value in
                outlet.emit {
                    batch.append(value)
                    return batch.count >= size ? closeBatch() : nil
                }
            } completion: { completion in
                timer.cancel()
                outlet.end(completion) {
                    outlet.emit(closeBatch)
                    outlet.finish()
                }
            }
        }
    }
}

extension Publishers.Collect: Equatable where Upstream: Equatable {}
extension Publishers.CollectByCount: Equatable where Upstream: Equatable {}
