import XCTest

@testable import Otolith

/// An alarm on a sensor that cannot be believed says unknown, and the status says why.
final class BrokenSensorTests: XCTestCase {
    private func assertUnknown(_ simulation: Simulation, because words: String, line: UInt = #line)
    {
        let state = simulation.pipeline.state
        XCTAssertEqual(state.level.state, .unknown, line: line)
        XCTAssertTrue(state.message.contains(words), state.message, line: line)
    }

    func testAWrongScaleNeverRuns() {
        for (scale, words) in [
            (1000, "1000 g"), (9.81, "10 g"), (0.1, "far less"), (1e5, "absurd"),
        ] {
            let simulation = Simulation(.level)
            simulation.hold(.faceUp * scale, for: 3, gyro: .zero)
            XCTAssertEqual(simulation.statuses, [.stalled])
            assertUnknown(simulation, because: words)
        }
    }

    func testAScaleThatChangesStopsTheAlarm() {
        for (scale, seconds) in [(1000.0, 1.0), (8, 7), (0.1, 7)] {
            let simulation = Simulation(.level)
            simulation.hold(.faceUp, for: 3)
            simulation.hold(.faceUp * scale, for: 1)
            XCTAssertEqual(simulation.events(.level).map(\.state.level.state), [.level, .unknown])
            simulation.hold(.faceUp * scale, for: seconds - 1)
            assertUnknown(simulation, because: "than gravity")
        }
    }

    func testAChipThatReadsZeroIsNotFalling() {
        let simulation = Simulation(.level)
        simulation.hold(.faceUp, for: 3)
        simulation.noise = 0
        simulation.hold(.zero, for: 1)
        assertUnknown(simulation, because: "exactly zero")
    }

    func testAStuckAxisReachesTheStatus() {
        for (accelAxes, gyroAxes) in [(1, 0), (0, 1), (0, 3)] {
            let simulation = Simulation(.level)
            var stuck = (accel: Vector3.zero, gyro: Vector3.zero)
            for step in 0..<2000 {
                let angle = step < 1000 ? 0 : 0.1 * wave(0.5, at: simulation.time)
                let rate = step < 1000 ? 0 : 0.1 * .pi * wave(0.5, at: simulation.time + 0.5)
                var accel = Vector3(0, sin(angle), cos(angle)) * 9.81 + simulation.jitter(0.02)
                var gyro = Vector3(rate, 0, 0) + simulation.jitter(0.002)
                if step < 1000 { stuck = (accel, gyro) }
                if accelAxes > 0 { accel.x = stuck.accel.x }
                if gyroAxes > 0 {
                    gyro = gyroAxes == 3 ? stuck.gyro : Vector3(stuck.gyro.x, gyro.y, gyro.z)
                }
                simulation.send(.sample(Sample(time: simulation.now, accel: accel, gyro: gyro)))
                simulation.time += 0.01
            }
            XCTAssertTrue(simulation.pipeline.state.message.contains("is stuck"))
            if accelAxes > 0 { assertUnknown(simulation, because: "is stuck") }
        }
    }
}
