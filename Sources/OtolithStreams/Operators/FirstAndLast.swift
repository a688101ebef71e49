extension Publisher {
    /// Publishes the first value, and finishes.
    public func first() -> Publishers.First<Self> { .init(upstream: self) }

    /// Publishes the first value that satisfies `predicate`, and finishes.
    public func first(where predicate: @escaping (Output) -> Bool) -> Publishers.FirstWhere<Self> {
        .init(upstream: self, predicate: predicate)
    }

    /// Like `first(where:)`, and fails with whatever the closure throws.
    public func tryFirst(where predicate: @escaping (Output) throws -> Bool)
        -> Publishers.TryFirstWhere<Self>
    { .init(upstream: self, predicate: predicate) }

    /// Publishes the last value, at the finish.
    public func last() -> Publishers.Last<Self> { .init(upstream: self) }

    /// Publishes the last value that satisfies `predicate`, at the finish.
    public func last(where predicate: @escaping (Output) -> Bool) -> Publishers.LastWhere<Self> {
        .init(upstream: self, predicate: predicate)
    }

    /// Like `last(where:)`, and fails with whatever the closure throws.
    public func tryLast(where predicate: @escaping (Output) throws -> Bool)
        -> Publishers.TryLastWhere<Self>
    { .init(upstream: self, predicate: predicate) }

    @inlinable func find<S: Subscriber>(
        _ name: String, to subscriber: S, then progress: Progress,
        where predicate: @escaping (Output) -> Bool
    ) where S.Input == Output, S.Failure == Failure {
        var match: Output?
        fold(name, to: subscriber) {
            guard predicate($0) else { return .more }
            match = $0
            return progress
        } answer: {
            match
        }
    }

    @inlinable func tryFind<S: Subscriber>(
        _ name: String, to subscriber: S, then progress: Progress,
        where predicate: @escaping (Output) throws -> Bool
    ) where S.Input == Output, S.Failure == any Error {
        var match: Output?
        tryFold(name, to: subscriber) {
            guard try predicate($0) else { return .more }
            match = $0
            return progress
        } answer: {
            match
        }
    }
}

extension Publishers {
    public struct First<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream

        public init(upstream: Upstream) {
            self.upstream = upstream
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.find("First", to: subscriber, then: .done) { _ in true }
        }
    }

    public struct FirstWhere<Upstream: Publisher>: Publisher {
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
            // Combine's name for this subscription, odd as it is.
            upstream.find("TryFirst", to: subscriber, then: .done, where: predicate)
        }
    }

    public struct TryFirstWhere<Upstream: Publisher>: Publisher {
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
            upstream.tryFind("TryFirstWhere", to: subscriber, then: .done, where: predicate)
        }
    }

    public struct Last<Upstream: Publisher>: Publisher {
        public typealias Output = Upstream.Output
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream

        public init(upstream: Upstream) {
            self.upstream = upstream
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.find("Last", to: subscriber, then: .more) { _ in true }
        }
    }

    public struct LastWhere<Upstream: Publisher>: Publisher {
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
            upstream.find("LastWhere", to: subscriber, then: .more, where: predicate)
        }
    }

    public struct TryLastWhere<Upstream: Publisher>: Publisher {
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
            upstream.tryFind("TryLastWhere", to: subscriber, then: .more, where: predicate)
        }
    }
}

extension Publishers.First: Equatable where Upstream: Equatable {}
extension Publishers.Last: Equatable where Upstream: Equatable {}
