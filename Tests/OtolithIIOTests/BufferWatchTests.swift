import XCTest

@testable import OtolithIIO

final class BufferWatchTests: XCTestCase {
    /// Runs 20 s at 50 Hz. Returns when each stall was declared, and polling first began, in ms.
    private func run(
        isHub: Bool = false, onlyChanges: Bool = false, canPoll: Bool = true,
        streaming: [Range<Int64>]
    ) -> (stalls: [Int64], firstPoll: Int64?) {
        var watch = BufferWatch(
            rate: 50, isHub: isHub, reportsOnlyChanges: onlyChanges, canPoll: canPoll, start: 0)
        var progress = OtolithIIO.Stream.Progress(latest: 0)
        var result: (stalls: [Int64], firstPoll: Int64?) = ([], nil)
        for time in stride(from: Int64(0), to: 20000, by: 20) {
            if streaming.contains(where: { $0.contains(time) }) {
                progress.batches += 1
                progress.latest = time * 1_000_000
            }
            guard case .silent(let isStall) = watch.judge(progress, at: time * 1_000_000) else {
                continue
            }
            result.firstPoll = result.firstPoll ?? time
            if isStall { result.stalls.append(time) }
        }
        return result
    }

    func testABufferThatNeverSpeaksIsPolledSoonAndIsNoStall() {
        XCTAssertEqual(run(streaming: []).firstPoll, 300)
        XCTAssertEqual(run(streaming: []).stalls, [])
        XCTAssertEqual(run(canPoll: false, streaming: []).stalls, [300])
    }

    func testEachSilenceOfAStreamIsOneStallHalfASecondLater() {
        XCTAssertEqual(run(streaming: [0..<1001, 1400..<2001, 5000..<6001]).stalls, [2500, 6500])
    }

    func testAHubStallsOnlyOnce() {
        XCTAssertEqual(run(isHub: true, streaming: [0..<1001, 1600..<6001]).stalls, [1500])
    }

    func testAHubThatIsKnownToReportOnlyChangesNeverStalls() {
        let known = run(isHub: true, onlyChanges: true, streaming: [0..<1001, 5000..<6001])
        XCTAssertEqual(known.stalls, [])
        XCTAssertEqual(known.firstPoll, 1040)
        XCTAssertEqual(run(isHub: true, streaming: [0..<1, 5000..<6001]).stalls, [])
    }

    func testAHubThatIsSlowToWakeIsNotTakenForSparse() {
        XCTAssertEqual(run(isHub: true, streaming: [800..<5001]).stalls, [5500])
    }
}
