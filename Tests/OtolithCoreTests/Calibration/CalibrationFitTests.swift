import OtolithModel
import XCTest

final class CalibrationFitTests: XCTestCase {
    private var bench = CalibrationBench(seed: 1)

    private func assertRefused(
        _ reason: String, line: UInt = #line, _ fit: (inout Calibration) throws -> Double
    ) {
        var calibration = Calibration()
        XCTAssertThrowsError(try fit(&calibration), line: line) {
            XCTAssertTrue("\($0)".contains(reason), "\($0)", line: line)
        }
        XCTAssertEqual(calibration, Calibration(), line: line)
    }

    private func sixRests(count: Int = 150) -> [[Vector3]] {
        CalibrationBench.sides.map { bench.rest($0, count: count) }
    }

    func testRecoversAllMountingsAndSignsWithTheirErrors() throws {
        XCTAssertEqual(Set(Matrix3.squareTurns).count, 24)
        var worst = (tilt: 0.0, heading: 0.0)
        for index in 0..<48 {
            bench = CalibrationBench(seed: index)
            bench.matrix = Matrix3.squareTurns[index / 2]
            bench.sign = AccelSign.allCases[index % 2]
            let rests = sixRests()
            let tumble = bench.tumble()
            var found = Calibration()
            try found.fitAccel(rests.flatMap { bench.handling() + $0 })
            try found.fitMounting(upright: rests[0], faceUp: rests[1], onLeftEdge: rests[2])
            try found.fitGyro(bench.gyroAtRest())
            try found.fitMag(tumble.mag, accel: tumble.accel)

            XCTAssertEqual(found.matrix, bench.matrix)
            XCTAssertEqual(found.sign, bench.sign)
            XCTAssertLessThan(degrees((try XCTUnwrap(found.gyroBias) - bench.bias).length), 0.06)
            let errors = bench.errors(of: try Calibration(text: found.description))
            worst = (max(worst.tilt, errors.tilt), max(worst.heading, errors.heading))
        }
        print("worst tilt \(worst.tilt.fixed(3))°, worst heading \(worst.heading.fixed(3))°")
        XCTAssertLessThan(worst.tilt, 0.3)
        XCTAssertLessThan(worst.heading, 2)
        XCTAssertGreaterThan(bench.errors(of: Calibration()).tilt, 1)
    }

    func testTurnsAMagnetometerWhoseAxesAreNotTheAccelerometers() throws {
        bench.magTurn = try XCTUnwrap(Matrix3("0, 1, 0; 1, 0, 0; 0, 0, -1"))
        let tumble = bench.tumble()
        var found = Calibration()
        try found.fitAccel(Array(sixRests().joined()))
        try found.fitMag(tumble.mag)
        XCTAssertGreaterThan(bench.errors(of: found).heading, 90)
        try found.fitMag(tumble.mag, accel: tumble.accel)
        XCTAssertLessThan(bench.errors(of: found).heading, 2)
    }

    func testIgnoresWildAndDamagedReadings() throws {
        var mag = bench.tumble().mag
        for index in stride(from: 0, to: mag.count, by: 40) { mag[index] += bench.noise(30) }
        let damage = [Vector3(.nan, 0, 0), Vector3(1e300, 0, .infinity), Vector3(4900, 0, 0)]
        var found = Calibration()
        try found.fitAccel(sixRests().flatMap { damage + $0 })
        try found.fitMag(damage + mag)
        let errors = bench.errors(of: found)
        XCTAssertLessThan(errors.tilt, 0.3)
        XCTAssertLessThan(errors.heading, 2)
    }

    func testFitsACoarseAccelerometer() throws {
        let step = 0.04
        let readings = sixRests().joined().map {
            Vector3(($0.x / step).rounded(), ($0.y / step).rounded(), ($0.z / step).rounded())
                * step
        }
        var found = Calibration()
        try found.fitAccel(readings)
        XCTAssertLessThan(bench.errors(of: found).tilt, 0.3)
    }

