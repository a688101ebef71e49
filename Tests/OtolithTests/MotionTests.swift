import XCTest

@testable import Otolith

final class MotionTests: XCTestCase {
    private let simulation = Simulation(.motion)

    private var seen: [Motion.State] { simulation.events(.motion).map(\.state.motion.state) }
    private var peaks: [Double] { simulation.events(.motion).compactMap(\.state.motion.peak) }

    override func setUp() { rest() }

    private func rest() { simulation.hold(.faceUp, for: 4, gyro: .zero) }

    private func sway(_ size: Double, hertz: Double) {
        simulation.run(for: 2) { (.faceUp + Vector3(size * wave(hertz, at: $0), 0, 0), .zero) }
    }

    func testItMovesAndComesToRest() {
        sway(0.2, hertz: 1)
        rest()
        XCTAssertEqual(seen, [.still, .moving, .still])
    }

    func testATurnAboutTheVerticalIsMovement() {
        simulation.hold(.faceUp, for: 1, gyro: Vector3(0, 0, 1))
        XCTAssertEqual(seen, [.still, .moving])
    }

    func testAShakeIsReportedOnce() {
        for (size, hertz) in [(1.6, 3.0), (2, 5), (2.5, 8)] {
            let before = seen.count
            sway(size, hertz: hertz)
            rest()
            XCTAssertEqual(
                Array(seen[before...]), [.moving, .shake, .moving, .still], "\(hertz) Hz")
        }
    }

    func testStepsAndMachinesAreNotShakes() {
        sway(2, hertz: 1.5)
        sway(2, hertz: 23)
        XCTAssertFalse(seen.contains(.shake))
    }

    func testAFallEndsInAnImpactWithItsPeak() {
        simulation.hold(.zero, for: 0.4, gyro: .zero)
        for size in [4.0, 11, 6, 0.5, 3.5] {
            simulation.hold(.faceUp * size, for: 0.01, gyro: .zero)
        }
        rest()
        XCTAssertEqual(seen, [.still, .moving, .freeFall, .impact, .moving, .still])
        XCTAssertEqual(peaks.first ?? 0, 11, accuracy: 0.05)
    }

    func testALandingShowsOnASensorThatClipsAtTwoG() {
        simulation.hold(.zero, for: 0.4, gyro: .zero)
        simulation.hold(.faceUp * 2, for: 0.03, gyro: .zero)
        rest()
        XCTAssertEqual(peaks.count, 1)
    }

    func testAHopIsNotAFall() {
        simulation.hold(.zero, for: 0.15, gyro: .zero)
        rest()
        XCTAssertEqual(seen, [.still, .moving, .still])
    }

    func testAKnockIsAnImpact() {
        simulation.hold(Vector3(4, 0, -3), for: 0.01, gyro: .zero)
        rest()
        XCTAssertEqual(peaks.count, 1)
        XCTAssertEqual(peaks.first ?? 0, 5, accuracy: 0.05)
    }

    func testALongFallIsNoStall() {
        simulation.wanted = [.motion, .level]
        rest()
        simulation.hold(.zero, for: 4, gyro: .zero)
        XCTAssertEqual(simulation.events.last?.state.level.state, .unknown)
        simulation.hold(.faceUp * 30, for: 0.02, gyro: .zero)
        rest()
        XCTAssertEqual(seen, [.still, .moving, .freeFall, .impact, .moving, .still])
        XCTAssertEqual(simulation.statuses, [.running])
        simulation.hold(.zero, for: 8, gyro: .zero)
        XCTAssertEqual(simulation.statuses, [.running, .stalled])
    }

    func testAStrongerShockSoonAfterIsReportedToo() {
        for pause in [0.12, 0.15, 0.3, 0.45, 0.6] {
            let before = peaks.count
            simulation.hold(.faceUp * 4, for: 0.01, gyro: .zero)
            simulation.hold(.faceUp, for: pause, gyro: .zero)
            simulation.hold(.faceUp * 14, for: 0.01, gyro: .zero)
            simulation.hold(.faceUp, for: 12, gyro: .zero)
            XCTAssertEqual(peaks[before...].map { $0.rounded() }, [4, 14], "\(pause) s")
        }
    }

    func testAnImpactHasItsDirectionAndDuration() throws {
        simulation.rate = 1000
        rest()
        for (push, duration) in [(Vector3(1, 0, 0), 0.02), (Vector3(0, -0.6, 0.8), 0.15)] {
            simulation.hold(.faceUp - push * 8, for: duration, gyro: .zero)
            simulation.hold(.faceUp, for: 12, gyro: .zero)
            let impact = simulation.events(.motion).last { $0.state.motion.state == .impact }
            let motion = try XCTUnwrap(impact?.state.motion)
            XCTAssertGreaterThan(try XCTUnwrap(motion.direction).dot(push), 0.999)
            XCTAssertEqual(try XCTUnwrap(motion.duration), duration, accuracy: 0.002)
        }
        XCTAssertEqual(peaks.count, 2)
    }

    func testVibrationFromTheFirstSampleIsNoImpact() {
        for (size, hertz) in [(3.5, 23.0), (6, 41), (4, 3), (10, 17)] {
            let machine = Simulation(.motion)
            machine.run(for: 10) { (.faceUp * (1 + size * wave(hertz, at: $0)), .zero) }
            XCTAssertFalse(
                machine.events.contains { $0.state.motion.state == .impact }, "\(hertz) Hz")
            XCTAssertEqual(machine.statuses, [.running])
        }
    }
}
