extension Publisher {
    /// Keeps up to `size` values for a subscriber that has not asked for them yet.
    public func buffer(
        size: Int, prefetch: Publishers.PrefetchStrategy,
        whenFull: Publishers.BufferingStrategy<Failure>
    ) -> Publishers.Buffer<Self> {
        .init(upstream: self, size: size, prefetch: prefetch, whenFull: whenFull)
    }
}

extension Publishers {
    /// How a buffer asks for values.
    public enum PrefetchStrategy: Hashable, Sendable {
        /// Ask for as many as fit, and for another as each one leaves.
        case keepFull
        /// Ask for everything, as Combine does in spite of the name.
        case byRequest
    }

    /// What a full buffer does with one more value.
    public enum BufferingStrategy<Failure: Error> {
        case dropNewest
        case dropOldest
        case customError(() -> Failure)
    }

    public struct Buffer<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let size: Int
        public let prefetch: PrefetchStrategy
        public let whenFull: BufferingStrategy<Failure>
        /// Whether an empty buffer finishes for a subscriber that has asked for nothing.
        @usableFromInline package var finishesUnasked = false

        public init(
            upstream: Upstream, size: Int, prefetch: PrefetchStrategy,
            whenFull: BufferingStrategy<Failure>
        ) {
            self.upstream = upstream
            self.size = size
            self.prefetch = prefetch
            self.whenFull = whenFull
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let outlet = Outlet("Buffer", subscriber)
            // Without room for the value that it asks for, `keepFull` would stall.
            let size = prefetch == .keepFull ? Swift.max(size, 1) : size
            let refill: Subscribers.Demand = prefetch == .keepFull ? .max(1) : .none
            outlet.onBacklogDelivery { source, _ in source?.request(refill) }
            outlet.listen(
                to: upstream,
                start: { [prefetch] link in
                    link.request(prefetch == .keepFull ? .max(size) : .unlimited)
                    outlet.open()
                },
                value: { [whenFull] link, value in
                    var (isFull, dropped) = (false, Any?.none)
                    let more = outlet.emit(from: link) {
                        isFull = !outlet.wantsMore && outlet.surplusCount >= size
                        guard isFull else { return value }
                        guard case .dropOldest = whenFull, size > 0 else { return nil }
                        dropped = outlet.backlog.popFirst()
                        return value
                    }
                    withExtendedLifetime(dropped) {}
                    if isFull, case .customError(let makeError) = whenFull, link.stop() {
                        // The next request gets what it asks for of the buffer, and then this.
                        let error = makeError()
                        outlet.onRequest { _ in outlet.abort(.failure(error)) }
                        if outlet.spareDemand > 0 { outlet.abort(.failure(error)) }
                    }
                    return more == nil ? .none : refill
                },
                completion: { [finishesUnasked] in
                    outlet.end($0) {
                        if finishesUnasked { outlet.finish() } else { outlet.finishOnceAsked() }
                    }
                })
        }
    }
}
