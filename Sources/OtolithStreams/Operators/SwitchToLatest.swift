extension Publisher where Output: Publisher, Output.Failure == Failure {
    /// Passes the values of the most recent publisher, and cancels the one before.
    public func switchToLatest() -> Publishers.SwitchToLatest<Output, Self> {
        .init(upstream: self)
    }
}

extension Publisher where Output: Publisher, Output.Failure == Never {
    /// `switchToLatest` for children that cannot fail.
    public func switchToLatest()
        -> Publishers.SwitchToLatest<
            Publishers.SetFailureType<Output, Failure>,
            Publishers.Map<Self, Publishers.SetFailureType<Output, Failure>>
        >
    {
        .init(upstream: map { .init(upstream: $0) })
    }
}

extension Publisher where Output: Publisher, Failure == Never {
    /// `switchToLatest` from a publisher that cannot fail.
    public func switchToLatest()
        -> Publishers.SwitchToLatest<Output, Publishers.SetFailureType<Self, Output.Failure>>
    { .init(upstream: .init(upstream: self)) }
}

extension Publisher where Output: Publisher, Failure == Never, Output.Failure == Never {
    /// `switchToLatest` where nothing can fail.
    public func switchToLatest() -> Publishers.SwitchToLatest<Output, Self> {
        .init(upstream: self)
    }
}

extension Publishers {
    public struct SwitchToLatest<P: Publisher, Upstream: Publisher>: Publisher
    where Upstream.Output == P, Upstream.Failure == P.Failure {
        public typealias Output = P.Output
        public typealias Failure = P.Failure

        public let upstream: Upstream

        public init(upstream: Upstream) {
            self.upstream = upstream
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let succession = Succession("SwitchToLatest", subscriber)
            let outlet = succession.outlet
            outlet.nextFeederIsOuter()
            var (latest, latestFinished, outerFinished) = (0, 0, false)
            func finish(after change: () -> Void) {
                let isDone = outlet.lock.withLock {
                    change()
                    return outerFinished && latestFinished == latest
                }
                if isDone { outlet.finish() }
            }
            outlet.consume(upstream) { _, child in
                let number = outlet.lock.withLock {
                    latest += 1
                    return latest
                }
                succession.follow(child) { completion in
                    outlet.end(completion) {
                        finish { latestFinished = Swift.max(latestFinished, number) }
                    }
                }
            } completion: { completion in
                outlet.end(completion) { finish { outerFinished = true } }
            }
        }
    }
}
