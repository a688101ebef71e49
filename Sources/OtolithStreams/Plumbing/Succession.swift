/// Feeds an outlet from one source at a time. Demand that a source leaves unspent goes to the next.
@usableFromInline final class Succession<Downstream: Subscriber> {
    @usableFromInline let outlet: Outlet<Downstream>
    /// Runs under the lock as each value arrives, and says whether to pass it on.
    @usableFromInline var admits = { true }
    @exclusivity(unchecked) @usableFromInline var outstanding = Subscribers.Demand.none
    @exclusivity(unchecked) @usableFromInline var current: (link: Link, key: Int)?

    @inlinable init(_ name: String, _ downstream: Downstream) {
        outlet = Outlet(name, downstream)
        outlet.onRequest { self.forward($0) }
        outlet.onBacklogDelivery { self.forward($1) }
        outlet.onEnd { self.current.take() }
    }

    /// Takes the first source, and opens the outlet when it answers.
    @inlinable func begin<P: Publisher>(
        with source: P, completion: @escaping (Subscribers.Completion<P.Failure>) -> Void
    )
    where P.Output == Downstream.Input {
        follow(source, start: { _ in self.outlet.open() }, completion: completion)
    }

    /// Cancels the current source and takes `source` in its place.
    @inlinable func follow<P: Publisher>(
        _ source: P, start: @escaping (Link) -> Void = { _ in },
        completion: @escaping (Subscribers.Completion<P.Failure>) -> Void
    )
    where P.Output == Downstream.Input {
        var own = 0
        outlet.listen(
            to: source,
            prepare: { link, key in
                own = key
                let (previous, demand) = outlet.lock.withLock {
                    (
                        exchange(&current, with: outlet.downstream == nil ? nil : (link, key)),
                        outstanding
                    )
                }
                previous?.link.cancel()
                outlet.forget(previous?.key)
                link.request(demand)
            }, start: start, value: { self.pass($1, from: $0) },
            completion: {
                if self.outlet.lock.withLock({ self.current?.key == own }) { completion($0) }
            })
    }

    @inlinable func pass(_ value: Downstream.Input, from link: Link) -> Subscribers.Demand {
        let more = outlet.emit(surplus: .pass) {
            guard current?.link === link else { return nil }
            outstanding -= 1
            return admits() ? value : nil
        }
        guard let more, more > 0 else { return .none }
        // The subscriber may have caused a change of source.
        let successor = add(more)
        if successor === link { return more }
        successor?.request(more)
        return .none
    }

    @inlinable func forward(_ demand: Subscribers.Demand) { add(demand)?.request(demand) }

    @inlinable func add(_ demand: Subscribers.Demand) -> Link? {
        outlet.lock.withLock {
            outstanding += demand
            return current?.link
        }
    }
}
