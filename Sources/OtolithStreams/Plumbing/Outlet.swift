/// The downstream end of every source and operator that keeps its own account of demand.
///
/// It never exceeds demand, calls its subscriber from one thread at a time with no lock held,
/// completes at most once, and on ending cancels whatever feeds it. A thread that finds another
/// one delivering leaves its value in the backlog for that thread, so nobody waits on a callback.
@usableFromInline
package final class Outlet<Downstream: Subscriber>: Subscription, CustomStringConvertible {
    @usableFromInline package typealias Value = Downstream.Input
    @usableFromInline package typealias Completion = Subscribers.Completion<Downstream.Failure>

    /// What becomes of a value for which there is no demand.
    @usableFromInline package enum Surplus {
        case hold, drop
        /// Send it anyway: the operator forwards demand, so upstream answers for it.
        case pass
    }

    @usableFromInline struct Hooks {
        @usableFromInline var request: ((Subscribers.Demand) -> Void)?
        @usableFromInline var backlogDelivery: ((Link?, Subscribers.Demand) -> Void)?

        @inlinable init() {}
    }

    @usableFromInline package let description: String
    /// Operators guard their own state with this too.
    @usableFromInline package let lock = StreamLock()
    /// Nil once the outlet is closed.
    @exclusivity(unchecked) @usableFromInline var downstream: Downstream?
    @exclusivity(unchecked) @usableFromInline var demand = Subscribers.Demand.none
    @exclusivity(unchecked) @usableFromInline var backlog = Queue<(value: Value, source: Link?)>()
    @exclusivity(unchecked) @usableFromInline var ending: Completion?
    /// The thread that is inside the subscriber. Until `open`, it is one that does not exist.
    @exclusivity(unchecked) @usableFromInline var deliverer: UInt? = 0
    @exclusivity(unchecked) @usableFromInline var hooks = Hooks()
    @exclusivity(unchecked) @usableFromInline var feeders: [Int: any Cancellable] = [:]
    @exclusivity(unchecked) @usableFromInline var lastKey = 0
    @exclusivity(unchecked) @usableFromInline var outerKey = 0
    @exclusivity(unchecked) @usableFromInline var unfinished = 0
    @exclusivity(unchecked) @usableFromInline var hasBeenAsked = false

    @inlinable package init(_ name: String, _ downstream: Downstream) {
        description = name
        self.downstream = downstream
    }

    /// The demand that no value has claimed yet.
    @usableFromInline package var spareDemand: Subscribers.Demand {
        lock.withLock { downstream == nil ? .none : demand - backlog.count }
    }

    @inlinable var isUnlimited: Bool { lock.withLock { demand == .unlimited } }

    /// Whether another value is wanted, beyond those that are held. Read it under the lock.
    @inlinable var wantsMore: Bool { demand > backlog.count }

    /// How many held values nobody has asked for. Read it under the lock.
    @inlinable var surplusCount: Int { max(0, backlog.count - (demand.max ?? .max)) }

    /// Hands the subscriber its subscription.
    @inlinable package func open() {
        lock.withLock {
            deliverer = currentThread()
            return downstream
        }?.receive(subscription: self)
        lock.withLock { deliverer = nil }
        drain()
    }

    /// Calls `hook` after each request has been served from the backlog.
    @inlinable package func onRequest(_ hook: @escaping (Subscribers.Demand) -> Void) {
        lock.withLock { if downstream != nil { hooks.request = hook } }
    }

    /// Calls `hook` with a held value's source, and the demand that its delivery returned.
    @inlinable func onBacklogDelivery(_ hook: @escaping (Link?, Subscribers.Demand) -> Void) {
        lock.withLock { if downstream != nil { hooks.backlogDelivery = hook } }
    }

    /// Cancels `feeder` when the outlet ends, which may be now. The result is a key for `forget`.
    @inlinable @discardableResult package func adopt(_ feeder: any Cancellable) -> Int? {
        let key: Int? = lock.withLock {
            guard downstream != nil else { return nil }
            lastKey += 1
            feeders[lastKey] = feeder
            return lastKey
        }
        if key == nil { feeder.cancel() }
        return key
    }

    /// The next feeder gives the others, and so is cancelled after them.
    @inlinable func nextFeederIsOuter() { lock.withLock { outerKey = lastKey + 1 } }

    /// Takes what `release` returns out of an operator's state when the outlet ends. An operator
    /// that keeps its links needs this, because their closures keep the operator.
    @inlinable func onEnd(release: @escaping () -> Any?) {
        adopt(AnyCancellable { self.lock.replace(release) })
    }

    /// Lets go of a feeder that has ended.
    @inlinable func forget(_ key: Int?) {
        lock.replace { key.flatMap { feeders.removeValue(forKey: $0) } }
    }

    /// The upstream links, oldest first.
    @usableFromInline var links: [Link] {
        lock.withLock { feeders }.sorted { $0.key < $1.key }.compactMap { $0.value as? Link }
    }

    /// Sends `value`. If it was delivered at once, the result is the demand that came back.
    @inlinable @discardableResult
    package func emit(_ value: Value, surplus: Surplus = .hold) -> Subscribers.Demand? {
        emit(surplus: surplus) { value }
    }

    /// Sends what `make` returns. It runs under the lock, so values leave in the order made.
    @inlinable @inline(__always) @discardableResult
    func emit(surplus: Surplus = .hold, from source: Link? = nil, _ make: () -> Value?)
        -> Subscribers.Demand?
    {
        lock.lock()
        guard let downstream, ending == nil, let value = make() else {
            lock.unlock()
            return nil
        }
        let (thread, outer) = (currentThread(), deliverer)
        guard demand > 0 || surplus == .pass, backlog.isEmpty, outer == nil || outer == thread
        else {
            if surplus != .drop || wantsMore { backlog.append((value, source)) }
            lock.unlock()
            return nil
        }
        demand -= 1
        deliverer = thread
        let more = lock.withoutLock { downstream.receive(value) }
        demand += more
        deliverer = outer
        let hasWork = !backlog.isEmpty || ending != nil
        lock.unlock()
        if hasWork { drain() }
        return more
    }

    /// Completes once the backlog has been delivered.
    @inlinable package func finish(_ completion: Completion = .finished) {
        lock.withLock { if ending == nil { ending = completion } }
        drain()
    }

    /// The same, but not before the subscriber has asked for something.
    @inlinable func finishOnceAsked() {
        onRequest { _ in self.finish() }
        if lock.withLock({ hasBeenAsked }) { finish() }
    }

    /// Adds to the number of `sourceFinished` calls after which the outlet finishes.
    @inlinable func expect(sources count: Int) { lock.withLock { unfinished += count } }

    @inlinable func sourceFinished() {
        let wasLast = lock.withLock {
            unfinished -= 1
            return unfinished == 0
        }
        if wasLast { finish() }
    }

    /// Completes without waiting for demand. Values that nobody has asked for are lost.
    @inlinable package func abort(_ completion: Completion) {
        lock.replace { () -> Any? in
            guard ending == nil else { return nil }
            ending = completion
            var wanted = Queue<(value: Value, source: Link?)>()
            while demand > wanted.count, let next = backlog.popFirst() { wanted.append(next) }
            swap(&wanted, &backlog)
            return wanted
        }
        drain()
    }

    @inlinable package func request(_ more: Subscribers.Demand) {
        guard more > 0 else { return }
        lock.withLock { (demand, hasBeenAsked) = (demand + more, true) }
        drain()
        lock.withLock { hooks.request }?(more)
    }

    @inlinable package func cancel() { _ = close() }

    /// Delivers what can be delivered, unless a delivery is under way: that one will do it.
    @inlinable func drain() {
        while deliverFromBacklog() {}
        let completion = lock.withLock {
            backlog.isEmpty && (deliverer == nil || deliverer == currentThread()) ? ending : nil
        }
        if let completion { close()?.receive(completion: completion) }
    }

    @inlinable func deliverFromBacklog() -> Bool {
        lock.lock()
        guard let downstream, deliverer == nil, demand > 0, let next = backlog.popFirst() else {
            lock.unlock()
            return false
        }
        demand -= 1
        deliverer = currentThread()
        let more = lock.withoutLock { downstream.receive(next.value) }
        demand += more
        deliverer = nil
        let hook = hooks.backlogDelivery
        lock.unlock()
        hook?(next.source, more)
        return true
    }

    /// Cancels the feeders. Only the first caller gets the subscriber.
    @inlinable func close() -> Downstream? {
        let held = lock.withLock {
            defer { (hooks, feeders, backlog) = (Hooks(), [:], Queue()) }
            return (
                downstream: downstream.take(), feeders: feeders, outer: outerKey,
                rest: (hooks, backlog)
            )
        }
        let outer = held.feeders[held.outer]
        for (key, feeder) in held.feeders.sorted(by: { $0.key < $1.key }) where key != held.outer {
            feeder.cancel()
        }
        outer?.cancel()
        return withExtendedLifetime(held) { held.downstream }
    }
}
