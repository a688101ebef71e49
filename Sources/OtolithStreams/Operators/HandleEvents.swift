extension Publisher {
    /// Calls closures as events pass, in either direction.
    public func handleEvents(
        receiveSubscription: ((any Subscription) -> Void)? = nil,
        receiveOutput: ((Output) -> Void)? = nil,
        receiveCompletion: ((Subscribers.Completion<Failure>) -> Void)? = nil,
        receiveCancel: (() -> Void)? = nil,
        receiveRequest: ((Subscribers.Demand) -> Void)? = nil
    ) -> Publishers.HandleEvents<Self> {
        .init(
            upstream: self, receiveSubscription: receiveSubscription, receiveOutput: receiveOutput,
            receiveCompletion: receiveCompletion, receiveCancel: receiveCancel,
            receiveRequest: receiveRequest)
    }
}

extension Publishers {
    public struct HandleEvents<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public var receiveSubscription: ((any Subscription) -> Void)?
        public var receiveOutput: ((Output) -> Void)?
        public var receiveCompletion: ((Subscribers.Completion<Failure>) -> Void)?
        public var receiveCancel: (() -> Void)?
        public var receiveRequest: ((Subscribers.Demand) -> Void)?

        public init(
            upstream: Upstream, receiveSubscription: ((any Subscription) -> Void)? = nil,
            receiveOutput: ((Output) -> Void)? = nil,
            receiveCompletion: ((Subscribers.Completion<Failure>) -> Void)? = nil,
            receiveCancel: (() -> Void)? = nil, receiveRequest: ((Subscribers.Demand) -> Void)?
        ) {
            self.upstream = upstream
            self.receiveSubscription = receiveSubscription
            self.receiveOutput = receiveOutput
            self.receiveCompletion = receiveCompletion
            self.receiveCancel = receiveCancel
            self.receiveRequest = receiveRequest
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.feed(
                Spectator(
                    "HandleEvents", subscriber, events: self, onReturnedDemand: receiveRequest))
        }
    }
}

/// Shows every event to closures before passing it on.
@usableFromInline
final class Spectator<Upstream: Publisher, Downstream: Subscriber>: Link, Subscriber
where Downstream.Input == Upstream.Output, Downstream.Failure == Upstream.Failure {
    /// Nil after the end, since a subscriber that keeps its subscription would keep itself.
    @exclusivity(unchecked) @usableFromInline var downstream: Downstream?
    @usableFromInline let onSubscription: ((any Subscription) -> Void)?
    @usableFromInline let onValue: ((Upstream.Output) -> Void)?
    @usableFromInline let onCompletion: ((Subscribers.Completion<Upstream.Failure>) -> Void)?
    @usableFromInline let onCancel: (() -> Void)?
    @usableFromInline let onRequest: ((Subscribers.Demand) -> Void)?
    @usableFromInline let onReturnedDemand: ((Subscribers.Demand) -> Void)?

    @inlinable init(
        _ name: String, _ downstream: Downstream, events: Publishers.HandleEvents<Upstream>,
        onReturnedDemand: ((Subscribers.Demand) -> Void)?
    ) {
        self.downstream = downstream
        onSubscription = events.receiveSubscription
        onValue = events.receiveOutput
        onCompletion = events.receiveCompletion
        onCancel = events.receiveCancel
        onRequest = events.receiveRequest
        self.onReturnedDemand = onReturnedDemand
        super.init(name)
    }

    @inlinable func receive(subscription: any Subscription) {
        onSubscription?(subscription)
        if attach(subscription) { lock.withLock { downstream }?.receive(subscription: self) }
    }

    @inlinable func receive(_ input: Upstream.Output) -> Subscribers.Demand {
        if isLive { onValue?(input) }
        guard isLive, let downstream = lock.withLock({ downstream }) else { return .none }
        let more = downstream.receive(input)
        if more > 0 { onReturnedDemand?(more) }
        return more
    }

    @inlinable func receive(completion: Subscribers.Completion<Upstream.Failure>) {
        guard complete() else { return }
        onCompletion?(completion)
        lock.withLock { downstream.take() }?.receive(completion: completion)
    }

    @usableFromInline override func request(_ demand: Subscribers.Demand) {
        if isLive, demand > 0 { onRequest?(demand) }
        super.request(demand)
    }

    @usableFromInline override func cancel() {
        guard let subscription = end() else { return }
        onCancel?()
        subscription.cancel()
        lock.replace { downstream.take() }
    }
}
