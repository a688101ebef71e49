import OtolithStreams
import XCTest

/// What each operator computes.
final class OperatorTests: StreamTestCase {
    private let some = numbers(3, 1, 1, 4, 2)
    private let none = numbers()
    private let broken = numbers(1, fails: true)

    /// True below 3, and throws at 4.
    private let small: (Int) throws -> Bool = { try boom(if: $0 == 4, else: $0 < 3) }

    func testTransforms() {
        expect(some.map(-).map { $0 * 2 }, "-6 -2 -2 -8 -4 |")
        expect(some.map(\.magnitude, \.nonzeroBitCount).first(), "(3,2) |")
        expect(some.tryMap(small), "false true true !")
        expect(some.filter { $0 > 1 }.filter { $0 < 4 }, "3 2 |")
        expect(some.tryFilter(small), "1 1 !")
        expect(some.compactMap { UInt(exactly: $0 - 2) }, "1 2 0 |")
        expect(some.tryCompactMap { try self.small($0) ? nil : $0 }, "3 !")
        expect(some.removeDuplicates(), "3 1 4 2 |")
        expect(some.tryRemoveDuplicates { try self.small($1) }, "3 !")
        expect(some.tryScan(0) { try boom(if: $1 == 4, else: $0 + $1) }, "3 4 5 !")
    }

    func testReducers() {
        expect(some.reduce(0, +), "11 |")
        expect(some.tryReduce(false) { try self.small($1) }, "!")
        expect(some.count(), "5 |")
        expect(some.min(), "1 |")
        expect(some.max(), "4 |")
        expect(none.max(), "|")
        expect(some.tryMin { $0 < $1 }, "1 |")
        expect(some.ignoreOutput(), "|")
        expect(some.collect(), "[3,1,1,4,2] |")
        expect(some.collect(2), "[3,1] [1,4] [2] |")
        expect(broken.collect(2), "!")
    }

    func testSearches() {
        expect(some.allSatisfy { $0 > 0 }, "true |")
        expect(some.allSatisfy { $0 > 1 }, "false |")
        expect(some.tryAllSatisfy(small), "false |")
        expect(some.contains(4), "true |")
        expect(some.contains { $0 > 4 }, "false |")
        expect(some.tryContains(where: small), "true |")
        expect(some.first { $0 > 3 }, "4 |")
        expect(some.tryFirst(where: small), "1 |")
        expect(some.last(), "2 |")
        expect(some.last { $0 > 2 }, "4 |")
        expect(some.tryLast(where: small), "!")
    }

    func testSlices() {
        expect(some.dropFirst(3), "4 2 |")
        expect(some.drop { $0 != 1 }, "1 1 4 2 |")
        expect(some.tryDrop(while: small), "3 1 1 4 2 |")
        expect(some.prefix(2), "3 1 |")
        expect(some.prefix(-1), "|")
        expect(some.output(at: 3), "4 |")
        expect(some.output(in: 3...), "4 2 |")
        expect(some.dropFirst().tryPrefix(while: small), "1 1 !")
        expect(none.prepend(1, 2).append(3).append(broken), "1 2 3 1 !")
    }

    func testPositionsThatNoValueCanHaveAreIgnored() {
        expect(some.output(at: -1), "|")
        expect(some.output(at: .max), "|")
        expect(some.output(in: ..<(-1)), "|")
        expect(some.output(in: -5...1), "3 1 |")
        expect(some.output(in: 3...Int.max), "4 2 |")
        expect(some.output(in: ...Int.max), "3 1 1 4 2 |")
        XCTAssertEqual(some.output(in: ..<2).range, 0..<2)
    }

    func testSlicingByAnotherPublisher() {
        let (source, trigger) = (Source(), Source())
        let before = source.prefix(untilOutputFrom: trigger).record()
        let after = source.drop(untilOutputFrom: trigger).record()
        source.send(1)
        trigger.send(0)
        trigger.send(completion: .finished)
        source.send(2)
        XCTAssertEqual([before.history, after.history], ["1 |", "2"])
        expect(source.drop(untilOutputFrom: none), "|")
    }

    func testRecovery() {
        expect(none.replaceEmpty(with: 9), "9 |")
        expect(broken.replaceEmpty(with: 9), "1 !")
        expect(broken.replaceError(with: 9), "1 9 |")
        expect(broken.catch { _ in numbers(7, 8) }, "1 7 8 |")
        expect(broken.tryCatch { _ in try boom(if: true, else: Just(0)) }, "1 !")
        expect(broken.mapError { _ in CancellationError() }, "1 !")
    }

    func testWideCombinations() {
        let one = numbers(1)
        expect(one.zip(one, some, numbers(7, 8)), "(1,1,3,7) |")
        expect(one.combineLatest(one, one, numbers(7, 8)) { $0 + $3 + $1 * $2 }, "9 10 |")
        expect(
            one.merge(with: one, one).merge(with: one, one, one, one, numbers(2)).reduce(0, +),
            "9 |")
    }

    func testShortcutsOnKnownValuesGiveCombinesTypes() {
        XCTAssertEqual(Just(2).map { $0 * 2 }, Just(4))
        XCTAssertEqual(Just(2).filter { $0 > 2 }.output, nil)
        XCTAssertEqual(Just(2).append(3).sequence, [2, 3])
        XCTAssertEqual(Int?.none.publisher.replaceEmpty(with: 1), Just(1))
        XCTAssertEqual(
            Result<Int, Boom>.failure(Boom()).publisher.replaceError(with: 1).result, .success(1))
        XCTAssertEqual([1, 1, 2].publisher.removeDuplicates().scan(0, +).sequence, [1, 3])
        XCTAssertEqual([1, 2].publisher.count(), Just(2))
        XCTAssertEqual([1, 2].publisher.output(at: 5).output, nil)
    }

    func testPrintWritesCombinesLines() {
        final class Page: TextOutputStream {
            var text = ""
            func write(_ string: String) { text += string }
        }
        let page = Page()
        let seen = Just(1).append(Empty(completeImmediately: false)).print("p", to: page).record(
            .none)
        seen.onValue = { _ in .max(2) }
        seen.request(1)
        seen.cancel()
        XCTAssertEqual(
            page.text,
            """
            p: receive subscription: (Concatenate)
            p: request max: (1)
            p: receive value: (1)
            p: request max: (2) (synchronous)
            p: receive cancel

            """)
    }

    func testRecordingsAndDemandsSurviveEncoding() throws {
        let record = Record<Int, Boom> {
            $0.receive(1)
            $0.receive(completion: .failure(Boom()))
            $0.receive(2)
        }
        expect(
            try JSONDecoder().decode(Record<Int, Boom>.self, from: JSONEncoder().encode(record)),
            "1 !")
        let demands: [Demand] = [.none, .max(.max), .unlimited]
        XCTAssertEqual(
            try JSONDecoder().decode([Demand].self, from: JSONEncoder().encode(demands)), demands)
    }
}
