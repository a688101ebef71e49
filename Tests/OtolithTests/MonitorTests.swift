import Otolith
import XCTest

final class MonitorTests: XCTestCase {
    private var monitor: Monitor!
    private var time: Int64 = 0

    override func tearDown() { monitor = nil }

    /// A monitor that this thread pushes to and dispatches, and that never stalls on a slow machine.
    private func start(_ configure: (inout Monitor.Configuration) -> Void = { _ in }) throws {
        var configuration = Monitor.Configuration()
        configuration.stallTimeout = 600
        configure(&configuration)
        monitor = try Monitor(.push, configuration: configuration)
        _ = try monitor.descriptor()
        try monitor.start()
    }

    private func push(_ gravity: Vector3, for duration: Double = 1) throws {
        for _ in 0..<Int(duration * 100) {
            try monitor.push(Sample(time: time, accel: gravity * -9.81))
            time += 10_000_000
        }
    }

    private func isReadable() throws -> Bool {
        var entry = pollfd(fd: try monitor.descriptor(), events: Int16(POLLIN), revents: 0)
        return poll(&entry, 1, 0) == 1
    }

    func testTheDescriptorIsReadableOnlyWhileEventsArePending() throws {
        try start()
        XCTAssertFalse(try isReadable())
        try push(.upright)
        XCTAssert(try isReadable())
        XCTAssertEqual(try monitor.dispatch(), 2)
        XCTAssertFalse(try isReadable())
    }

    func testAPendingEventDoesNotArriveAfterStop() throws {
        try start()
        monitor.on.tilt { XCTFail("\($0.text) came after stop") }
        try push(.upright)
        try monitor.stop()
        XCTAssertFalse(try isReadable())
        XCTAssertEqual(try monitor.dispatch(), 0)
        try monitor.start()
        XCTAssertEqual(try monitor.dispatch(), 0)
        XCTAssertEqual(monitor.tilt, .unknown)
    }

    func testInsideACallbackTheStateIsThatOfTheEvent() throws {
        try start()
        nonisolated(unsafe) var seen: [Tilt.Frontal] = []
        monitor.on.tilt { [unowned monitor = monitor!] _ in seen.append(monitor.tilt.frontal) }
        try push(.upright)
        try push(.faceUp)
        XCTAssertEqual(monitor.tilt.frontal, .up)
        try monitor.dispatch()
        XCTAssertEqual(seen, [.none, .up])
    }

    func testAPublishedPropertyGivesItsValueAndThenChanges() throws {
        try start()
        var seen: [Orientation] = []
        var isFinished = false
        let token = monitor.$orientation.sink { _ in
            isFinished = true
        } receiveValue: {
            seen.append($0)
        }
        try push(.upright)
        try push(.faceUp)
        try monitor.dispatch()
        XCTAssertEqual(seen, [.unknown, .normal, .faceUp])
        monitor = nil
        XCTAssert(isFinished)
        token.cancel()
    }

    func testAPublishedPropertyIsToldOfAStop() throws {
        try start()
        var seen: [Monitor.Status] = []
        let token = monitor.$status.sink { seen.append($0) }
        try push(.upright)
        try monitor.dispatch()
        try monitor.stop()
        try monitor.stop()
        XCTAssertEqual(seen, [.starting, .running, .stopped])
        token.cancel()
    }

    func testStopThrowsIfTheRecordingFailed() throws {
        try start { ($0.record, $0.overwrite) = ("/dev/full", true) }
        try push(.upright)
        XCTAssertThrowsError(try monitor.stop()) {
            XCTAssert("\($0)".contains("No space"), "\($0)")
        }
        XCTAssertEqual(monitor.status, .stopped)
    }

    func testWaitNeedsAStartAndTakesAnyDuration() throws {
        monitor = try Monitor(.push)
        XCTAssertThrowsError(try monitor.wait()) { XCTAssert("\($0)".contains("Start it")) }
        try monitor.start()
        XCTAssertFalse(try monitor.wait(timeout: .milliseconds(1)))
        XCTAssertFalse(try monitor.wait(timeout: .seconds(Int64.min)))
        try monitor.finish()
        XCTAssert(try monitor.wait(timeout: .seconds(Int64.max)))
    }

    func testCancellingAPublishedPropertyStopsItsDetector() throws {
        try start()
        let token = monitor.$orientation.sink { _ in }
        try push(.upright)
        XCTAssertEqual(monitor.orientation, .normal)
        token.cancel()
        try push(.upright)
        XCTAssertEqual(monitor.orientation, .unknown)
    }

    func testObjectWillChangeFiresForStatusAndTilt() throws {
        try start()
        var count = 0
        let token = monitor.objectWillChange.sink { count += 1 }
        try push(.upright)
        try monitor.dispatch()
        XCTAssertEqual(count, 2)
        token.cancel()
    }

