import OtolithStreams
import XCTest

final class CombiningRuleTests: StreamTestCase {
    private let (a, b) = (Source(), Source())

    func testRule25FlatMapLimitsItsChildrenAndAsksThemForOneValue() {
        let (outer, children) = (Probe(), [Probe(), Probe()])
        let seen = outer.flatMap(maxPublishers: .max(2)) { children[$0] }.record(.max(1))
        outer.send(0)
        outer.send(1)
        XCTAssertEqual([children[0].send(7), children[1].send(8)], [.max(1), .max(0)])
        children[0].finish()
        seen.request(1)
        XCTAssertEqual(outer.requests, [.max(2), .max(1)])
        XCTAssertEqual(children[1].requests, [.max(1), .max(1)])
        XCTAssertEqual(seen.history, "7 8")
    }

    func testRule26FlatMapFinishesLastAndFailsFirst() {
        let seen = numbers(1, 2).flatMap { numbers($0) }.record(.max(1))
        XCTAssertEqual(seen.history, "1")
        seen.request(1)
        XCTAssertEqual(seen.history, "1 2 |")

        let children = [Probe(), Probe()]
        let failed = numbers(0, 1).flatMap { children[$0] }.record(.none)
        children[0].send(5)
        children[1].fail()
        failed.request(1)
        XCTAssertEqual(failed.history, "!")
        XCTAssertEqual(children[0].cancels, 1)
    }

    func testRule27SwitchToLatestCarriesDemandOver() {
        let children = [Probe(), Probe()]
        let seen = a.map { children[$0] }.switchToLatest().record(.max(3))
        a.send(0)
        children[0].send(7)
        a.send(1)
        children[0].send(8)
        children[0].fail()
        a.send(completion: .finished)
        XCTAssertEqual(children[0].cancels, 1)
        XCTAssertEqual(children[1].requests, [.max(2)])
        XCTAssertEqual(seen.history, "7")
        children[1].finish()
        XCTAssertEqual(seen.history, "7 |")
    }

    func testDemandReturnedDuringASwitchGoesToTheNewChild() {
        let children = [Probe(), Probe()]
        let seen = a.map { children[$0] }.switchToLatest().record(.max(1))
        seen.onValue = { [a] _ in
            a.send(1)
            return .max(4)
        }
        a.send(0)
        children[0].send(7)
        XCTAssertEqual(children[1].requests, [.max(4)])
    }

    func testRule28ZipFinishesWhenAFinishedSideIsSpent() {
        let probe = Probe()
        let seen = numbers(1, 2).zip(probe).record()
        probe.send(7)
        XCTAssertEqual(seen.history, "(1,7)")
        probe.send(8)
        XCTAssertEqual(seen.history, "(1,7) (2,8) |")
        XCTAssertEqual(probe.cancels, 1)
    }

    func testRule29CombineLatestWaitsForEverySide() {
        let seen = a.combineLatest(b).record()
        a.send(all: 1, 2)
        b.send(7)
        a.send(completion: .finished)
        b.send(8)
        b.send(completion: .finished)
        XCTAssertEqual(seen.history, "(2,7) (2,8) |")
    }

    func testCombineLatestDoesNotStallOnValuesReplacedBeforeTheFirstOutput() {
        let seen = a.combineLatest(b).record(.max(2))
        a.send(all: 1, 2)
        b.send(7)
        a.send(3)
        XCTAssertEqual(seen.history, "(2,7) (3,7)")
    }

    func testCombineLatestKeepsOnlyTheNewestCombinationWithoutDemand() {
        let seen = a.combineLatest(b).record(.max(3))
        a.send(1)
        b.send(all: 7, 8, 9)
        a.send(all: 2, 3)
        seen.request(5)
        XCTAssertEqual(seen.history, "(1,7) (1,8) (1,9) (3,9)")
    }

