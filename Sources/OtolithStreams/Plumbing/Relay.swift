/// What an operator makes of one input.
@usableFromInline enum Step<Output, Failure: Error> {
    case pass(Output)
    /// Swallow the input, and ask for another in its place.
    case skip
    /// Swallow one that was asked for in advance.
    case ignore
    /// Pass the value, then finish.
    case last(Output)
    case end(Subscribers.Completion<Failure>)
}

/// The subscriber behind every operator that gives at most one output for each input, at once.
@usableFromInline
final class Relay<Input, Failure: Error, Downstream: Subscriber>: Subscriber,
    CustomStringConvertible
{
    @usableFromInline typealias Rule = (Input) -> Step<Downstream.Input, Downstream.Failure>

    @usableFromInline let downstream: Downstream
    @usableFromInline let mapError: (Failure) -> Downstream.Failure
    @usableFromInline let rule: Rule
    /// The subscription is an object of its own, so that a subscriber which keeps it does not keep
    /// itself.
    @usableFromInline let link: Link
    /// What it asks for by itself, once the subscriber has its subscription.
    @usableFromInline var prepaid = Subscribers.Demand.none

    @inlinable init(
        _ name: String, _ downstream: Downstream,
        mapError: @escaping (Failure) -> Downstream.Failure, rule: @escaping Rule
    ) {
        self.downstream = downstream
        self.mapError = mapError
        self.rule = rule
        link = Link(name)
    }

    @usableFromInline var description: String { link.description }

    @inlinable func receive(subscription: any Subscription) {
        guard link.attach(subscription) else { return }
        downstream.receive(subscription: link)
        link.request(prepaid)
    }

    @inlinable func receive(_ input: Input) -> Subscribers.Demand {
        guard link.isLive else { return .none }
        switch rule(input) {
        case .pass(let output):
            return link.isLive ? downstream.receive(output) : .none
        case .skip:
            return .max(1)
        case .ignore:
            return .none
        case .last(let output):
            let more = link.isLive ? downstream.receive(output) : .none
            if link.stop() { downstream.receive(completion: .finished) }
            return more
        case .end(let completion):
            if link.stop() { downstream.receive(completion: completion) }
            return .none
        }
    }

    @inlinable func receive(completion: Subscribers.Completion<Failure>) {
        if link.complete() { downstream.receive(completion: completion.mapError(mapError)) }
    }
}

/// The subscriber behind operators that leave the subscription to their neighbours.
@usableFromInline final class Transformer<Input, Failure: Error, Downstream: Subscriber>: Subscriber
{
    @usableFromInline let downstream: Downstream
    @usableFromInline let mapError: (Failure) -> Downstream.Failure
    @usableFromInline let transform: (Input) -> Downstream.Input

    @inlinable init(
        _ downstream: Downstream, mapError: @escaping (Failure) -> Downstream.Failure,
        transform: @escaping (Input) -> Downstream.Input
    ) {
        self.downstream = downstream
        self.mapError = mapError
        self.transform = transform
    }

    @inlinable func receive(subscription: any Subscription) {
        downstream.receive(subscription: subscription)
    }

    @inlinable func receive(_ input: Input) -> Subscribers.Demand {
        downstream.receive(transform(input))
    }

    @inlinable func receive(completion: Subscribers.Completion<Failure>) {
        downstream.receive(completion: completion.mapError(mapError))
    }
}

extension Publisher {
    /// Subscribes an operator's own subscriber. Erasing it keeps types from nesting deeper at each
    /// stage, which the optimiser would take for endless recursion and refuse to specialise.
    @inlinable func feed<S: Subscriber>(_ subscriber: S)
    where S.Input == Output, S.Failure == Failure {
        receive(subscriber: AnySubscriber(subscriber))
    }

    /// Inputs arrive one at a time, so `rule` may keep state in captured variables without a lock.
    @inlinable func relay<S: Subscriber>(
        _ name: String, to subscriber: S, rule: @escaping (Output) -> Step<S.Input, Failure>
    ) where S.Failure == Failure {
        feed(Relay(name, subscriber, mapError: { $0 }, rule: rule))
    }

    @inlinable func tryRelay<S: Subscriber>(
        _ name: String, to subscriber: S,
        rule: @escaping (Output) throws -> Step<S.Input, any Error>
    ) where S.Failure == any Error {
        feed(
            Relay<Output, Failure, S>(name, subscriber, mapError: { $0 }) {
                do { return try rule($0) } catch { return .end(.failure(error)) }
            })
    }

    @inlinable func transform<S: Subscriber>(
        to subscriber: S, _ transform: @escaping (Output) -> S.Input
    ) where S.Failure == Failure {
        feed(Transformer(subscriber, mapError: { $0 }, transform: transform))
    }
}