    func testOneHandlerCanBeRemovedWithoutTheOthers() throws {
        try start()
        nonisolated(unsafe) var calls: [String] = []
        let first = monitor.on.tilt { _ in calls.append("first") }
        monitor.on.tilt { _ in calls.append("second") }
        try push(.upright)
        try monitor.dispatch()
        first.cancel()
        try push(.faceUp)
        try monitor.dispatch()
        XCTAssertEqual(calls, ["first", "second", "second"])
    }

    func testBehindASlowHostDeviceMotionDropsItsOldestAndCountsThem() throws {
        try start { $0.deviceMotionRate = 100 }
        nonisolated(unsafe) var events: [Monitor.Event] = []
        monitor.on.deviceMotion { events.append($0) }
        try push(.upright, for: 10)
        try monitor.dispatch()
        XCTAssertGreaterThan(events[0].lost, 0)
        XCTAssertEqual(events.map { Int($0.lost) }.reduce(events.count, +), 1000)
        XCTAssertEqual(events.last?.time, time - 10_000_000)
    }

    func testAnOverflowOfStatesIsFollowedByTheCurrentState() throws {
        try start()
        var events: [Monitor.Event] = []
        let token = monitor.events([.tilt, .overflow, .status]).sink { _ in
        } receiveValue: {
            events.append($0)
        }
        for _ in 0..<300 {
            try push(.upright)
            try push(.faceUp)
        }
        try monitor.finish()
        while try monitor.dispatch() > 0 {}
        XCTAssertEqual(events.suffix(3).map(\.kind), [.overflow, .tilt, .status])
        XCTAssertEqual(events.last?.state.tilt.frontal, .up)
        XCTAssertEqual(events.last?.state.status, .ended)
        XCTAssertEqual(events.count - 3 + Int(events.last!.lost), 602)
        XCTAssertEqual(events.map(\.sequence), events.map(\.sequence).sorted())
        token.cancel()
    }

    func testALosslessPushRefusesRatherThanWaitForItsOwnThread() throws {
        try start { $0.lossless = true }
        monitor.on.deviceMotion { XCTAssertEqual($0.lost, 0) }
        XCTAssertThrowsError(try push(.upright, for: 10)) {
            XCTAssertEqual(($0 as? OtolithError)?.code, .state)
        }
        XCTAssertGreaterThan(try monitor.dispatch(), 0)
        try push(.upright)
    }

    func testAReplayWaitsForASlowHostAndRepeatsExactly() throws {
        var configuration = Monitor.Configuration()
        configuration.realtime = false
        let monitor = try Monitor(.demo, configuration: configuration)
        var runs: [[Monitor.Event]] = []
        _ = try monitor.listen(to: .all) {
            if runs.count == 2 && $0.sequence == 1 { usleep(200_000) }
            runs[runs.count - 1].append($0)
        }
        for _ in 0..<2 {
            runs.append([])
            try monitor.start()
            try monitor.wait()
        }
        XCTAssertEqual(runs[1].map(\.sequence), Array(1...UInt64(runs[1].count)))
        XCTAssert(runs[0] == runs[1])
    }

    func testSilenceStallsAndMakesTheTiltUnknown() throws {
        monitor = try Monitor(.push)
        let unknown = expectation(description: "unknown")
        monitor.on.tilt {
            if $0.state.tilt == .unknown && $0.state.status == .stalled { unknown.fulfill() }
        }
        try monitor.start()
        try push(.upright)
        XCTAssertEqual(XCTWaiter.wait(for: [unknown], timeout: 30), .completed)
    }

    func testTheLevelReferenceOutlivesARestart() throws {
        try start { $0.detect = .level }
        try push(.faceUp, for: 2)
        try monitor.stop()
        XCTAssertNotNil(monitor.level.reference)
        try monitor.start()
        try push(.upright, for: 2)
        XCTAssertEqual(monitor.level.state, .tipped)
    }

    func testAbsurdSettingsAreRefusedByName() {
        let cases: [(String, (inout Monitor.Configuration) -> Void)] = [
            ("tilt.hold", { $0.tilt.hold = .nan }),
            ("tilt.hysteresis", { $0.tilt.hysteresis = 0.2 }),
            ("stall_timeout", { $0.stallTimeout = -1 }), ("level.limit", { $0.level.limit = 60 }),
            ("level.reference", { $0.level.reference = .zero }),
            ("points down", { $0.level.reference = Vector3(0, 0, 9.81) }),
            ("device_motion.rate", { $0.deviceMotionRate = .infinity }),
        ]
        for (name, change) in cases {
            var configuration = Monitor.Configuration()
            change(&configuration)
            XCTAssertThrowsError(try Monitor(.demo, configuration: configuration)) {
                XCTAssert("\($0)".contains(name), "\($0)")
            }
        }
    }

    func testTheDeviceMotionsPublisherWaitsForData() throws {
        try start()
        var gravities: [Vector3] = []
        let token = monitor.$deviceMotion.sink { gravities.append($0.gravity) }
        XCTAssertEqual(gravities, [])
        try push(.upright)
        try monitor.dispatch()
        try monitor.stop()
        XCTAssertEqual(Set(gravities.map { $0.y.rounded() }), [-1])
        token.cancel()
    }
}
