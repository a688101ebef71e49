import OtolithStreams
import XCTest

final class TimeRuleTests: StreamTestCase {
    private let source = Source()

    /// Sends each value, and then lets `gap` pass.
    private func play(_ values: Int..., gap: NanosecondStride) {
        for value in values {
            source.send(value)
            clock.advance(by: gap)
        }
    }

    func testRule20DebounceLosesItsPendingValueOnCompletion() {
        let seen = numbers(1).debounce(for: 1, scheduler: clock).record()
        XCTAssertEqual(seen.history, "")
        clock.advance(by: 5)
        XCTAssertEqual(seen.history, "|")
    }

    func testRule21DebounceRestartsAndDoesNotDeduplicate() {
        let debounced = source.removeDuplicates().debounce(for: 1, scheduler: clock)
        let (seen, starved) = (debounced.record(), debounced.record(.none))
        play(1, 2, 3, 4, gap: 0.5)
        XCTAssertEqual(seen.history, "")
        clock.advance(by: 0.5)
        play(5, 4, gap: 0.5)
        clock.advance(by: 5)
        starved.request(1)
        XCTAssertEqual(seen.history, "4 4")
        XCTAssertEqual(starved.history, "")
    }

    func testRule22ThrottleSchedulesItsFirstValueForNow() {
        let latest = source.throttle(for: 2, scheduler: clock, latest: true).record()
        let first = source.throttle(for: 2, scheduler: clock, latest: false).record()
        let starved = source.throttle(for: 2, scheduler: clock, latest: true).record(.none)
        source.send(1)
        play(2, 3, 4, gap: 0.5)
        source.send(completion: .finished)
        clock.advance(by: 0.4)
        XCTAssertEqual(latest.history, "2")
        clock.advance(by: 0.1)
        XCTAssertEqual([latest.history, first.history, starved.history], ["2 4 |", "1 3 |", "|"])
    }

    func testRule23TimeoutRestartsAtTheFirstRequestAndAtEachValue() {
        let probe = Probe()
        let seen = probe.timeout(2, scheduler: clock).record(.none)
        let failing = source.timeout(2, scheduler: clock, customError: Boom.init).record(.none)
        clock.advance(by: 1.5)
        seen.request(1)
        clock.advance(by: 1.5)
        probe.send(1)
        XCTAssertEqual(seen.history, "")
        clock.advance(by: 1.5)
        seen.request(1)
        XCTAssertEqual(seen.history, "1")
        clock.advance(by: 0.5)
        XCTAssertEqual([seen.history, failing.history], ["1 |", "!"])
        XCTAssertEqual(probe.cancels, 1)
    }

    func testRule24ReceiveOnHopsAndForwardsDemandLater() {
        let probe = Probe()
        let seen = probe.receive(on: clock).record(.max(1))
        seen.onValue = { _ in .max(2) }
        XCTAssertEqual(probe.send(1), Demand.none)
        XCTAssertEqual(seen.history, "")
        clock.advance(by: 0)
        XCTAssertEqual(probe.requests, [.max(1), .max(2)])
        let delayed = numbers(1, 2, fails: true).delay(for: 1, scheduler: clock).record()
        clock.advance(by: 0.9)
        XCTAssertEqual(delayed.history, "")
        clock.advance(by: 0.1)
        XCTAssertEqual(delayed.history, "1 2 !")
    }

    func testSubscribeOnSubscribesRequestsAndCancelsOnTheScheduler() {
        let probe = Probe()
        let seen = probe.subscribe(on: clock).record()
        XCTAssertNil(probe.subscriber)
        clock.advance(by: 0)
        seen.cancel()
        probe.send(1)
        XCTAssertEqual(probe.cancels, 0)
        clock.advance(by: 0)
        XCTAssertEqual(probe.requests, [.unlimited])
        XCTAssertEqual(probe.cancels, 1)
        XCTAssertEqual(seen.history, "")
    }

    func testCancellingFreesAClockOnWhichAnActionIsPending() {
        for specimen in Specimen.timed where specimen.name != "subscribe on" {
            weak var released: VirtualTimeScheduler?
            do {
                let (clock, input) = (VirtualTimeScheduler(), AnyPublisher(source))
                released = clock
                let token = specimen.build(Parts(a: input, b: input, clock: clock))
                    .sink(receiveCompletion: { _ in }, receiveValue: {})
                source.send(1)
                token.cancel()
            }
            XCTAssertNil(released, specimen.name)
        }
    }

    func testMeasureIntervalAndCollectByTime() {
        let gaps = source.measureInterval(using: clock).map { $0.nanoseconds / 1_000_000 }.record()
        let timed = source.collect(.byTime(clock, 2)).record()
        let capped = source.collect(.byTimeOrCount(clock, 2, 2)).record()
        play(1, 2, 3, 4, gap: 0.75)
        source.send(completion: .finished)
        XCTAssertEqual(gaps.history, "0 750 750 750 |")
        XCTAssertEqual(timed.history, "[1,2,3] [4] |")
        XCTAssertEqual(capped.history, "[1,2] [3] [4] |")
    }
}
