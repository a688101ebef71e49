import Foundation
import OtolithStreams
import XCTest

/// Corners of Combine's behaviour that a ported program would notice.
final class PortingTests: StreamTestCase {
    func testAFullBufferGivesItsValuesBeforeItsFailure() {
        let probe = Probe()
        let recorder = probe.buffer(
            size: 2, prefetch: .byRequest, whenFull: .customError(Boom.init)
        )
        .record(.none)
        for value in 1...4 { probe.send(value) }
        XCTAssertEqual([recorder.history, "\(probe.cancels)"], ["", "1"])
        recorder.request(5)
        XCTAssertEqual(recorder.history, "1 2 !")
    }

    func testAnEmptyAnswerWaitsForDemand() {
        let empty = numbers()
        let buffered = empty.buffer(size: 1, prefetch: .keepFull, whenFull: .dropNewest)
        let recorders = [
            empty.first().record(.none), empty.last().record(.none), empty.min().record(.none),
            empty.max().record(.none), buffered.record(.none),
        ]
        XCTAssertEqual(Set(recorders.map(\.history)), [""])
        for recorder in recorders { recorder.request(1) }
        XCTAssertEqual(Set(recorders.map(\.history)), ["|"])
        XCTAssertEqual(empty.ignoreOutput().record(.none).history, "|")
    }

    func testChildrenAreCancelledBeforeTheOuterPublisher() {
        var order: [String] = []
        let (source, silent) = (Source(), Source())
        let outer = source.handleEvents(receiveCancel: { order.append("outer") })
        let child = silent.handleEvents(receiveCancel: { order.append("child") })
        let recorders = [
            outer.flatMap { _ in child }.record(),
            outer.map { _ in child }.switchToLatest().record(),
        ]
        source.send(1)
        for recorder in recorders { recorder.cancel() }
        XCTAssertEqual(order, ["child", "outer", "child", "outer"])
    }

    func testDropUntilAnEmptyPublisherStillSubscribesUpstream() {
        let probe = Probe()
        let recorder = probe.drop(untilOutputFrom: Empty<Int, Boom>()).record()
        XCTAssertEqual(recorder.history, "|")
        XCTAssertEqual([probe.subscriber == nil ? 0 : 1, probe.cancels], [1, 1])
    }

    func testANegativeRetryGoesOnForEver() {
        var attempts = 0
        let flaky = Deferred {
            attempts += 1
            return numbers(fails: attempts < 500)
        }
        XCTAssertEqual(flaky.retry(-1).record().history, "|")
        XCTAssertEqual(attempts, 500)
    }

    func testAnExactStrideCountsSeconds() {
        XCTAssertEqual(NanosecondStride(exactly: 2), .seconds(2))
    }

    func testARecordingEncodesIntoAnEncoder() throws {
        struct Wrapper: Encodable {
            let recording = Record<Int, Boom>.Recording(output: [1, 2])

            func encode(to encoder: any Encoder) throws { try recording.encode(into: encoder) }
        }
        let data = try JSONEncoder().encode(Wrapper())
        let decoded = try JSONDecoder().decode(Record<Int, Boom>.Recording.self, from: data)
        XCTAssertEqual(decoded.output, [1, 2])
    }

    func testKnownValuesInFlatMapRespectDemand() {
        let source = PassthroughSubject<Int, Never>()
        let (eager, slow) = (
            source.flatMap(Just.init).record(), source.flatMap(Just.init).record(.max(1))
        )
        source.send(all: 1, 2, 3)
        source.send(completion: .finished)
        XCTAssertEqual([eager.history, slow.history], ["1 2 3 |", "1"])
        slow.request(2)
        XCTAssertEqual(slow.history, "1 2 3 |")
    }

    /// A subscriber that keeps its subscription, as most do.
    private final class Keeper: Subscriber {
        var subscription: (any Subscription)?

        func receive(subscription: any Subscription) {
            self.subscription = subscription
            subscription.request(.unlimited)
        }

        func receive(_ input: Int) -> Demand { .none }

        func receive(completion: Subscribers.Completion<Boom>) {}
    }

    func testAnOperatorLetsGoOfItsSubscriberAtTheEnd() {
        let operators: [(Source) -> any Publisher<Int, Boom>] = [
            { $0.filter { $0 > 0 } }, { $0.compactMap { $0 } }, { $0.removeDuplicates() },
            { $0.dropFirst() }, { $0.prefix(5) }, { $0.map { $0 } }, { $0.scan(0, +) },
            { $0.handleEvents() }, { $0.share() }, { $0.print("", to: Silence()) },
            { $0.replaceEmpty(with: 0) }, { $0.last() }, { $0.retry(1) },
            { $0.drop { _ in false } },
        ]
        for (index, make) in operators.enumerated() {
            for cancels in [true, false] {
                let source = Source()
                var keeper: Keeper? = Keeper()
                weak let watched = keeper
                keeper.map(make(source).eraseToAnyPublisher().subscribe)
                if cancels {
                    keeper?.subscription?.cancel()
                } else {
                    source.send(completion: .finished)
                }
                keeper = nil
                XCTAssertNil(watched, "operator \(index), cancels: \(cancels)")
            }
        }
    }

    private struct Silence: TextOutputStream {
        func write(_ string: String) {}
    }
}
