/// A subject that passes each value to the subscribers that have demand for it.
public final class PassthroughSubject<Output, Failure: Error>: Subject {
    @usableFromInline let broadcast = Broadcast<Output, Failure>()

    public init() {}

    deinit { broadcast.cancelUpstreams() }

    @inlinable public func receive<S: Subscriber>(subscriber: S)
    where S.Input == Output, S.Failure == Failure {
        broadcast.add(subscriber, name: "PassthroughSubject", owner: self)
    }

    @inlinable public func send(_ input: Output) { broadcast.fanOut(input) }

    public func send(completion: Subscribers.Completion<Failure>) { broadcast.complete(completion) }

    public func send(subscription: any Subscription) { broadcast.addUpstream(subscription) }
}

/// A subject with a current value. A subscriber that falls behind gets only the newest.
public final class CurrentValueSubject<Output, Failure: Error>: Subject {
    @usableFromInline let broadcast: Broadcast<Output, Failure>

    public init(_ value: Output) { broadcast = Broadcast(current: .some(value)) }

    deinit { broadcast.cancelUpstreams() }

    /// The current value. Assigning it publishes it.
    @inlinable public var value: Output {
        get { broadcast.value }
        set {
            broadcast.store(newValue)
            broadcast.fanOut(newValue)
        }
    }

    @inlinable public func receive<S: Subscriber>(subscriber: S)
    where S.Input == Output, S.Failure == Failure {
        broadcast.add(subscriber, name: "CurrentValueSubject", owner: self)
    }

    @inlinable public func send(_ input: Output) {
        if broadcast.lock.withLock({ broadcast.completion == nil }) { value = input }
    }

    public func send(completion: Subscribers.Completion<Failure>) { broadcast.complete(completion) }

    public func send(subscription: any Subscription) { broadcast.addUpstream(subscription) }
}

extension PassthroughSubject: @unchecked Sendable where Output: Sendable {}
extension CurrentValueSubject: @unchecked Sendable where Output: Sendable {}

/// Sends what it receives to a subject, which it does not keep alive.
@usableFromInline final class SubjectFeeder<Target: Subject>: Link, Subscriber {
    @usableFromInline weak var subject: Target?

    @inlinable init(_ subject: Target) {
        self.subject = subject
        super.init("Subject")
    }

    @inlinable func receive(subscription: any Subscription) {
        guard attach(subscription) else { return }
        if let subject { subject.send(subscription: self) } else { cancel() }
    }

    @inlinable func receive(_ input: Target.Output) -> Subscribers.Demand {
        if isLive { subject?.send(input) }
        return .none
    }

    @inlinable func receive(completion: Subscribers.Completion<Target.Failure>) {
        if complete() { subject?.send(completion: completion) }
    }
}

extension Publisher {
    /// Sends this publisher's values and completion to `subject`, while the token is kept.
    @inlinable public func subscribe<S: Subject>(_ subject: S) -> AnyCancellable
    where S.Output == Output, S.Failure == Failure {
        let feeder = SubjectFeeder(subject)
        feed(feeder)
        return AnyCancellable(feeder)
    }
}
