/// Carries each event across a scheduler, in order even if the scheduler is concurrent.
@usableFromInline final class Hop<Downstream: Subscriber> {
    @usableFromInline let outlet: Outlet<Downstream>
    /// Nil once the outlet has ended, so that a pending action does not keep its own scheduler.
    @exclusivity(unchecked) @usableFromInline var schedule: ((@escaping () -> Void) -> Void)?
    @exclusivity(unchecked) @usableFromInline var values = Queue<Downstream.Input>()
    @exclusivity(unchecked) @usableFromInline var completion:
        Subscribers.Completion<Downstream.Failure>?

    @inlinable init(
        _ name: String, _ downstream: Downstream, schedule: @escaping (@escaping () -> Void) -> Void
    ) {
        outlet = Outlet(name, downstream)
        self.schedule = schedule
        outlet.onEnd { (self.schedule.take(), exchange(&self.values, with: Queue())) }
    }

    /// `observe` hears of each event as it happens, before the hop.
    @inlinable func carry<P: Publisher>(
        _ upstream: P, observe: @escaping (Event) -> Void = { _ in }
    )
    where P.Output == Downstream.Input, P.Failure == Downstream.Failure {
        outlet.listen(
            to: upstream,
            start: { [outlet] link in
                outlet.onRequest {
                    observe(.request)
                    link.request($0)
                }
                outlet.onBacklogDelivery { link.request($1) }
                observe(.subscription)
                outlet.open()
            },
            value: { link, value in
                observe(.value)
                self.hop(from: link) { self.values.append(value) }
                return .none
            },
            completion: { completion in
                observe(.completion)
                self.hop(from: nil) { self.completion = completion }
            })
    }

    @usableFromInline enum Event { case subscription, request, value, completion }

    @inlinable func hop(from link: Link?, after store: () -> Void) {
        let schedule = outlet.lock.withLock {
            store()
            return self.schedule
        }
        schedule? { self.deliverNext(from: link) }
    }

    @inlinable func deliverNext(from link: Link?) {
        var ending: Subscribers.Completion<Downstream.Failure>?
        let more = outlet.emit(surplus: .pass) {
            if values.isEmpty { ending = completion }
            return values.popFirst()
        }
        if let more { link?.request(more) }
        if let ending { outlet.finish(ending) }
    }
}
