extension Publisher {
    /// Delivers values and the completion on `scheduler`, even when already on it.
    public func receive<S: Scheduler>(on scheduler: S, options: S.SchedulerOptions? = nil)
        -> Publishers.ReceiveOn<Self, S>
    { .init(upstream: self, scheduler: scheduler, options: options) }

    /// Subscribes, requests and cancels on `scheduler`.
    public func subscribe<S: Scheduler>(on scheduler: S, options: S.SchedulerOptions? = nil)
        -> Publishers.SubscribeOn<Self, S>
    { .init(upstream: self, scheduler: scheduler, options: options) }

    /// Delivers values and the completion `interval` later.
    public func delay<S: Scheduler>(
        for interval: S.SchedulerTimeType.Stride, tolerance: S.SchedulerTimeType.Stride? = nil,
        scheduler: S, options: S.SchedulerOptions? = nil
    ) -> Publishers.Delay<Self, S> {
        .init(
            upstream: self, interval: interval, tolerance: tolerance ?? scheduler.minimumTolerance,
            scheduler: scheduler, options: options)
    }

    /// Replaces each value with the time since the one before, or since subscribing.
    public func measureInterval<S: Scheduler>(
        using scheduler: S, options: S.SchedulerOptions? = nil
    ) -> Publishers.MeasureInterval<Self, S> { .init(upstream: self, scheduler: scheduler) }
}

extension Publishers {
    public struct ReceiveOn<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let scheduler: Context
        public let options: Context.SchedulerOptions?

        public init(upstream: Upstream, scheduler: Context, options: Context.SchedulerOptions?) {
            self.upstream = upstream
            self.scheduler = scheduler
            self.options = options
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            Hop("ReceiveOn", subscriber) { [scheduler, options] in
                scheduler.schedule(options: options, $0)
            }.carry(upstream)
        }
    }

    public struct Delay<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let interval: Context.SchedulerTimeType.Stride
        public let tolerance: Context.SchedulerTimeType.Stride
        public let scheduler: Context
        public let options: Context.SchedulerOptions?

        public init(
            upstream: Upstream, interval: Context.SchedulerTimeType.Stride,
            tolerance: Context.SchedulerTimeType.Stride, scheduler: Context,
            options: Context.SchedulerOptions? = nil
        ) {
            self.upstream = upstream
            self.interval = interval
            self.tolerance = tolerance
            self.scheduler = scheduler
            self.options = options
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            Hop("Delay", subscriber) { [scheduler, interval, tolerance, options] in
                scheduler.schedule(
                    after: scheduler.now.advanced(by: interval), tolerance: tolerance,
                    options: options, $0)
            }.carry(upstream)
        }
    }

    public struct SubscribeOn<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let scheduler: Context
        public let options: Context.SchedulerOptions?

        public init(upstream: Upstream, scheduler: Context, options: Context.SchedulerOptions?) {
            self.upstream = upstream
            self.scheduler = scheduler
            self.options = options
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let relay = Relay<Output, Failure, S>(
                "SubscribeOn", subscriber, mapError: { $0 }, rule: { .pass($0) })
            let schedule = { [scheduler, options] in scheduler.schedule(options: options, $0) }
            let inner = AnySubscriber<Output, Failure>(
                receiveSubscription: {
                    relay.receive(subscription: ScheduledSubscription($0, schedule))
                },
                receiveValue: relay.receive, receiveCompletion: relay.receive(completion:))
            schedule { [upstream] in upstream.subscribe(inner) }
        }
    }

    public struct MeasureInterval<Upstream: Publisher, Context: Scheduler>: Publisher {
        public typealias Output = Context.SchedulerTimeType.Stride
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let scheduler: Context

        public init(upstream: Upstream, scheduler: Context) {
            self.upstream = upstream
            self.scheduler = scheduler
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var latest: Context.SchedulerTimeType?
            upstream.feed(
                Inlet<Upstream.Output, Failure>("MeasureInterval") { [scheduler] link in
                    latest = scheduler.now
                    subscriber.receive(subscription: link)
                } value: { [scheduler] link, _ in
                    let now = scheduler.now
                    link.request(
                        subscriber.receive((exchange(&latest, with: now) ?? now).distance(to: now)))
                    return .none
                } completion: {
                    subscriber.receive(completion: $0)
                })
        }
    }
}

private final class ScheduledSubscription: Subscription {
    private let base: any Subscription
    private let schedule: (@escaping () -> Void) -> Void

    init(_ base: any Subscription, _ schedule: @escaping (@escaping () -> Void) -> Void) {
        self.base = base
        self.schedule = schedule
    }

    func request(_ demand: Subscribers.Demand) { schedule { self.base.request(demand) } }

    func cancel() { schedule(base.cancel) }
}
