import XCTest

@testable import Otolith

final class HingeTests: XCTestCase {
    private let simulation = Simulation(.hinge)

    private var hinge: Hinge { simulation.pipeline.state.hinge }

    /// The base is pitched up about the hinge, and then rolled so that the hinge rises.
    private func open(_ angle: Double, pitch: Double = 0, roll: Double = 0, hasBase: Bool = true) {
        func up(_ pitch: Double) -> Vector3 {
            let level = cos(radians(roll))
            return Vector3(
                sin(radians(roll)), sin(radians(pitch)) * level, cos(radians(pitch)) * level)
        }
        for _ in 0..<150 {
            let accel = up(pitch) * standardGravity + simulation.jitter(0.05)
            if hasBase { simulation.send(.base(time: simulation.now, accel: accel)) }
            simulation.hold(-up(pitch + 180 - angle), for: 0.01)
        }
    }

    private func postures(_ angles: [Double]) -> [Hinge.Posture] {
        angles.map {
            open($0)
            return hinge.posture
        }
    }

    func testTheAngleIsRightHoweverTheBaseIsHeld() {
        for angle in [30.0, 90, 135, 180, 270, 330] {
            for (pitch, roll) in [(0.0, 0.0), (40, 0), (-120, 30), (10, -50)] {
                open(angle, pitch: pitch, roll: roll)
                XCTAssertEqual(hinge.angle ?? .nan, angle, accuracy: 1)
            }
        }
    }

    func testTabletIsEnteredAt200AndLeftAt160() {
        XCTAssertEqual(
            postures([110, 198, 202, 162, 158]), [.laptop, .laptop, .tablet, .tablet, .laptop])
    }

    func testShutAndFoldedBackAreToldApartByTheWayThere() {
        XCTAssertEqual(
            postures([0, 90, 3, -3, 15, 90, 250, 357, 363]),
            [.unknown, .laptop, .closed, .closed, .closed, .laptop, .tablet, .tablet, .tablet])
        XCTAssertEqual(hinge.angle, 360)
    }

    func testATentHasItsHingeOnTop() {
        open(300, pitch: 60)
        XCTAssertEqual(hinge.posture, .tent)
        open(300, pitch: 180)
        XCTAssertEqual(hinge.posture, .tablet)
    }

    func testAVerticalHingeIsUnknown() {
        open(110)
        open(110, roll: 80)
        XCTAssertEqual(hinge, .unknown)
    }

    func testASilentBaseIsUnknown() {
        open(110)
        XCTAssertEqual(hinge.posture, .laptop)
        open(110, hasBase: false)
        XCTAssertEqual(hinge, .unknown)
    }
}
