import OtolithStreams

/// What an operator under test can be built from.
struct Parts {
    let a: AnyPublisher<Int, Boom>
    let b: AnyPublisher<Int, Boom>
    let clock: VirtualTimeScheduler

    var safe: Publishers.ReplaceError<AnyPublisher<Int, Boom>> { a.replaceError(with: 0) }
}

/// One operator, or one source, with its types erased.
struct Specimen {
    let name: String
    let build: (Parts) -> AnyPublisher<Void, any Error>

    init<P: Publisher>(_ name: String, _ build: @escaping (Parts) -> P) {
        self.name = name
        self.build = { build($0).map { _ in }.mapError { $0 as any Error }.eraseToAnyPublisher() }
    }

    static var all: [Specimen] { sources + transforms + reducers + slices + combiners + timed }

    private static func isSmall(_ value: Int) -> Bool { value < 6 }
    private static func risky(_ value: Int) throws -> Bool {
        try boom(if: value == 9, else: value < 6)
    }

    private static var sources: [Specimen] {
        [
            Specimen("source") { $0.a },
            Specimen("Just") { _ in Just(1) },
            Specimen("Empty") { _ in Empty<Int, Boom>() },
            Specimen("Fail") { _ in Fail<Int, Boom>(error: Boom()) },
            Specimen("Optional") { _ in Int?.some(1).publisher },
            Specimen("Result") { _ in Result<Int, Boom>.success(1).publisher },
            Specimen("Sequence") { _ in (1...5).publisher },
            Specimen("Deferred") { parts in Deferred { parts.a } },
            Specimen("Future") { parts in
                Future<Int, Boom> { promise in parts.clock.schedule { promise(.success(1)) } }
            },
            Specimen("Poll") { Publishers.Poll(every: 1, scheduler: $0.clock) { 1 } },
            Specimen("RepeatingTimer") { RepeatingTimer(every: 1, scheduler: $0.clock) },
        ]
    }

    private static var transforms: [Specimen] {
        [
            Specimen("map") { $0.a.map(isSmall) },
            Specimen("map key path") { $0.a.map(\.magnitude, \.description) },
            Specimen("tryMap") { $0.a.tryMap(risky) },
            Specimen("filter") { $0.a.filter(isSmall) },
            Specimen("tryFilter") { $0.a.tryFilter(risky) },
            Specimen("compactMap") { $0.a.compactMap { isSmall($0) ? $0 : nil } },
            Specimen("tryCompactMap") { $0.a.tryCompactMap { try risky($0) ? $0 : nil } },
            Specimen("removeDuplicates") { $0.a.removeDuplicates() },
            Specimen("tryRemoveDuplicates") { $0.a.tryRemoveDuplicates { try risky($1) } },
            Specimen("scan") { $0.a.scan(0) { $1 } },
            Specimen("tryScan") { $0.a.tryScan(false) { try risky($1) } },
            Specimen("replaceNil") { $0.a.map(Int?.some).replaceNil(with: 0) },
            Specimen("replaceEmpty") { $0.a.replaceEmpty(with: 0) },
            Specimen("replaceError") { $0.safe },
            Specimen("setFailureType") { $0.safe.setFailureType(to: Boom.self) },
            Specimen("assertNoFailure") { $0.safe.assertNoFailure() },
            Specimen("catch") { parts in parts.a.catch { _ in parts.b } },
            Specimen("tryCatch") { parts in parts.a.tryCatch { _ in parts.b } },
            Specimen("retry") { $0.a.retry(2) },
            Specimen("handleEvents") { $0.a.handleEvents() },
            Specimen("print") { $0.a.print(to: "") },
            Specimen("breakpoint") { $0.a.breakpoint() },
            Specimen("share") { $0.a.share() },
            Specimen("multicast") { $0.a.multicast { CurrentValueSubject(0) }.autoconnect() },
            Specimen("makeConnectable") { $0.safe.makeConnectable().autoconnect() },
            Specimen("buffer oldest") {
                $0.a.buffer(size: 2, prefetch: .byRequest, whenFull: .dropOldest)
            },
            Specimen("buffer newest") {
                $0.a.buffer(size: 2, prefetch: .keepFull, whenFull: .dropNewest)
            },
            Specimen("buffer error") {
                $0.a.buffer(size: 2, prefetch: .byRequest, whenFull: .customError(Boom.init))
            },
        ]
    }

