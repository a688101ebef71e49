import XCTest

@testable import OtolithIIO

final class ScanClockTests: XCTestCase {
    private let millisecond: Int64 = 1_000_000

    private func taken(_ index: Int) -> Int64 { (5000 + 10 * Int64(index)) * millisecond }

    /// Scans are taken every 10 ms, and arrive up to 4 ms later.
    private func arrival(_ index: Int) -> Int64 {
        taken(index) + Int64(index * 7 % 5) * millisecond
    }

    private func times(arrival: (Int) -> Int64, stamp: (Int) -> Int64?) -> [Int64] {
        var clock = ScanClock()
        return (0..<600).map { clock.time(stamp: stamp($0), arrival: arrival($0)) }
    }

    private func worstError(_ times: [Int64], in range: Range<Int>) -> Int64 {
        range.map { abs(times[$0] - taken($0)) }.max() ?? .max
    }

    func testGoodTimestampsOnAnyClockRemoveTheJitter() {
        let times = times(arrival: arrival) { taken($0) + 1_798_000_000_000_000_000 }
        XCTAssertLessThan(worstError(times, in: 50..<600), millisecond / 10)
    }

    func testABacklogKeepsItsSpacing() {
        let late = { (200..<260).contains($0) ? self.taken(260) : self.arrival($0) }
        XCTAssertLessThan(worstError(times(arrival: late, stamp: taken), in: 50..<600), millisecond)
    }

    func testAStepOfTheWallClockDoesNoHarm() {
        for step in [-3_600_000, -200, -15, 15, 200, 3_600_000] as [Int64] {
            let times = times(arrival: arrival) { taken($0) + ($0 < 300 ? 0 : step * millisecond) }
            XCTAssertLessThan(worstError(times, in: 0..<600), 5 * millisecond)
            XCTAssertLessThan(worstError(times, in: 350..<600), millisecond / 10)
        }
    }

    func testNonsenseTimestampsGiveWayToArrival() {
        let nonsense: [(Int) -> Int64?] = [
            { _ in nil }, { _ in 0 }, { _ in 7 }, { Int64($0) }, { self.taken($0) / 1000 },
            { self.taken($0) / 2 }, { self.taken($0) * 50 }, { -self.taken($0) },
            { $0 % 2 == 0 ? .max : .min }, { Int64($0) &* 6_364_136_223_846_793_005 },
        ]
        for stamp in nonsense {
            XCTAssertEqual(times(arrival: arrival, stamp: stamp), (0..<600).map(arrival))
        }
    }

    func testADriftingClockNeitherLeadsNorFallsBehind() {
        for partsPerMillion in [-20000, -500, 500, 20000] as [Int64] {
            let times = times(arrival: arrival) {
                taken($0) + taken($0) / 1_000_000 * partsPerMillion
            }
            XCTAssertLessThan(worstError(times, in: 0..<600), 20 * millisecond)
            XCTAssertTrue(times.indices.allSatisfy { times[$0] <= arrival($0) })
        }
    }
}
