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
}