    private static var reducers: [Specimen] {
        [
            Specimen("reduce") { $0.a.reduce(0) { $1 } },
            Specimen("tryReduce") { $0.a.tryReduce(false) { try risky($1) } },
            Specimen("allSatisfy") { $0.a.allSatisfy(isSmall) },
            Specimen("tryAllSatisfy") { $0.a.tryAllSatisfy(risky) },
            Specimen("contains") { $0.a.contains(3) },
            Specimen("contains where") { $0.a.contains(where: isSmall) },
            Specimen("tryContains") { $0.a.tryContains(where: risky) },
            Specimen("first") { $0.a.first() },
            Specimen("first where") { $0.a.first(where: isSmall) },
            Specimen("tryFirst") { $0.a.tryFirst(where: risky) },
            Specimen("last") { $0.a.last() },
            Specimen("last where") { $0.a.last(where: isSmall) },
            Specimen("tryLast") { $0.a.tryLast(where: risky) },
            Specimen("count") { $0.a.count() },
            Specimen("min") { $0.a.min() },
            Specimen("tryMax") { $0.a.tryMax { try risky($1) } },
            Specimen("ignoreOutput") { $0.a.ignoreOutput() },
            Specimen("collect") { $0.a.collect() },
            Specimen("collect by count") { $0.a.collect(2) },
        ]
    }

    private static var slices: [Specimen] {
        [
            Specimen("dropFirst") { $0.a.dropFirst(2) },
            Specimen("drop while") { $0.a.drop(while: isSmall) },
            Specimen("tryDrop") { $0.a.tryDrop(while: risky) },
            Specimen("drop until") { $0.a.drop(untilOutputFrom: $0.b) },
            Specimen("prefix") { $0.a.prefix(3) },
            Specimen("output") { $0.a.output(in: 1...3) },
            Specimen("prefix while") { $0.a.prefix(while: isSmall) },
            Specimen("tryPrefix") { $0.a.tryPrefix(while: risky) },
            Specimen("prefix until") { $0.a.prefix(untilOutputFrom: $0.b) },
            Specimen("prepend") { $0.a.prepend(1, 2) },
            Specimen("append") { $0.a.append($0.b) },
        ]
    }

    private static var combiners: [Specimen] {
        [
            Specimen("merge") { $0.a.merge(with: $0.b) },
            Specimen("merge3") { $0.a.merge(with: $0.b, $0.a) },
            Specimen("zip") { $0.a.zip($0.b) },
            Specimen("zip3") { $0.a.zip($0.b, $0.a) },
            Specimen("combineLatest") { $0.a.combineLatest($0.b) },
            Specimen("combineLatest3") { $0.a.combineLatest($0.b, $0.a) },
            Specimen("flatMap") { parts in parts.a.flatMap { _ in parts.b } },
            Specimen("flatMap limited") { parts in
                parts.a.flatMap(maxPublishers: .max(2)) { _ in parts.b.prefix(2) }
            },
            Specimen("switchToLatest") { parts in parts.a.map { _ in parts.b }.switchToLatest() },
        ]
    }

    static var timed: [Specimen] {
        [
            Specimen("debounce") { $0.a.debounce(for: 1, scheduler: $0.clock) },
            Specimen("throttle latest") {
                $0.a.throttle(for: 2, scheduler: $0.clock, latest: true)
            },
            Specimen("throttle first") {
                $0.a.throttle(for: 2, scheduler: $0.clock, latest: false)
            },
            Specimen("delay") { $0.a.delay(for: 1, scheduler: $0.clock) },
            Specimen("timeout") { $0.a.timeout(3, scheduler: $0.clock) },
            Specimen("measureInterval") { $0.a.measureInterval(using: $0.clock) },
            Specimen("receive on") { $0.a.receive(on: $0.clock) },
            Specimen("receive at once") { $0.a.receive(on: ImmediateScheduler.shared) },
            Specimen("subscribe on") { $0.a.subscribe(on: $0.clock) },
            Specimen("collect by time") { $0.a.collect(.byTime($0.clock, 2)) },
            Specimen("collect by time or count") { $0.a.collect(.byTimeOrCount($0.clock, 2, 2)) },
        ]
    }
}
