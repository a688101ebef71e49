import OtolithStreams
import XCTest

/// The numbers are those of the rules in docs/streams.md.
final class DemandRuleTests: StreamTestCase {
    func testRule01DemandAddsUp() {
        let source = Source()
        let seen = source.record(.max(1))
        seen.request(1)
        seen.onValue = { $0 == 1 ? .max(1) : .none }
        source.send(all: 1, 2, 3, 4)
        XCTAssertEqual(seen.history, "1 2 3")
    }

    func testRule02UnlimitedAbsorbsAndNothingTraps() {
        XCTAssertEqual(Demand.max(.max).max, .max)
        XCTAssertEqual(Demand.max(.max) + 1, .unlimited)
        XCTAssertEqual(Demand.max(.max) * 3, .unlimited)
        XCTAssertEqual(Demand.unlimited + .unlimited, .unlimited)
        XCTAssertEqual(Demand.unlimited - .unlimited, .unlimited)
        XCTAssertEqual(Demand.max(5) - .unlimited, Demand.none)
        XCTAssertEqual(Demand.max(5) - 6, Demand.none)
        XCTAssertEqual(Demand.max(5) + Int.min, Demand.none)
        XCTAssertEqual(Demand.max(-1), Demand.none)
        XCTAssertTrue(Demand.unlimited > Int.max)
        XCTAssertTrue(-1 < Demand.none)
        XCTAssertEqual("\(Demand.max(2)) \(Demand.unlimited)", "max(2) unlimited")
    }

    func testRule03ARequestForNothingIsNotForwarded() {
        let probe = Probe()
        probe.filter { _ in true }.record(.none).request(0)
        probe.zip(probe).record(.none).request(0)
        XCTAssertEqual(probe.requests, [])
        XCTAssertEqual(Just(1).record(.none).history, "")
    }

    func testRule04ASwallowedValueIsPaidBack() {
        let probe = Probe()
        _ = probe.filter { $0 > 0 }.compactMap { $0 == 1 ? nil : $0 }.removeDuplicates().record()
        XCTAssertEqual([0, 1, 2, 2].map(probe.send), [.max(1), .max(1), .max(0), .max(1)])
    }

    func testRule05DemandIsSpentBeforeTheCall() {
        let source = Source()
        let seen = source.record(.max(1))
        seen.onValue = { [unowned seen] value in
            guard value == 1 else { return .none }
            source.send(9)
            seen.request(1)
            return .max(1)
        }
        source.send(all: 1, 2, 3, 4)
        XCTAssertEqual(seen.history, "1 2 3")
    }

    func testRule06ReducersAskForEverythingAndHoldTheAnswer() {
        let probe = Probe()
        let seen = probe.reduce(0, +).record(.none)
        probe.send(2)
        probe.finish()
        XCTAssertEqual(probe.requests, [.unlimited])
        XCTAssertEqual(seen.history, "")
        seen.request(1)
        XCTAssertEqual(seen.history, "2 |")
        XCTAssertEqual(numbers(1, fails: true).count().record(.none).history, "!")
    }

    func testRule07OneSubscriptionOneCompletionAndStateForEachSubscriber() {
        let (probe, second) = (Probe(), Probe())
        let seen = probe.filter { _ in true }.record()
        probe.subscriber?.receive(subscription: second)
        probe.finish()
        probe.fail()
        probe.send(1)
        XCTAssertEqual(second.cancels, 1)
        XCTAssertEqual(seen.history, "|")
        expect(numbers(1, 2).scan(0, +), "1 3 |")
    }

    func testRule08RequestsAndRetriesDoNotRecurse() {
        let seen = (1...30_000).publisher.record(.none)
        seen.onValue = { [unowned seen] _ in
            seen.request(1)
            return .none
        }
        seen.request(1)
        XCTAssertEqual(seen.events.count, 30_001)
        XCTAssertEqual(numbers(fails: true).retry(20_000).record().history, "!")
        XCTAssertEqual(numbers(1, 2).record(.max(2)).history, "1 2 |")
    }

    func testRule09ASendDuringDeliveryIsNested() {
        let source = Source()
        let (first, second) = (source.merge(with: Source()).record(), source.record())
        first.onValue = { [unowned first] value in
            guard value == 1 else { return .none }
            source.send(2)
            XCTAssertEqual(first.history, "1 2")
            return .none
        }
        source.send(1)
        XCTAssertEqual(second.history, "2 1")
    }

    func testRule10CancelWinsOverAQueuedCompletion() {
        let hopped = numbers(1).receive(on: clock).record()
        let delayed = numbers(1).delay(for: 1, scheduler: clock).record()
        hopped.cancel()
        delayed.cancel()
        clock.advance(by: 2)
        XCTAssertEqual(hopped.history + delayed.history, "")
    }

    func testRule11EndingReleasesClosuresOutsideLocks() {
        let source = Source()
        var released = 0
        var sink: Subscribers.Sink<Int, Boom>?
        do {
            let canary = Canary()
            canary.onDeinit = {
                sink?.cancel()
                released += 1
            }
            sink = .init(receiveCompletion: { _ in }, receiveValue: { _ in _ = canary })
        }
        sink.map { source.subscribe($0) }
        source.send(completion: .finished)
        XCTAssertEqual(released, 1)

        let probe = Probe()
        _ = probe.sink(receiveCompletion: { _ in }, receiveValue: { _ in })
        XCTAssertEqual(probe.cancels, 1)
    }

    func testRule12AnEarlyEndCancelsUpstreamFirst() {
        let probe = Probe()
        var cancelsAtCompletion: [Int] = []
        let token = probe.prefix { $0 < 2 }.sink { _ in
            cancelsAtCompletion.append(probe.cancels)
        } receiveValue: {
            XCTAssertEqual($0, 1)
        }
        for value in [1, 2, 0] { probe.send(value) }
        XCTAssertEqual(cancelsAtCompletion, [1])
        token.cancel()
    }
}
