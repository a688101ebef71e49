/// A source of values over time, which ends with at most one completion.
public protocol Publisher<Output, Failure> {
    associatedtype Output
    associatedtype Failure: Error

    /// Attaches `subscriber`. Implement this, but call `subscribe(_:)`.
    func receive<S: Subscriber>(subscriber: S) where S.Input == Output, S.Failure == Failure
}

extension Publisher {
    /// Attaches `subscriber`, which gets a subscription before anything else.
    @inlinable public func subscribe<S: Subscriber>(_ subscriber: S)
    where S.Input == Output, S.Failure == Failure {
        receive(subscriber: subscriber)
    }
}

/// A receiver of one subscription, then the values it asks for, then at most one completion.
public protocol Subscriber<Input, Failure>: CustomCombineIdentifierConvertible {
    associatedtype Input
    associatedtype Failure: Error

    func receive(subscription: any Subscription)
    /// Takes a value, and returns demand to add to what is outstanding.
    func receive(_ input: Input) -> Subscribers.Demand
    func receive(completion: Subscribers.Completion<Failure>)
}

extension Subscriber where Input == Void {
    public func receive() -> Subscribers.Demand { receive(()) }
}

/// An activity that can be stopped. Cancelling is repeatable and legal inside any callback.
public protocol Cancellable {
    func cancel()
}

/// A subscriber's handle on its publisher.
public protocol Subscription: Cancellable, CustomCombineIdentifierConvertible {
    /// Adds to the number of values that the publisher may send.
    func request(_ demand: Subscribers.Demand)
}

/// A publisher into which outside code sends values.
public protocol Subject<Output, Failure>: AnyObject, Publisher {
    func send(_ value: Output)
    func send(completion: Subscribers.Completion<Failure>)
    /// Gives the subject an upstream from which to request values.
    func send(subscription: any Subscription)
}

extension Subject where Output == Void {
    @inlinable public func send() { send(()) }
}

/// A publisher that produces nothing until it is connected.
public protocol ConnectablePublisher<Output, Failure>: Publisher {
    /// Starts publishing, until the result is cancelled or released.
    func connect() -> any Cancellable
}

/// The namespace of the types that operators return.
public enum Publishers {}

/// The namespace of the built-in subscribers, of demand and of completion.
public enum Subscribers {}

/// The namespace of the built-in subscriptions.
public enum Subscriptions {
    /// A subscription that ignores requests and cancellation.
    public static var empty: any Subscription { EmptySubscription() }
}

private struct EmptySubscription: Subscription, CustomStringConvertible {
    private static let identifier = CombineIdentifier()

    var combineIdentifier: CombineIdentifier { Self.identifier }
    var description: String { "Empty" }

    func request(_ demand: Subscribers.Demand) {}
    func cancel() {}
}
