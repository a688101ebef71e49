import XCTest

@testable import Otolith

final class OrientationTests: XCTestCase {
    private let simulation = Simulation(.orientation)

    private var seen: [Orientation] { simulation.events(.orientation).map(\.state.orientation) }

    /// Upright, turned clockwise by `angle` degrees.
    private func turned(_ angle: Double) -> Vector3 {
        Vector3(sin(radians(angle)), -cos(radians(angle)), 0)
    }

    func testTheNamesSayWhichEdgeIsUp() {
        for gravity in [turned(0), turned(90), turned(180), turned(270), .faceUp, -.faceUp] {
            simulation.hold(gravity, for: 1.5)
        }
        XCTAssertEqual(seen, [.normal, .leftUp, .bottomUp, .rightUp, .faceUp, .faceDown])
    }

    func testTheLastOrientationStandsInTheGap() {
        for angle in [0.0, 48, 70, 42, 48, 42] { simulation.hold(turned(angle), for: 1.5) }
        XCTAssertEqual(seen, [.normal, .leftUp])
    }

    func testATrainsSwayDoesNotTurnTheScreen() {
        let held = Vector3(0, -0.6, -0.8)
        simulation.hold(held, for: 3, gyro: .zero)
        simulation.run(for: 30) { (held + Vector3(0.8 * wave(0.7, at: $0), 0, 0), .zero) }
        XCTAssertEqual(seen, [.normal])
    }

    func testPuttingItDownCrookedlyGoesStraightToFaceUp() {
        simulation.hold(turned(0), for: 2)
        simulation.run(for: 0.4) { (Vector3(0.6 * wave(1.25, at: $0), 0, -0.8).normalized, nil) }
        simulation.hold(.faceUp, for: 2)
        XCTAssertEqual(seen, [.normal, .faceUp])
    }

    func testLingeringPastTheDiagonalTurnsTheScreen() {
        for angle in [0.0, 46, 50, 44, 40] { simulation.hold(turned(angle), for: 5) }
        XCTAssertEqual(seen, [.normal, .leftUp, .normal])
    }

    /// Hanging from a hand, the device feels its swing more than it turns.
    func testSwayingAboutTheDiagonalDoesNotTurnTheScreen() {
        for (hertz, arm) in [
            (0.3, 0.6), (0.5, 0.6), (0.9, 0.3), (0.9, 0.6), (1.3, 0.3), (1.8, 0.6),
        ] {
            let carried = Simulation(.orientation)
            carried.hold(turned(0), for: 2)
            carried.run(for: 60) {
                let (swing, pace) = (8 * wave(hertz, at: $0), 2 * .pi * hertz)
                let push = turned(135 + swing) * (arm * pace * pace * radians(swing) / 9.81)
                return (turned(45 + swing) + push, nil)
            }
            let shown = Set(carried.events(.orientation).dropFirst(2).map(\.state.orientation))
            XCTAssertLessThanOrEqual(
                shown.subtracting([.unknown]).count, 1, "\(hertz) Hz, \(arm) m")
        }
    }
}
