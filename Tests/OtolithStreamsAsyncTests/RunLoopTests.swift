import OtolithStreamsAsync
import XCTest

/// Fulfils an expectation when it is released.
private final class Capture {
    private let released: XCTestExpectation

    init(_ released: XCTestExpectation) { self.released = released }

    deinit { released.fulfill() }
}

final class RunLoopTests: XCTestCase {
    private let loop = RunLoop.main
    private var runs = 0

    private func action(releasing released: XCTestExpectation) -> () -> Void {
        { [capture = Capture(released)] in withExtendedLifetime(capture) { self.runs += 1 } }
    }

    func testAnActionsCapturesAreReleasedOnceItHasRun() {
        let released = expectation(description: "released")
        released.expectedFulfillmentCount = 2
        loop.schedule(action(releasing: released))
        loop.schedule(after: loop.now.advanced(by: .milliseconds(1)), action(releasing: released))
        waitFor(released)
        XCTAssertEqual(runs, 2)
    }

    func testARepeatingActionsCapturesAreReleasedOnCancel() {
        let released = expectation(description: "released")
        let token = loop.schedule(after: loop.now, interval: 1, action(releasing: released))
        token.cancel()
        withExtendedLifetime(token) { waitFor(released) }
        XCTAssertEqual(runs, 0)
    }

    func testAnIntervalThatIsNotPositiveRunsOnce() {
        let released = expectation(description: "released")
        released.expectedFulfillmentCount = 3
        let tokens = [0, -1, Double.nan].map {
            loop.schedule(after: loop.now, interval: .seconds($0), action(releasing: released))
        }
        withExtendedLifetime(tokens) { waitFor(released) }
        XCTAssertEqual(runs, 3)
    }

    func testATimerFiresOnlyInItsMode() {
        let custom = RunLoop.Mode("custom")
        for (mode, running) in [(RunLoop.Mode.common, RunLoop.Mode.default), (custom, custom)] {
            var (ticks, strayTicks) = (0, 0)
            let tokens = [
                Timer.publish(every: 0, on: loop, in: .init("other")).autoconnect()
                    .sink { _ in strayTicks += 1 },
                Timer.publish(every: 0, on: loop, in: mode).autoconnect().sink { _ in ticks += 1 },
            ]
            let limit = Date() + patience
            while ticks == 0, Date() < limit { _ = loop.run(mode: running, before: Date() + 0.01) }
            withExtendedLifetime(tokens) { XCTAssertEqual([ticks, strayTicks], [1, 0]) }
        }
    }

    func testAThreadsRunLoopTakesActionsFromOutsideAndReturnsWhenNoneIsLeft() {
        let (started, returned) = (
            expectation(description: "started"), expectation(description: "returned")
        )
        nonisolated(unsafe) var worker: (loop: RunLoop, keeper: any Cancellable)?
        let thread = Thread {
            let loop = RunLoop.current
            worker = (loop, loop.schedule(after: .init(.distantFuture), interval: 1) {})
            loop.schedule { started.fulfill() }
            loop.run()
            returned.fulfill()
        }
        thread.start()
        waitFor(started)
        var ranOn: Thread?
        worker?.loop.schedule {
            ranOn = .current
            worker?.keeper.cancel()
        }
        waitFor(returned)
        XCTAssertTrue(ranOn === thread)
    }

    private func spin(until isDone: () -> Bool = { false }, for seconds: TimeInterval) {
        let limit = Date() + seconds
        while !isDone(), Date() < limit { _ = loop.run(mode: .default, before: Date() + 0.005) }
    }

    func testATimerConnectsAsCombinesDoes() {
        let timer = Timer.publish(every: 0.001, on: loop, in: .default)
        var (old, new) = (0, 0)
        var tokens = [timer.sink { _ in old += 1 }]
        var connection: (any Cancellable)? = timer.connect()
        let stop = connection?.cancel
        connection = nil
        spin(until: { old > 0 }, for: patience)
        stop?()
        let seen = old
        tokens.append(timer.sink { _ in new += 1 })
        let again = timer.connect()
        spin(until: { new > 2 }, for: patience)
        again.cancel()
        XCTAssertTrue(seen > 0 && old == seen && new > 2)
    }

    func testCancellingAnyConnectionStopsAnAutoconnectedTimer() {
        let ticks = Timer.publish(every: 0.001, on: loop, in: .default).autoconnect()
        var count = 0
        let token = ticks.sink { _ in count += 1 }
        spin(until: { count > 0 }, for: patience)
        ticks.upstream.connect().cancel()
        let seen = count
        spin(for: 0.03)
        XCTAssertTrue(seen > 0 && count == seen)
        token.cancel()
    }
}
