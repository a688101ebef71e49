extension Publisher {
    /// Publishes false at the first value that fails `predicate`, or true at the finish.
    public func allSatisfy(_ predicate: @escaping (Output) -> Bool) -> Publishers.AllSatisfy<Self> {
        .init(upstream: self, predicate: predicate)
    }

    /// Like `allSatisfy`, and fails with whatever the closure throws.
    public func tryAllSatisfy(_ predicate: @escaping (Output) throws -> Bool)
        -> Publishers.TryAllSatisfy<Self>
    { .init(upstream: self, predicate: predicate) }

    /// Publishes true at the first value that satisfies `predicate`, or false at the finish.
    public func contains(where predicate: @escaping (Output) -> Bool)
        -> Publishers.ContainsWhere<Self>
    { .init(upstream: self, predicate: predicate) }

    /// Like `contains(where:)`, and fails with whatever the closure throws.
    public func tryContains(where predicate: @escaping (Output) throws -> Bool)
        -> Publishers.TryContainsWhere<Self>
    { .init(upstream: self, predicate: predicate) }
}

extension Publisher where Output: Equatable {
    /// Publishes true as soon as `output` arrives, or false at the finish.
    public func contains(_ output: Output) -> Publishers.Contains<Self> {
        .init(upstream: self, output: output)
    }
}

extension Publishers {
    public struct AllSatisfy<Upstream: Publisher>: Publisher {
        public typealias Output = Bool
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let predicate: (Upstream.Output) -> Bool

        public init(upstream: Upstream, predicate: @escaping (Upstream.Output) -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.decide("AllSatisfy", to: subscriber, assuming: true, by: predicate)
        }
    }

    public struct TryAllSatisfy<Upstream: Publisher>: Publisher {
        public typealias Output = Bool
        public typealias Failure = any Error

        public let upstream: Upstream
        public let predicate: (Upstream.Output) throws -> Bool

        public init(upstream: Upstream, predicate: @escaping (Upstream.Output) throws -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.tryDecide("TryAllSatisfy", to: subscriber, assuming: true, by: predicate)
        }
    }

    public struct Contains<Upstream: Publisher>: Publisher where Upstream.Output: Equatable {
        public typealias Output = Bool
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let output: Upstream.Output

        public init(upstream: Upstream, output: Upstream.Output) {
            self.upstream = upstream
            self.output = output
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.decide("Contains", to: subscriber, assuming: false) { [output] in $0 == output
            }
        }
    }

    public struct ContainsWhere<Upstream: Publisher>: Publisher {
        public typealias Output = Bool
        public typealias Failure = Upstream.Failure

        public let upstream: Upstream
        public let predicate: (Upstream.Output) -> Bool

        public init(upstream: Upstream, predicate: @escaping (Upstream.Output) -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.decide("ContainsWhere", to: subscriber, assuming: false, by: predicate)
        }
    }

    public struct TryContainsWhere<Upstream: Publisher>: Publisher {
        public typealias Output = Bool
        public typealias Failure = any Error

        public let upstream: Upstream
        public let predicate: (Upstream.Output) throws -> Bool

        public init(upstream: Upstream, predicate: @escaping (Upstream.Output) throws -> Bool) {
            self.upstream = upstream
            self.predicate = predicate
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            upstream.tryDecide("TryContainsWhere", to: subscriber, assuming: false, by: predicate)
        }
    }
}

extension Publishers.Contains: Equatable where Upstream: Equatable {}

extension Publisher {
    /// Publishes the first verdict that differs from `assumption`, or `assumption` at the finish.
    @inlinable func decide<S: Subscriber>(
        _ name: String, to subscriber: S, assuming assumption: Bool,
        by predicate: @escaping (Output) -> Bool
    ) where S.Input == Bool, S.Failure == Failure {
        var verdict = assumption
        fold(name, to: subscriber) {
            verdict = predicate($0)
            return verdict == assumption ? .more : .done
        } answer: {
            verdict
        }
    }

    @inlinable func tryDecide<S: Subscriber>(
        _ name: String, to subscriber: S, assuming assumption: Bool,
        by predicate: @escaping (Output) throws -> Bool
    ) where S.Input == Bool, S.Failure == any Error {
        var verdict = assumption
        tryFold(name, to: subscriber) {
            verdict = try predicate($0)
            return verdict == assumption ? .more : .done
        } answer: {
            verdict
        }
    }
}
