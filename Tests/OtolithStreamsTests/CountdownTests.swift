import XCTest

@testable import OtolithStreams

final class CountdownTests: StreamTestCase {
    /// Two threads number their restarts under a lock, and can then arrive in either order.
    func testARestartThatWasOvertakenIsIgnored() {
        var expired: [Int] = []
        let countdown = Countdown()
        countdown.prepare(1, on: clock, options: nil) { expired.append($0) }
        countdown.restart(generation: 2)
        countdown.restart(generation: 1)
        clock.advance(by: 5)
        countdown.cancel()
        XCTAssertEqual(expired, [2])
    }
}
