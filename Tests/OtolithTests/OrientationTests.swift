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
}
