import XCTest

@testable import Otolith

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

    func testTheNumbersCanBeConfigured() {
        var settings = Tilt.Settings()
        (settings.frontal, settings.lateral, settings.hold) = (0.6, 0.05, 0.1)
        subscribe(settings)
        hold(.leaning(x: -0.06, z: -0.5))
        XCTAssertEqual(tilts, [left])
        XCTAssertEqual(times, [0.1])
    }
}
