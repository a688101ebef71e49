/// An object that offers short closure handlers, as in `monitor.on.tilt { … }`.
public protocol HandlerOwner: AnyObject {
    /// Where the handlers live. Make it a stored constant, so that they end with their owner.
    var handlerStore: HandlerStore { get }
}

extension HandlerOwner {
    /// The events to which a closure can be attached.
    public var on: Handlers<Self> { Handlers(owner: self) }
}

/// The events of one owner. Each type of owner adds its own in an extension:
///
///     extension Handlers where Owner == Door {
///         @discardableResult
///         public func opened(_ handler: @escaping (Angle) -> Void) -> HandlerToken {
///             owner.handlerStore.add(owner.angles, handler)
///         }
///     }
public struct Handlers<Owner: HandlerOwner> {
    public let owner: Owner
}

/// Removes one handler. Unlike an `AnyCancellable`, it can be discarded: the handler stays.
public struct HandlerToken: Cancellable, Sendable {
    fileprivate weak var store: HandlerStore?
    fileprivate let key: Int

    public func cancel() { store?.remove(key) }
}

/// Keeps an owner's handlers, and ends them all when it is released.
public final class HandlerStore: @unchecked Sendable {
    private let lock = StreamLock()
    private var handlers: [Int: AnyCancellable] = [:]
    private var lastKey = 0

    public init() {}

    /// Calls `handler` with each value of `publisher`.
    @inlinable @discardableResult
    public func add<P: Publisher>(_ publisher: P, _ handler: @escaping (P.Output) -> Void)
        -> HandlerToken where P.Failure == Never
    {
        let token = makeToken()
        let sink = Subscribers.Sink<P.Output, Never>(
            receiveCompletion: { _ in token.cancel() }, receiveValue: handler)
        keep(AnyCancellable(sink), for: token)
        publisher.subscribe(sink)
        return token
    }

    /// Keeps a handler that is already attached to something other than a publisher.
    @discardableResult
    package func add(_ handler: AnyCancellable) -> HandlerToken {
        let token = makeToken()
        keep(handler, for: token)
        return token
    }

    @usableFromInline func makeToken() -> HandlerToken {
        lock.withLock {
            lastKey += 1
            return HandlerToken(store: self, key: lastKey)
        }
    }

    @usableFromInline func keep(_ handler: AnyCancellable, for token: HandlerToken) {
        lock.withLock { handlers[token.key] = handler }
    }

    fileprivate func remove(_ key: Int) {
        lock.withLock { handlers.removeValue(forKey: key) }?.cancel()
    }
}
