import Synchronization

/// The subscription of one subscriber to a `Broadcast`.
///
/// Demand is atomic, so requesting and cancelling never wait for a delivery on another thread.
@usableFromInline final class Conduit: Subscription, CustomStringConvertible {
    @usableFromInline let description: String
    /// Held while the subscriber runs, so that senders on several threads take turns.
    @usableFromInline let turn = Turn()
    @usableFromInline let demand = Atomic<UInt>(0)
    @usableFromInline let isEnded = Atomic(false)
    /// Whether the subscriber has yet to see the current value.
    @usableFromInline let isBehind: Atomic<Bool>
    let hasStarted = Atomic(false)
    private let lock = StreamLock()
    private var hooks: (request: (Conduit) -> Void, cancel: (Conduit) -> Void)?

    @usableFromInline init(
        _ name: String, isBehind: Bool, request: @escaping (Conduit) -> Void,
        cancel: @escaping (Conduit) -> Void
    ) {
        description = name
        self.isBehind = Atomic(isBehind)
        hooks = (request, cancel)
    }

    /// Spends one unit of demand, if there is any. Call it during a turn.
    @inlinable func spend() -> Bool {
        let outstanding = demand.load(ordering: .sequentiallyConsistent)
        guard outstanding != 0, !isEnded.load(ordering: .relaxed) else { return false }
        if outstanding != Subscribers.Demand.unlimited.rawValue { update { $0 - 1 } }
        return true
    }

    @usableFromInline func update(_ change: (Subscribers.Demand) -> Subscribers.Demand) {
        var (isDone, old) = (false, demand.load(ordering: .relaxed))
        while !isDone {
            (isDone, old) = demand.compareExchange(
                expected: old, desired: change(Subscribers.Demand(rawValue: old)).rawValue,
                ordering: .sequentiallyConsistent)
        }
    }

    @usableFromInline func request(_ more: Subscribers.Demand) {
        guard more > 0 else { return }
        update { $0 + more }
        lock.withLock { hooks }?.request(self)
    }

    @usableFromInline func cancel() { end()?.cancel(self) }

    /// Only the first caller gets the hooks.
    func end() -> (request: (Conduit) -> Void, cancel: (Conduit) -> Void)? {
        isEnded.store(true, ordering: .relaxed)
        return lock.withLock { hooks.take() }
    }
}
