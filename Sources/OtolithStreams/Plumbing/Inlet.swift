/// A subscriber made of closures, which fall silent once its link has ended.
@usableFromInline final class Inlet<Input, Failure: Error>: Link, Subscriber {
    @usableFromInline let onStart: (Link) -> Void
    @usableFromInline let onValue: (Link, Input) -> Subscribers.Demand
    @usableFromInline let onCompletion: (Subscribers.Completion<Failure>) -> Void

    @inlinable init(
        _ name: String, start: @escaping (Link) -> Void,
        value: @escaping (Link, Input) -> Subscribers.Demand,
        completion: @escaping (Subscribers.Completion<Failure>) -> Void
    ) {
        onStart = start
        onValue = value
        onCompletion = completion
        super.init(name)
    }

    @inlinable func receive(subscription: any Subscription) {
        if attach(subscription) { onStart(self) }
    }

    @inlinable func receive(_ input: Input) -> Subscribers.Demand {
        isLive ? onValue(self, input) : .none
    }

    @inlinable func receive(completion: Subscribers.Completion<Failure>) {
        if complete() { onCompletion(completion) }
    }
}

extension Outlet {
    /// Subscribes closures to `upstream` until it completes or the outlet ends.
    @inlinable func listen<P: Publisher>(
        to upstream: P, start: @escaping (Link) -> Void,
        value: @escaping (Link, P.Output) -> Subscribers.Demand,
        completion: @escaping (Subscribers.Completion<P.Failure>) -> Void
    ) {
        var key: Int?
        let inlet = Inlet<P.Output, P.Failure>(description, start: start, value: value) {
            if let key { self.forget(key) }
            completion($0)
        }
        key = adopt(inlet)
        if key != nil { upstream.feed(inlet) }
    }

    /// Opens the outlet when `upstream` answers, and then asks it for everything.
    @inlinable func consume<P: Publisher>(
        _ upstream: P, value: @escaping (Link, P.Output) -> Void,
        completion: @escaping (Subscribers.Completion<P.Failure>) -> Void
    ) {
        listen(
            to: upstream,
            start: { link in
                self.open()
                link.request(.unlimited)
            },
            value: { link, input in
                value(link, input)
                return .none
            }, completion: completion)
    }

    /// Prepares for `funnel`: a source whose held value has left is asked for its next.
    @usableFromInline func openFunnel() {
        onBacklogDelivery { source, _ in
            if let source, !source.isUnlimited { source.request(.max(1)) }
        }
        onRequest { demand in
            guard demand == .unlimited else { return }
            for link in self.links where !link.isUnlimited { link.request(.unlimited) }
        }
        open()
    }

    /// Passes on the values of one source among several. Unless demand is unlimited, the source is
    /// asked for one value at a time, so the backlog holds at most one from each.
    @inlinable func funnel<P: Publisher>(_ source: P, finished: @escaping () -> Void)
    where P.Output == Value, P.Failure == Downstream.Failure {
        listen(to: source) { link in
            if !link.isUnlimited {
                link.request(self.spareDemand == .unlimited ? .unlimited : .max(1))
            }
        } value: { link, value in
            self.emit(from: link, { value }) == nil || link.isUnlimited ? .none : .max(1)
        } completion: { completion in
            if case .finished = completion { finished() } else { self.abort(completion) }
        }
    }
}
