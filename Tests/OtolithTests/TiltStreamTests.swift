import XCTest

@testable import Otolith
@testable import OtolithCore

/// The tilt rule alone, on exact gravity at 100 Hz.
final class TiltStreamTests: XCTestCase {
    private let scheduler = VirtualTimeScheduler()
    private let gravity = PassthroughSubject<Vector3, Never>()
    private var subscription: AnyCancellable?
    private var tilts: [Tilt] = []
    private var times: [Double] = []

    private let vertical = Tilt(.none, .none)
    private let up = Tilt(.up, .none)
    private let left = Tilt(.none, .left)

    override func setUp() { subscribe(Tilt.Settings()) }

    private func subscribe(_ settings: Tilt.Settings) {
        subscription = gravity.tilt(settings, scheduler: scheduler).sink { [unowned self] in
            tilts.append($0)
            times.append(seconds(scheduler.now.nanoseconds))
        }
    }

    private func feed(for duration: Double, _ value: (Double) -> Vector3) {
        for step in 0..<Int((duration * 100).rounded()) {
            gravity.send(value(Double(step) / 100))
            scheduler.advance(by: .seconds(0.01))
        }
    }

    private func hold(_ value: Vector3, _ duration: Double = 0.5) {
        feed(for: duration) { _ in value }
    }

    func testEachClassBeginsJustPastItsThreshold() {
        for value in [
            Vector3.leaning(x: 0.125, z: 0.25), .leaning(z: -0.251), .leaning(z: 0.251),
            .leaning(x: -0.126), .leaning(x: 0.126), .leaning(x: -0.2, z: -0.3),
        ] { hold(value) }
        XCTAssertEqual(
            tilts, [vertical, up, Tilt(.down, .none), left, Tilt(.none, .right), Tilt(.up, .left)])
        XCTAssertEqual(
            tilts.map(\.position), [.vertical] + Array(repeating: .notVertical, count: 5))
        XCTAssertEqual(tilts[3].description, "The device is tilted left")
    }

    func testAChangeIsReportedOnceItHasHeld() {
        hold(.upright, 1)
        hold(.leaning(z: -0.5))
        XCTAssertEqual(times, [0.25, 1.25])
    }

    func testABlipDoesNotRepeatTheState() {
        hold(.upright)
        hold(.leaning(z: -0.5), 0.24)
        hold(.upright, 2)
        XCTAssertEqual(tilts, [vertical])
    }

    func testUpToLeftNeverPassesThroughVertical() {
        hold(.leaning(z: -0.5))
        hold(.upright, 0.1)
        hold(.leaning(x: -0.5))
        XCTAssertEqual(tilts, [up, left])
    }

    func testSteadySwingingBecomesUnknownAfterASecond() {
        hold(.upright, 1)
        feed(for: 3) { .leaning(x: 0.4 * cos(2 * .pi * 2 * $0)) }
        hold(.upright)
        XCTAssertEqual(tilts, [vertical, .unknown, vertical])
        XCTAssertEqual(times[1], 2)
    }

    func testNoiseAtAThresholdDoesNotFlap() {
        for _ in 0..<5 {
            hold(.leaning(z: -0.255))
            hold(.leaning(z: -0.235))
        }
        XCTAssertEqual(tilts, [up])
        hold(.leaning(z: -0.229))
        XCTAssertEqual(tilts, [up, vertical])
    }

    func testNaNAndZeroAreUnknown() {
        hold(.zero, 2)
        XCTAssertEqual(tilts, [])
        hold(.upright)
        hold(Vector3(.nan, .nan, .nan))
        XCTAssertEqual(tilts, [vertical, .unknown])
    }

    func testUpsideDownIsVerticalAndInverted() {
        hold(.upright)
        hold(Vector3(0, 1, 0))
        XCTAssertEqual(tilts.map(\.position), [.vertical, .vertical])
        XCTAssertEqual(tilts.map(\.inverted), [false, true])
    }

    func testAPendingChangeDiesWithTheSubscription() {
        hold(.upright, 0.2)
        subscription = nil
        scheduler.advance(by: .seconds(5))
        XCTAssertEqual(tilts, [])
    }

    /// Random settings and random steps, on a grid so that deadlines and samples often coincide.
    func testTheOperatorAgreesWithTheEnginesRule() {
        var changes = 0
        for seed in 1...UInt64(150) {
            let random = Simulation(seed: seed)
            func ticks(_ usual: Double) -> Int64 { Int64(abs(random.jitter(usual).x)) * 10_000_000 }
            var settings = Tilt.Settings()
            settings.hold = seconds(ticks(20))
            settings.unsettled = settings.hold + 0.01 + seconds(ticks(40))
            settings.hysteresis = min(abs(random.jitter(0.05).x), 0.1)
            (tilts, times) = ([], [])
            subscribe(settings)

            var (rule, value) = (TiltRule(), Vector3.upright)
            var expected: [(tilt: Tilt, time: Double)] = []
            for step in 0..<300 {
                scheduler.advance(by: .init(nanoseconds: ticks(step % 50 == 0 ? 100 : 6)))
                let now = scheduler.now.nanoseconds
                while let deadline = rule.expire(by: now) {
                    guard rule.tilt != expected.last?.tilt ?? .unknown else { continue }
                    expected.append((rule.tilt, seconds(deadline)))
                }
                if random.jitter(1).x > 0.6 { value = .upright + random.jitter(0.3) }
                if random.jitter(1).x > 2 { value = step % 2 == 0 ? .zero : -value }
                gravity.send(value)
                rule.take(value, at: now, settings)
            }
            XCTAssertEqual(tilts, expected.map(\.tilt), "seed \(seed)")
            XCTAssertEqual(times, expected.map(\.time), "seed \(seed)")
            changes += tilts.count
        }
        XCTAssertGreaterThan(changes, 1000)
    }

    func testTheOperatorOnAMonitorsGravityGivesTheMonitorsTilts() {
        let simulation = Simulation([.tilt, .deviceMotion]) { $0.deviceMotionRate = 1000 }
        simulation.hold(.upright, for: 2, gyro: .zero)
        simulation.run(for: 30) { time in
            let (phase, speed) = (0.05 * time * time, 0.1 * time)
            let rate = Vector3(0, 0, -0.5 * cos(3 * phase) * 3 * speed)
            return (.leaning(x: sin(0.5 * sin(3 * phase))), rate)
        }
        for event in simulation.events(.deviceMotion) {
            scheduler.advance(to: .init(nanoseconds: event.elapsed))
            gravity.send(event.state.deviceMotion.gravity)
        }
        XCTAssertGreaterThan(tilts.count, 20)
        XCTAssertEqual(tilts, simulation.events(.tilt).map(\.state.tilt))
        XCTAssertEqual(times, simulation.events(.tilt).map { seconds($0.elapsed) })
    }

    func testEachSubscriberHasItsOwnState() {
        let publisher = gravity.tilt(scheduler: scheduler)
        let first = publisher.sink { _ in }
        hold(.upright)
        var late: [Tilt] = []
        let second = publisher.sink { late.append($0) }
        withExtendedLifetime((first, second)) { hold(.upright) }
        XCTAssertEqual(late, [vertical])
    }

    func testTheNumbersCanBeConfigured() {
        var settings = Tilt.Settings()
        (settings.frontal, settings.lateral, settings.hold) = (0.6, 0.05, 0.1)
        subscribe(settings)
        hold(.leaning(x: -0.06, z: -0.5))
        XCTAssertEqual(tilts, [left])
        XCTAssertEqual(times, [0.1])
    }
}
