extension Publisher {
    /// Subscribes, requests and cancels on `scheduler`.
    public func subscribe<S: Scheduler>(on scheduler: S, options: S.SchedulerOptions? = nil)
        -> Publishers.SubscribeOn<Self, S>
    { .init(upstream: self, scheduler: scheduler, options: options) }
}

extension Publishers {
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
