import Synchronization

/// The hold on one upstream subscription: waiting, then live, then ended.
///
/// It is a subscription itself, so an operator that leaves demand alone hands it downstream.
@usableFromInline class Link: Subscription, CustomStringConvertible {
    @usableFromInline let description: String
    @usableFromInline let live = Atomic(false)
    @usableFromInline let unlimited = Atomic(false)
    @usableFromInline final let lock = StreamLock()
    @exclusivity(unchecked) private var subscription: (any Subscription)?
    @exclusivity(unchecked) private var earlyDemand = Subscribers.Demand.none
    @exclusivity(unchecked) private var hasEnded = false

    /// `name` is what Combine calls this subscription, as `print()` shows it.
    @usableFromInline init(_ name: String) { description = name }

    @inlinable final var isLive: Bool { live.load(ordering: .relaxed) }

    /// Whether everything has been requested.
    @inlinable final var isUnlimited: Bool { unlimited.load(ordering: .relaxed) }

    /// Takes the first subscription, and passes on what was requested before it came.
    /// Any other is cancelled, and the result is false.
    @usableFromInline @discardableResult
    final func attach(_ offered: any Subscription) -> Bool {
        let demand: Subscribers.Demand? = lock.withLock {
            guard subscription == nil, !hasEnded else { return nil }
            subscription = offered
            live.store(true, ordering: .relaxed)
            return earlyDemand
        }
        guard let demand else {
            offered.cancel()
            return false
        }
        if demand > 0 { offered.request(demand) }
        return true
    }

    @usableFromInline func request(_ demand: Subscribers.Demand) {
        guard demand > 0 else { return }
        if demand == .unlimited { unlimited.store(true, ordering: .relaxed) }
        lock.withLock {
            if subscription == nil { earlyDemand += demand }
            return subscription
        }?.request(demand)
    }

    @usableFromInline func cancel() { stop() }

    /// Cancels upstream. True if the link was live until now.
    @usableFromInline @discardableResult final func stop() -> Bool {
        guard let subscription = end() else { return false }
        subscription.cancel()
        return true
    }

    /// Notes that upstream has completed. True if the link was live until now.
    @usableFromInline @discardableResult final func complete() -> Bool { end() != nil }

    /// Only the first caller gets the subscription.
    final func end() -> (any Subscription)? {
        lock.withLock {
            hasEnded = true
            live.store(false, ordering: .relaxed)
            return subscription.take()
        }
    }
}
