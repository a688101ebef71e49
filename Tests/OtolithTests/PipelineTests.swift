import XCTest

@testable import Otolith

final class PipelineTests: XCTestCase {
    private func positions(_ simulation: Simulation) -> [Tilt.Position] {
        simulation.events(.tilt).map(\.state.tilt.position)
    }

    func testAGapStallsAndCancelsThePendingChange() {
        let simulation = Simulation()
        simulation.hold(.upright, for: 1)
        simulation.hold(.faceUp, for: 0.2)
        simulation.time += 5
        simulation.hold(.upright, for: 1)
        XCTAssertEqual(simulation.statuses, [.running, .stalled, .running])
        XCTAssertEqual(positions(simulation), [.vertical, .unknown, .vertical])
        XCTAssertEqual(seconds(simulation.events(.status)[1].elapsed), 1.19 + 0.75, accuracy: 1e-6)
    }

    func testUselessReadingsStallAndSayWhy() {
        for (gravity, reason) in [
            (Vector3(.nan, 0, 0), "not numbers"), (Vector3(0, .infinity, 0), "not numbers"),
            (Vector3(0, 1e30, 0), "absurdly large"), (.zero, "far less than gravity"),
            (.upright * (1 / standardGravity), "unit is m/s²"),
        ] {
            let simulation = Simulation()
            simulation.hold(.upright, for: 1)
            simulation.hold(gravity, for: 7)
            XCTAssertEqual(positions(simulation), [.vertical, .unknown], "\(gravity)")
            XCTAssertEqual(simulation.pipeline.state.status, .stalled)
            XCTAssert(simulation.pipeline.state.message.contains(reason), "\(gravity)")
        }
    }

    func testAZeroVectorIsNeverVertical() {
        let simulation = Simulation()
        simulation.noise = 0
        simulation.hold(.zero, for: 3)
        XCTAssertEqual(positions(simulation), [])
        XCTAssertEqual(simulation.statuses, [.stalled])
    }

    func testASlowSensorIsNotAStall() {
        let simulation = Simulation()
        simulation.rate = 1
        simulation.send(.reconfigured(SourceInfo(summary: "Slow", rate: 1)))
        simulation.hold(.upright, for: 5)
        XCTAssertEqual(simulation.statuses, [.running])
        XCTAssertEqual(positions(simulation), [.vertical])
    }

    func testDeviceMotionComesAtSixtyHertzOrTheSensorsRate() {
        for (rate, expected) in [1000.0: 600, 100: 600, 60: 600, 25: 250] {
            let simulation = Simulation(.deviceMotion)
            simulation.rate = rate
            simulation.hold(.upright, for: 10)
            XCTAssertEqual(simulation.events(.deviceMotion).count, expected, accuracy: 1)
        }
    }

    func testADetectorRunsOnlyWhileItIsWanted() {
        let simulation = Simulation([])
        simulation.hold(.upright, for: 1)
        XCTAssertEqual(simulation.pipeline.state.orientation, .unknown)
        simulation.wanted = .orientation
        simulation.hold(.upright, for: 1)
        XCTAssertEqual(simulation.pipeline.state.orientation, .normal)
        simulation.wanted = []
        simulation.hold(.upright, for: 0.1)
        XCTAssertEqual(simulation.pipeline.state.orientation, .unknown)
    }

    func testAFailureMakesTheStatesUnknownButAnEndKeepsThem() {
        for error in [nil, OtolithError(.io, "Broken.")] {
            let simulation = Simulation()
            simulation.hold(.upright, for: 1)
            simulation.send(.end(error))
            XCTAssertEqual(simulation.events.last?.state.status, error == nil ? .ended : .failed)
            XCTAssertEqual(
                simulation.pipeline.state.tilt.position, error == nil ? .vertical : .unknown)
        }
    }

    func testExtremeTimesAreSurvivedAndEventsStayInOrder() {
        for first: Int64 in [.min, -1, .max - 1] {
            let simulation = Simulation(.all)
            for time: Int64 in [first, .min, 0, 1 << 61, .max, .max, 5] {
                simulation.send(.sample(Sample(time: time, accel: Vector3(0, 9.8, 0))))
                simulation.send(.base(time: time, accel: Vector3(0, 0, 9.8)))
                simulation.send(.stalled(time: time, reason: "\(time)"))
            }
            let times = simulation.events.map(\.elapsed)
            XCTAssertEqual(times, times.sorted())
            XCTAssertEqual(times.first, 0)
        }
    }

    func testANoisySensorThatFreezesStallsUntilItMoves() {
        let simulation = Simulation()
        simulation.hold(.upright, for: 2)
        simulation.noise = 0
        simulation.hold(.upright, for: 2)
        XCTAssert(simulation.pipeline.state.message.contains("frozen"))
        simulation.noise = 0.02
        simulation.hold(.upright, for: 1)
        XCTAssertEqual(simulation.statuses, [.running, .stalled, .running])
        XCTAssertEqual(positions(simulation), [.vertical, .unknown, .vertical])
    }

    /// Steps of 16 mg over 2 mg of noise, as from an 8-bit part, handled and then put down.
    func testAQuietCoarseSensorIsNotFrozen() {
        for pose in [0.0, 0.003, 0.006, 0.008] {
            let simulation = Simulation(.level)
            simulation.noise = 0
            func coarse(_ noise: Double) -> Vector3 {
                let v = (Vector3(pose, 0, -1) + simulation.jitter(noise)) * 64
                return Vector3(v.x.rounded(), v.y.rounded(), v.z.rounded()) * (1 / 64)
            }
            simulation.run(for: 5) { _ in (coarse(0.1), nil) }
            simulation.run(for: 120) { _ in (coarse(0.002), nil) }
            XCTAssertEqual(simulation.statuses, [.running], "\(pose)")
            XCTAssertEqual(simulation.pipeline.state.level.state, .level)
        }
    }

    func testACoarseSensorThatFlickeredAtRestCanFreeze() {
        let simulation = Simulation()
        simulation.noise = 0
        simulation.run(for: 5) { _ in
            let v = simulation.jitter(3)
            return (.upright + Vector3(v.x.rounded(), v.y.rounded(), v.z.rounded()) * 0.001, nil)
        }
        simulation.hold(.upright, for: 2)
        XCTAssertEqual(simulation.statuses, [.running, .stalled])
    }

    func testTheDemoShowsEveryStateOfEveryDetector() {
        let simulation = Simulation(.all)
        let demo = DemoReader(repeats: false)
        while simulation.pipeline.state.status != .ended { simulation.send(demo.next()) }
        func seen<Value>(_ kind: Monitor.Event.Kind, _ field: (Monitor.State) -> Value) -> Set<
            Value
        > {
            Set(simulation.events(kind).map { field($0.state) })
        }
        XCTAssertEqual(seen(.tilt) { $0.tilt }.count, 9 + 2)
        XCTAssert(seen(.level) { $0.level.state }.isSuperset(of: [.level, .outOfLevel, .tipped]))
        XCTAssertEqual(
            seen(.orientation) { $0.orientation },
            [.normal, .bottomUp, .leftUp, .rightUp, .faceUp, .faceDown])
        XCTAssertEqual(
            seen(.hinge) { $0.hinge.posture }, [.unknown, .closed, .laptop, .tent, .tablet])
        XCTAssertEqual(
            seen(.motion) { $0.motion.state }, [.still, .moving, .shake, .freeFall, .impact])
        XCTAssertEqual(simulation.statuses, [.running, .ended])
    }
}
