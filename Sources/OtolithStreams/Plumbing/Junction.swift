/// What `zip` and `combineLatest` share: a fixed number of sides, each of which gets every request.
@usableFromInline final class Junction<Downstream: Subscriber> {
    @usableFromInline let outlet: Outlet<Downstream>
    private var links: [Link] = []
    private var requested = Subscribers.Demand.none

    @usableFromInline init(_ name: String, _ downstream: Downstream) {
        outlet = Outlet(name, downstream)
        outlet.onRequest { self.forward($0, except: nil) }
        outlet.onBacklogDelivery { self.forward($1, except: nil) }
        outlet.onEnd { exchange(&self.links, with: []) }
        outlet.open()
    }

    /// `value` returns the result of the outlet's `emit`.
    @inlinable func add<Side: Publisher>(
        _ side: Side, value: @escaping (Link, Side.Output) -> Subscribers.Demand?,
        finished: @escaping () -> Void
    ) where Side.Failure == Downstream.Failure {
        outlet.listen(
            to: side, prepare: { link, _ in enrol(link) },
            value: { link, input in
                guard let more = value(link, input), more > 0 else { return .none }
                self.forward(more, except: link)
                return more
            }, completion: { self.outlet.end($0, ifFinished: finished) })
    }

    @usableFromInline func enrol(_ link: Link) {
        link.request(
            outlet.lock.withLock {
                if outlet.downstream != nil { links.append(link) }
                return requested
            })
    }

    @usableFromInline func forward(_ demand: Subscribers.Demand, except source: Link?) {
        let links = outlet.lock.withLock {
            requested += demand
            return self.links
        }
        for link in links where link !== source { link.request(demand) }
    }
}