    func testFindsTheGyroscopesBiasBetweenTurns() throws {
        let turn = bench.gyroAtRest(count: 100).map { $0 + Vector3(0, 0, 0.3) }
        var found = Calibration()
        try found.fitGyro(bench.gyroAtRest() + bench.handling() + turn + bench.gyroAtRest())
        XCTAssertLessThan(degrees((try XCTUnwrap(found.gyroBias) - bench.bias).length), 0.05)
    }

    func testRefusesPoorPoses() {
        let rests = sixRests()
        assertRefused("never still") { try $0.fitAccel([]) }
        assertRefused("never still") { try $0.fitAccel(bench.handling(count: 900)) }
        assertRefused("along the chip's -x.") { try $0.fitAccel(Array(rests.dropLast().joined())) }
        assertRefused("in m/s²") { try $0.fitAccel(rests.joined().map { $0 * 0.102 }) }
        assertRefused("no working") { try $0.fitAccel(rests.joined().map { $0 * 1.35 }) }
        assertRefused("differs by") { try $0.fitAccel(rests.joined() + rests[0].map { $0 * 1.05 }) }
        bench.accelNoise = 0.2
        assertRefused("Hold them longer") { try $0.fitAccel(Array(sixRests(count: 40).joined())) }
    }

    func testRefusesPosesThatShowNoMounting() {
        let rests = sixRests()
        for (reason, third) in [
            ("right angle", rests[3]), ("no readings", []), ("moved", bench.handling()),
            ("right angle", bench.rest(Vector3(1, 1, 0).normalized)),
        ] {
            assertRefused(reason) {
                try $0.fitMounting(upright: rests[0], faceUp: rests[1], onLeftEdge: third)
            }
        }
    }

    func testRefusesAGyroscopeThatWasNotAtRest() {
        assertRefused("not still") { try $0.fitGyro(bench.gyroAtRest(count: 30)) }
        assertRefused("not still") { try $0.fitGyro(bench.handling(count: 300)) }
        assertRefused("too much") {
            try $0.fitGyro(bench.gyroAtRest().map { $0 + Vector3(1, 0, 0) })
        }
    }

    func testRefusesPoorFields() {
        let mag = bench.tumble(count: 800).mag
        let flat = (0..<400).map {
            let turn = Quaternion(rotation: Vector3(0, 0, Double($0) / 30))
            return turn.rotate(CalibrationBench.field) + bench.noise(0.5)
        }
        assertRefused("are needed") { try $0.fitMag([]) }
        assertRefused("are needed") { try $0.fitMag(Array(repeating: mag[0], count: 500)) }
        assertRefused("rock or tilt") { try $0.fitMag(flat) }
        assertRefused("in µT") { try $0.fitMag(mag.map { $0 * 0.01 }) }
        assertRefused("turn") { try $0.fitMag(mag.map { _ in mag[0] + bench.noise(0.5) }) }
        assertRefused("magnets") {
            try $0.fitMag(mag[..<400] + mag[400...].map { $0 + Vector3(25, 0, 0) })
        }
        assertRefused("as many") { try $0.fitMag(mag, accel: []) }
        XCTAssertLessThan(Calibration.coverage(of: flat), 1)
        XCTAssertEqual(Calibration.coverage(of: mag), 1)
    }

    func testTheGuideTakesEachPoseOnlyWhenItIsTheOneAskedFor() throws {
        bench.matrix = Matrix3.squareTurns[7]
        var guide = PoseGuide()
        var time: Int64 = 0
        func show(_ readings: [Vector3]) throws -> [PoseGuide.Progress] {
            try readings.map {
                time += 10_000_000
                return try guide.add($0, at: time)
            }
        }
        for (index, side) in CalibrationBench.sides.enumerated() {
            XCTAssertEqual(try show(bench.handling()).last, .moving)
            if index > 0 {
                let previous = bench.rest(CalibrationBench.sides[index - 1], count: 300)
                XCTAssertEqual(try show(previous).last, .wrongPose)
            }
            XCTAssertEqual(try show(bench.rest(side, count: 200)).count { $0 == .taken }, 1)
        }
        XCTAssertTrue(guide.isFinished)
        var found = Calibration()
        try found.fitAccel(poses: guide.poses)
        try found.fitMounting(poses: guide.poses)
        XCTAssertLessThan(bench.errors(of: found).tilt, 0.3)
    }
}
