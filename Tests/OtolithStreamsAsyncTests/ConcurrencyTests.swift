import OtolithStreamsAsync
import Synchronization
import XCTest

private struct Boom: Error {}

@MainActor private final class SearchModel: ObservableObject {
    @Published var query = ""
    @Published private(set) var shout = ""

    init() {
        $query.debounce(for: .milliseconds(5), scheduler: DispatchQueue.main).removeDuplicates().map
        { $0.uppercased() }.assign(to: &$shout)
    }
}

final class ConcurrencyTests: XCTestCase {
    func testForAwaitRequestsOneAtATimeAndCancelsOnLeaving() async {
        var log: [String] = []
        let numbers = (1...).publisher.handleEvents(
            receiveCancel: { log.append("cancel") }, receiveRequest: { log.append("\($0)") })
        for await number in numbers.values {
            log.append("\(number)")
            if number == 2 { break }
        }
        XCTAssertEqual(log, ["max(1)", "1", "max(1)", "2", "cancel"])
    }

    func testAFailureIsThrownOnceAfterTheValues() async throws {
        var values = Record(output: [1], completion: .failure(Boom())).values.makeAsyncIterator()
        let first = try await values.next()
        XCTAssertEqual(first, 1)
        do {
            _ = try await values.next()
            XCTFail("nothing was thrown")
        } catch is Boom {}
        let last = try await values.next()
        XCTAssertNil(last)
    }

    func testCancellingTheTaskEndsTheLoop() async {
        let subject = PassthroughSubject<Int, Never>()
        let (requested, cancelled) = (
            expectation(description: "request"), expectation(description: "cancel")
        )
        let task = Task {
            await subject.handleEvents(
                receiveCancel: { cancelled.fulfill() }, receiveRequest: { _ in requested.fulfill() }
            ).values.reduce(0, +)
        }
        await arrival(of: requested)
        task.cancel()
        let sum = await task.value
        XCTAssertEqual(sum, 0)
        await arrival(of: cancelled)
    }

    func testAFuturesValueCanBeAwaited() async {
        let value = await Future<Int, Never> { promise in
            DispatchQueue.global().schedule { promise(.success(7)) }
        }.value
        XCTAssertEqual(value, 7)
        let failed = try? await Future<Int, Boom> { $0(.failure(Boom())) }.value
        XCTAssertNil(failed)
    }

    func testAnAsyncSequenceIsReadOnlyOnDemand() async {
        let reads = Mutex(0)
        let stream = AsyncStream {
            reads.withLock {
                $0 += 1
                return $0
            }
        }
        var seen: [Int] = []
        for await value in stream.publisher.values {
            seen.append(value)
            if value == 3 { break }
        }
        XCTAssertEqual(seen, [1, 2, 3])
        XCTAssertEqual(reads.withLock { $0 }, 3)
    }

    func testAnAsyncSequencesErrorAndCancellationCarryOver() async {
        let failing = AsyncThrowingStream<Int, any Error> {
            $0.yield(1)
            $0.finish(throwing: Boom())
        }
        let seen = await failing.publisher.replaceError(with: -1).collect().values.first { _ in true
        }
        XCTAssertEqual(seen, [1, -1])

        let ended = expectation(description: "ended")
        let (stream, feed) = AsyncStream<Int>.makeStream()
        feed.onTermination = { _ in ended.fulfill() }
        let arrived = expectation(description: "arrived")
        let token = stream.publisher.sink { _ in arrived.fulfill() }
        feed.yield(1)
        await arrival(of: arrived)
        token.cancel()
        await arrival(of: ended)
        withExtendedLifetime(stream) {}
    }

    @MainActor func testAMainActorViewModelWorksAsOnCombine() async {
        let model = SearchModel()
        model.query = "o"
        model.query = "oto"
        for await shout in model.$shout.didSet.values where !shout.isEmpty { break }
        XCTAssertEqual(model.shout, "OTO")
    }
}
