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

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var holds = true
            upstream.fold("AllSatisfy", to: subscriber) { [predicate] in
                holds = predicate($0)
                return Progress(isDone: !holds)
            } answer: {
                holds
            }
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

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var holds = true
            upstream.tryFold("TryAllSatisfy", to: subscriber) { [predicate] in
                holds = try predicate($0)
                return Progress(isDone: !holds)
            } answer: {
                holds
            }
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

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var isFound = false
            upstream.fold("Contains", to: subscriber) { [output] in
                isFound = $0 == output
                return Progress(isDone: isFound)
            } answer: {
                isFound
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

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var isFound = false
            upstream.fold("ContainsWhere", to: subscriber) { [predicate] in
                isFound = predicate($0)
                return Progress(isDone: isFound)
            } answer: {
                isFound
            }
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

        public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            var isFound = false
            upstream.tryFold("TryContainsWhere", to: subscriber) { [predicate] in
                isFound = try predicate($0)
                return Progress(isDone: isFound)
            } answer: {
                isFound
            }
        }
    }
}

extension Publishers.Contains: Equatable where Upstream: Equatable {}
