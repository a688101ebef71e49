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
    /// `prepare` sees the link, and its key for `forget`, before upstream does.
    @inlinable func listen<P: Publisher>(
        to upstream: P, prepare: (Link, _ key: Int) -> Void = { _, _ in },
        start: @escaping (Link) -> Void = { _ in },
        value: @escaping (Link, P.Output) -> Subscribers.Demand,
        completion: @escaping (Subscribers.Completion<P.Failure>) -> Void
    ) {
        var key: Int?
        let inlet = Inlet<P.Output, P.Failure>(description, start: start, value: value) {
            self.forget(key)
            completion($0)
        }
        key = adopt(inlet)
        guard let key else { return }
        prepare(inlet, key)
        upstream.feed(inlet)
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
    @inlinable func openFunnel() {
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
        listen(
            to: source,
            start: { link in
                guard !link.isUnlimited else { return }
                link.request(self.spareDemand == .unlimited ? .unlimited : .max(1))
            },
            value: { link, value in
                self.emit(from: link, { value }) == nil || link.isUnlimited ? .none : .max(1)
            }, completion: { self.end($0, ifFinished: finished) })
    }

    /// Fails at once on a failure, and leaves a finish to the operator.
    @inlinable func end(_ completion: Completion, ifFinished finished: () -> Void) {
        if case .finished = completion { finished() } else { abort(completion) }
    }
}

/// Gives a subscription and then `completion`, unless the subscription is cancelled on arrival.
func completeAtOnce<Failure>(
    _ completion: Subscribers.Completion<Failure>, start: (any Subscription) -> Void,
    complete: (Subscribers.Completion<Failure>) -> Void
) {
    let link = Link("Empty")
    link.attach(Subscriptions.empty)
    start(link)
    if link.complete() { complete(completion) }
}

extension Subscriber {
    @usableFromInline func receiveOnly(_ completion: Subscribers.Completion<Failure>) {
        completeAtOnce(completion, start: receive(subscription:), complete: receive(completion:))
    }
}
