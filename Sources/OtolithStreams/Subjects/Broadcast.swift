import Synchronization

/// Fans values out to subscribers, in the order in which they subscribed.
///
/// With a current value it conflates for subscribers that lack demand; without one it drops.
@usableFromInline final class Broadcast<Output, Failure: Error> {
    @usableFromInline final class Member {
        @usableFromInline let conduit: Conduit
        @usableFromInline let receive: (Output) -> Subscribers.Demand
        let complete: (Subscribers.Completion<Failure>) -> Void

        init(
            conduit: Conduit, receive: @escaping (Output) -> Subscribers.Demand,
            complete: @escaping (Subscribers.Completion<Failure>) -> Void
        ) {
            self.conduit = conduit
            self.receive = receive
            self.complete = complete
        }

        func end(with completion: Subscribers.Completion<Failure>) {
            conduit.turn.take { if conduit.end() != nil { complete(completion) } }
        }
    }

    @usableFromInline let lock = StreamLock()
    @usableFromInline let conflates: Bool
    @exclusivity(unchecked) @usableFromInline var members: [Member] = []
    @exclusivity(unchecked) @usableFromInline var current: Output?
    @exclusivity(unchecked) @usableFromInline var completion: Subscribers.Completion<Failure>?
    private var upstreams: [any Subscription] = []
    private var wantsValues: Bool

    @usableFromInline init(current: Output? = nil) {
        self.current = current
        conflates = current != nil
        wantsValues = conflates
    }

    /// The current value of a broadcast that conflates.
    @inlinable var value: Output { lock.withLock { current.unsafelyUnwrapped } }

    /// Changes the current value and tells nobody.
    @inlinable func store(_ value: Output) {
        lock.replace {
            defer { current = value }
            return current
        }
    }

    /// Sends `value` and leaves the current value alone.
    @inlinable @inline(__always) func fanOut(_ value: Output) {
        // The snapshot keeps each member alive, which saves retaining them one by one.
        lock.withLock { members }.withUnsafeBufferPointer { snapshot in
            for index in snapshot.indices {
                Unmanaged.passUnretained(snapshot[index])._withUnsafeGuaranteedRef {
                    offer(value, to: $0)
                }
            }
        }
    }

    @inlinable @inline(__always) func offer(_ value: Output, to member: Member) {
        let conduit = member.conduit
        conduit.turn.take {
            let isWanted = conduit.spend()
            if conflates { conduit.isBehind.store(!isWanted, ordering: .sequentiallyConsistent) }
            guard isWanted else { return }
            let more = member.receive(value)
            if more > 0 { conduit.update { $0 + more } }
        }
        if conflates, conduit.isBehind.load(ordering: .sequentiallyConsistent) { catchUp(member) }
    }

    /// Gives the current value to a subscriber that missed it. If a delivery is under way, the
    /// thread that makes it comes here afterwards.
    @usableFromInline func catchUp(_ member: Member) {
        let conduit = member.conduit
        while conduit.isBehind.load(ordering: .sequentiallyConsistent),
            conduit.demand.load(ordering: .sequentiallyConsistent) != 0,
            !conduit.isEnded.load(ordering: .relaxed)
        {
            let hadTurn = conduit.turn.takeIfFree {
                guard conduit.isBehind.load(ordering: .relaxed), conduit.spend() else { return }
                conduit.isBehind.store(false, ordering: .sequentiallyConsistent)
                let more = member.receive(value)
                conduit.update { $0 + more }
            }
            if !hadTurn { return }
        }
    }

    /// Adds `subscriber`, whose subscription keeps `owner` alive until it ends.
    @inlinable func add<S: Subscriber>(_ subscriber: S, name: String, owner: AnyObject?)
    where S.Input == Output, S.Failure == Failure {
        add(
            name: name, owner: owner, start: { subscriber.receive(subscription: $0) },
            receive: { subscriber.receive($0) }, complete: { subscriber.receive(completion: $0) })
    }

    @usableFromInline func add(
        name: String, owner: AnyObject?, start: (any Subscription) -> Void,
        receive: @escaping (Output) -> Subscribers.Demand,
        complete: @escaping (Subscribers.Completion<Failure>) -> Void
    ) {
        let conduit = Conduit(name, isBehind: conflates) { conduit in
            self.requestFromUpstreams()
            if conduit.isBehind.load(ordering: .sequentiallyConsistent) {
                self.catchUp(Member(conduit: conduit, receive: receive, complete: complete))
            }
        } cancel: { conduit in
            withExtendedLifetime(owner) { self.remove(conduit) }
        }
        let member = Member(conduit: conduit, receive: receive, complete: complete)
        let completion = lock.withLock {
            if self.completion == nil { members.append(member) }
            return self.completion
        }
        guard let completion else {
            start(conduit)
            // Another thread's completion must not overtake the subscription, so it is left to us.
            conduit.hasStarted.store(true, ordering: .sequentiallyConsistent)
            if let completion = lock.withLock({ self.completion }) { member.end(with: completion) }
            return
        }
        completeAtOnce(completion, start: start, complete: complete)
    }

    @usableFromInline func complete(_ completion: Subscribers.Completion<Failure>) {
        let members: [Member] = lock.withLock {
            guard self.completion == nil else { return [] }
            self.completion = completion
            defer { self.members = [] }
            return self.members
        }
        for member in members
        where member.conduit.hasStarted.load(ordering: .sequentiallyConsistent) {
            member.end(with: completion)
        }
    }

    /// Forgets the links that have ended, of which `share` leaves one each time it disconnects.
    func addUpstream(_ subscription: any Subscription) {
        var isWanted = false
        lock.replace {
            isWanted = wantsValues
            let live = upstreams.filter { ($0 as? Link)?.isLive ?? true }
            return exchange(&upstreams, with: live + [subscription])
        }
        if isWanted { subscription.request(.unlimited) }
    }

    func cancelUpstreams() {
        for upstream in lock.withLock({ upstreams }) { upstream.cancel() }
    }

    private func requestFromUpstreams() {
        let waiting: [any Subscription] = lock.withLock {
            defer { wantsValues = true }
            return wantsValues ? [] : upstreams
        }
        for upstream in waiting { upstream.request(.unlimited) }
    }

    private func remove(_ conduit: Conduit) {
        lock.replace {
            members.firstIndex { $0.conduit === conduit }.map { members.remove(at: $0) }
        }
    }
}
