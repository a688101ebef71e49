extension Publisher {
    /// Skips the first `count` values.
    public func dropFirst(_ count: Int = 1) -> Publishers.Drop<Self> {
        .init(upstream: self, count: count)
    }

    /// Skips values until one fails `predicate`.
    public func drop(while predicate: @escaping (Output) -> Bool) -> Publishers.DropWhile<Self> {
        .init(upstream: self, predicate: predicate)
    }

    /// Like `drop(while:)`, and fails with whatever the closure throws.
    public func tryDrop(while predicate: @escaping (Output) throws -> Bool)
        -> Publishers.TryDropWhile<Self>
    { .init(upstream: self, predicate: predicate) }

    /// Skips values until `publisher` gives one. If it completes first, so does the result.
    ///
    /// As in Combine, the skipped values use up demand.
    public func drop<P: Publisher>(untilOutputFrom publisher: P)
        -> Publishers.DropUntilOutput<Self, P> where P.Failure == Failure
    { .init(upstream: self, other: publisher) }
}

extension Publishers {
    public struct Drop<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let count: Int

        public init(upstream: Upstream, count: Int) {
            self.upstream = upstream
            self.count = count
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var remaining = count
            let relay = Relay<Output, Failure, S>("Drop", subscriber) {
                $0
            } rule: {
                guard remaining > 0 else { return .pass($0) }
                remaining -= 1
                return .ignore
            }
            relay.prepaid = .max(count)
            upstream.feed(relay)
        }
    }

    public struct DropWhile<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let predicate: (Output) -> Bool

        public init(upstream: Upstream, predicate: @escaping (Output) -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var isDropping = true
            upstream.relay("DropWhile", to: subscriber) { [predicate] in
                if isDropping { isDropping = predicate($0) }
                return isDropping ? .skip : .pass($0)
            }
        }
    }

    public struct TryDropWhile<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = any Error

        public let upstream: Upstream
        public let predicate: (Output) throws -> Bool

        public init(upstream: Upstream, predicate: @escaping (Output) throws -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var isDropping = true
            upstream.tryRelay("TryDropWhile", to: subscriber) { [predicate] in
                if isDropping { isDropping = try predicate($0) }
                return isDropping ? .skip : .pass($0)
            }
        }
    }

    public struct DropUntilOutput<Upstream: Publisher, Other: Publisher>: Publisher
    where Upstream.Failure == Other.Failure {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let other: Other

        public init(upstream: Upstream, other: Other) {
            self.upstream = upstream
            self.other = other
        }

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let succession = Succession("DropUntilOutput", subscriber)
            let outlet = succession.outlet
            var isTriggered = false
            succession.admits = { isTriggered }
            outlet.open()
            outlet.listen(
                to: other, start: { $0.request(.max(1)) },
                value: { _, _ in
                    outlet.lock.withLock { isTriggered = true }
                    return .none
                }, completion: { if !outlet.lock.withLock({ isTriggered }) { outlet.abort($0) } })
            guard outlet.lock.withLock({ outlet.downstream != nil }) else {
                // As in Combine, upstream is subscribed even if it can no longer matter.
                return upstream.subscribe(AnySubscriber(receiveSubscription: { $0.cancel() }))
            }
            succession.follow(upstream, completion: outlet.abort)
        }
    }
}

extension Publishers.Drop: Equatable where Upstream: Equatable {}
extension Publishers.DropUntilOutput: Equatable where Upstream: Equatable, Other: Equatable {}
