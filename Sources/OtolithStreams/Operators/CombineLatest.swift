extension Publisher {
    /// Publishes the latest values of two publishers whenever one changes, once each has one.
    public func combineLatest<P: Publisher>(_ other: P) -> Publishers.CombineLatest<Self, P>
    where P.Failure == Failure { .init(self, other) }

    /// The same, with each tuple transformed.
    public func combineLatest<P: Publisher, T>(
        _ other: P, _ transform: @escaping (Output, P.Output) -> T
    ) -> Publishers.Map<Publishers.CombineLatest<Self, P>, T> where P.Failure == Failure {
        combineLatest(other).map(transform)
    }

    /// Publishes the latest values of three publishers whenever one changes, once each has one.
    public func combineLatest<P: Publisher, Q: Publisher>(_ publisher1: P, _ publisher2: Q)
        -> Publishers.CombineLatest3<Self, P, Q> where P.Failure == Failure, Q.Failure == Failure
    { .init(self, publisher1, publisher2) }

    /// The same, with each tuple transformed.
    public func combineLatest<P: Publisher, Q: Publisher, T>(
        _ publisher1: P, _ publisher2: Q, _ transform: @escaping (Output, P.Output, Q.Output) -> T
    ) -> Publishers.Map<Publishers.CombineLatest3<Self, P, Q>, T>
    where P.Failure == Failure, Q.Failure == Failure {
        combineLatest(publisher1, publisher2).map(transform)
    }

    /// Publishes the latest values of four publishers whenever one changes, once each has one.
    public func combineLatest<P: Publisher, Q: Publisher, R: Publisher>(
        _ publisher1: P, _ publisher2: Q, _ publisher3: R
    ) -> Publishers.CombineLatest4<Self, P, Q, R>
    where P.Failure == Failure, Q.Failure == Failure, R.Failure == Failure {
        .init(self, publisher1, publisher2, publisher3)
    }

    /// The same, with each tuple transformed.
    public func combineLatest<P: Publisher, Q: Publisher, R: Publisher, T>(
        _ publisher1: P, _ publisher2: Q, _ publisher3: R,
        _ transform: @escaping (Output, P.Output, Q.Output, R.Output) -> T
    ) -> Publishers.Map<Publishers.CombineLatest4<Self, P, Q, R>, T>
    where P.Failure == Failure, Q.Failure == Failure, R.Failure == Failure {
        combineLatest(publisher1, publisher2, publisher3).map(transform)
    }
}

extension Publishers {
    public struct CombineLatest<A: Publisher, B: Publisher>: Publisher
    where B.Failure == A.Failure {
        public typealias Output = (A.Output, B.Output)
        public typealias Failure = A.Failure

        public let a: A
        public let b: B

        public init(_ a: A, _ b: B) {
            self.a = a
            self.b = b
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let slots = (Latest<A.Output>(), Latest<B.Output>())
            let combiner = Combiner(subscriber, sides: 2) {
                guard let a = slots.0.value, let b = slots.1.value else { return nil }
                return (a, b)
            }
            combiner.add(a, slots.0)
            combiner.add(b, slots.1)
        }
    }

    public struct CombineLatest3<A: Publisher, B: Publisher, C: Publisher>: Publisher
    where B.Failure == A.Failure, C.Failure == A.Failure {
        public typealias Output = (A.Output, B.Output, C.Output)
        public typealias Failure = A.Failure

        public let a: A
        public let b: B
        public let c: C

        public init(_ a: A, _ b: B, _ c: C) {
            self.a = a
            self.b = b
            self.c = c
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let slots = (Latest<A.Output>(), Latest<B.Output>(), Latest<C.Output>())
            let combiner = Combiner(subscriber, sides: 3) {
                guard let a = slots.0.value, let b = slots.1.value, let c = slots.2.value else {
                    return nil
                }
                return (a, b, c)
            }
            combiner.add(a, slots.0)
            combiner.add(b, slots.1)
            combiner.add(c, slots.2)
        }
    }

    public struct CombineLatest4<A: Publisher, B: Publisher, C: Publisher, D: Publisher>: Publisher
    where B.Failure == A.Failure, C.Failure == A.Failure, D.Failure == A.Failure {
        public typealias Output = (A.Output, B.Output, C.Output, D.Output)
        public typealias Failure = A.Failure

        public let a: A
        public let b: B
        public let c: C
        public let d: D

        public init(_ a: A, _ b: B, _ c: C, _ d: D) {
            self.a = a
            self.b = b
            self.c = c
            self.d = d
        }

        @inlinable public func receive<S: Subscriber>(subscriber: S)
        where S.Input == Output, S.Failure == Failure {
            let slots = (
                Latest<A.Output>(), Latest<B.Output>(), Latest<C.Output>(), Latest<D.Output>()
            )
            let combiner = Combiner(subscriber, sides: 4) {
                guard let a = slots.0.value, let b = slots.1.value, let c = slots.2.value,
                    let d = slots.3.value
                else { return nil }
                return (a, b, c, d)
            }
            combiner.add(a, slots.0)
            combiner.add(b, slots.1)
            combiner.add(c, slots.2)
            combiner.add(d, slots.3)
        }
    }
}

extension Publishers.CombineLatest: Equatable where A: Equatable, B: Equatable {}
extension Publishers.CombineLatest3: Equatable where A: Equatable, B: Equatable, C: Equatable {}
extension Publishers.CombineLatest4: Equatable
where A: Equatable, B: Equatable, C: Equatable, D: Equatable {}

@usableFromInline final class Latest<Value> {
    @exclusivity(unchecked) @usableFromInline var value: Value?

    @inlinable init() {}
}

/// For a subscriber without demand, it keeps the newest combination alone.
@usableFromInline final class Combiner<Downstream: Subscriber> {
    @usableFromInline let junction: Junction<Downstream>
    @usableFromInline let combine: () -> Downstream.Input?
    /// Sides whose value was replaced before the first combination, and which are owed the demand.
    @exclusivity(unchecked) @usableFromInline var debts: [ObjectIdentifier: Int] = [:]

    @usableFromInline init(
        _ downstream: Downstream, sides: Int, combine: @escaping () -> Downstream.Input?
    ) {
        junction = Junction("CombineLatest", downstream)
        junction.outlet.expect(sources: sides)
        self.combine = combine
    }

    @inlinable func add<Side: Publisher>(_ side: Side, _ slot: Latest<Side.Output>)
    where Side.Failure == Downstream.Failure {
        let outlet = junction.outlet
        junction.add(side) { link, value in
            var displaced: (input: Side.Output?, output: Downstream.Input?)
            var isInDebt = false
            let more = outlet.emit {
                displaced.input = exchange(&slot.value, with: value)
                guard let combination = self.combine() else {
                    if displaced.input != nil { self.owe(link) }
                    return nil
                }
                isInDebt = !self.debts.isEmpty
                if outlet.surplusCount > 0 { displaced.output = outlet.backlog.popFirst()?.value }
                return combination
            }
            if isInDebt { self.repay() }
            return withExtendedLifetime(displaced) { more }
        } finished: {
            outlet.sourceFinished()
        }
    }

    @usableFromInline func owe(_ link: Link) {
        if !link.isUnlimited { debts[ObjectIdentifier(link), default: 0] += 1 }
    }

    @usableFromInline func repay() {
        let debts = junction.outlet.lock.withLock { exchange(&self.debts, with: [:]) }
        for link in junction.outlet.links { link.request(.max(debts[ObjectIdentifier(link)] ?? 0)) }
    }
}