    func testRule30MergeFinishesWithAllAndFailsWithAny() {
        let seen = numbers(1, 2).merge(with: numbers(3), a).record(.max(2))
        XCTAssertEqual(seen.history, "1 2")
        seen.request(5)
        a.send(completion: .finished)
        XCTAssertEqual(seen.history, "1 2 3 |")
        XCTAssertEqual(b.merge(with: numbers(fails: true)).record().history, "!")
        expect(Publishers.MergeMany<Source>([]), "|")
    }

    func testRule31RemoveDuplicatesComparesWithThePreviousInput() {
        expect(numbers(0, 1, 2, 3, 9).removeDuplicates { abs($0 - $1) < 2 }, "0 9 |")
    }

    func testRule32FutureRunsOnceShareDoesNotReplayAndRetryCounts() {
        var runs = 0
        let future = Future<Int, Boom> { promise in
            runs += 1
            promise(.success(1))
            promise(.success(2))
        }
        XCTAssertEqual(runs, 1)
        XCTAssertEqual(future.record(.none).history, "")
        expect(future, "1 |")
        XCTAssertEqual(runs, 1)

        let shared = numbers(1, 2).share()
        XCTAssertEqual([shared.record().history, shared.record().history], ["1 2 |", "|"])
        expect(numbers(1, fails: true).retry(2), "1 1 1 !")
        XCTAssertEqual(numbers(1, fails: true).retry(5).record(.max(2)).history, "1 1")
    }

    func testAutoconnectDisconnectsWithItsLastSubscriberAndCanReconnect() {
        let probe = Probe()
        let shared = probe.share()
        let (first, second) = (shared.record(), shared.record())
        first.cancel()
        first.cancel()
        probe.send(1)
        XCTAssertEqual(probe.cancels, 0)
        second.cancel()
        XCTAssertEqual(probe.cancels, 1)
        let third = shared.record()
        probe.send(2)
        XCTAssertEqual([first.history, second.history, third.history], ["", "1", "2"])
    }

    func testASubjectLetsGoOfUpstreamsThatHaveEnded() {
        final class Witness: Subject {
            typealias Output = Int
            typealias Failure = Boom

            let base = Source()
            weak var latest: AnyObject?

            func send(_ value: Int) { base.send(value) }
            func send(completion: Subscribers.Completion<Boom>) {}

            func send(subscription: any Subscription) {
                latest = subscription as AnyObject
                base.send(subscription: subscription)
            }

            func receive<S: Subscriber>(subscriber: S) where S.Input == Int, S.Failure == Boom {
                base.subscribe(subscriber)
            }
        }
        let subject = Witness()
        a.subscribe(subject).cancel()
        weak var ended: AnyObject?
        ended = subject.latest
        let tokens = [a.subscribe(subject), b.subscribe(subject)]
        XCTAssertNil(ended)
        let seen = subject.record()
        a.send(1)
        b.send(2)
        withExtendedLifetime(tokens) { XCTAssertEqual(seen.history, "1 2") }
    }

    func testAConnectablePublisherWaitsForConnect() {
        let connectable = [1, 2].publisher.makeConnectable()
        let (first, second) = (connectable.record(), connectable.record())
        XCTAssertEqual(first.history, "")
        connectable.connect().cancel()
        XCTAssertEqual([first.history, second.history], ["1 2 |", "1 2 |"])
    }

    func testABufferThatKeepsFullHoldsAtLeastOneValue() {
        expect(numbers(1, 2).buffer(size: 0, prefetch: .keepFull, whenFull: .dropNewest), "1 2 |")
    }

    func testBufferStrategies() {
        let strategies: [Publishers.BufferingStrategy<Boom>] = [
            .dropOldest, .dropNewest, .customError(Boom.init),
        ]
        let histories = strategies.map {
            let seen = numbers(1, 2, 3).buffer(size: 2, prefetch: .byRequest, whenFull: $0).record(
                .none)
            seen.request(5)
            return seen.history
        }
        XCTAssertEqual(histories, ["2 3 |", "1 2 |", "1 2 !"])
        expect(
            numbers(1, 2, 3).buffer(size: 2, prefetch: .keepFull, whenFull: .dropNewest), "1 2 3 |")
    }
}
