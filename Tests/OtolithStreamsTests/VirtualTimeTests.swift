import OtolithStreams
import XCTest

final class VirtualTimeTests: StreamTestCase {
    func testActionsRunByDeadlineThenInsertionAtTheirOwnTime() {
        var random = SeededRandom(state: 1)
        var (planned, ran): ([[Int]], [[Int]]) = ([], [])
        var timers: [any Cancellable] = []
        for index in 0..<300 {
            let deadline = random.below(40)
            timers.append(
                clock.schedule(after: .init(nanoseconds: Int64(deadline)), interval: 0) { [clock] in
                    ran.append([Int(clock.now.nanoseconds), index])
                })
            if index % 3 != 0 { planned.append([deadline, index]) }
        }
        for index in stride(from: 0, to: 300, by: 3) { timers[index].cancel() }
        withExtendedLifetime(timers) { clock.advance(by: 1) }
        XCTAssertEqual(ran, planned.sorted { $0.lexicographicallyPrecedes($1) })
    }

    func testTimeNeverRunsBackwards() {
        var seen: Int64?
        clock.advance(by: .nanoseconds(5))
        clock.advance(to: .init(nanoseconds: 2))
        clock.schedule(after: .init(nanoseconds: 1)) { [clock] in seen = clock.now.nanoseconds }
        clock.advance(by: 0)
        XCTAssertEqual(seen, 5)
    }

    func testSpansSaturate() {
        typealias Span = NanosecondStride
        let spans: [Span] = [
            .seconds(Int.max), .seconds(Double.infinity), .seconds(Int.max) + 1,
            .seconds(Int.max) * 2,
        ]
        XCTAssertEqual(Set(spans), [Span(nanoseconds: .max)])
        XCTAssertEqual(Span.seconds(-1e300) - 1, Span(nanoseconds: .min))
        XCTAssertEqual(Span.seconds(Double.nan), .zero)
        XCTAssertEqual(Span.milliseconds(100) * 2.5, .milliseconds(250))
    }

    func testAPollSkipsTurnsWithoutDemandAndStopsOnFailure() {
        var reads = 0
        let seen = Publishers.Poll(every: 1, scheduler: clock) {
            reads += 1
            return try boom(if: reads == 3, else: reads)
        }.record(.max(1))
        clock.advance(by: 5)
        XCTAssertEqual(reads, 1)
        seen.request(9)
        clock.advance(by: 5)
        XCTAssertEqual(seen.history, "1 2 !")
        XCTAssertEqual(reads, 3)
    }

    func testASlowReadIsNeverOverlapped() {
        var log = ""
        let seen = Publishers.Poll(every: 1, scheduler: clock) { [clock] in
            log += "("
            clock.advance(by: 2.5)
            log += ")"
        }.record()
        clock.advance(by: 1)
        clock.advance(by: 1)
        seen.cancel()
        clock.advance(by: 9)
        XCTAssertEqual(log, "()()")
    }

    func testCancellingAPollReleasesItsReadAndItsClock() {
        weak var canary: Canary?
        weak var clock: VirtualTimeScheduler?
        let seen: Recorder<Int, any Error>
        do {
            let (captured, own) = (Canary(), VirtualTimeScheduler())
            (canary, clock) = (captured, own)
            seen = Publishers.Poll(every: 1, scheduler: own) {
                withExtendedLifetime((captured, own)) { 7 }
            }.record()
        }
        clock?.advance(by: 1)
        seen.cancel()
        XCTAssertEqual(seen.history, "7")
        XCTAssertNil(canary)
        XCTAssertNil(clock)
    }

    func testAPollFinishesWithItsOwner() {
        var owner: Canary? = Canary()
        let seen = owner.map {
            Publishers.Poll(every: 1, scheduler: clock, owner: $0) { _ in 7 }.record()
        }
        clock.advance(by: 1)
        owner = nil
        clock.advance(by: 5)
        XCTAssertEqual(seen?.history, "7 |")
    }

    func testHandlersCoexistAreRemovedSinglyAndEndWithTheirOwner() {
        var log: [String] = []
        var timer: RepeatingTimer? = RepeatingTimer(every: 1, scheduler: clock)
        let first = timer?.on.tick { log.append("a") }
        timer?.on.tick { log.append("b\($0.nanoseconds / 1_000_000_000)") }
        clock.advance(by: 1)
        first?.cancel()
        clock.advance(by: 1)
        timer = nil
        clock.advance(by: 5)
        first?.cancel()
        XCTAssertEqual(log, ["a", "b1", "b2"])
    }
}
