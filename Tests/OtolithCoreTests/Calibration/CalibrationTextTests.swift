import OtolithModel
import XCTest

final class CalibrationTextTests: XCTestCase {
    func testReadsWhatItWrites() throws {
        var calibration = Calibration()
        XCTAssertEqual(try Calibration(text: calibration.description), calibration)
        calibration.matrix = Matrix3.squareTurns[5]
        calibration.sign = .inverted
        calibration.accelOffset = Vector3(0.1, -0.25, 1e-7)
        calibration.accelScale = Vector3(1, 0.98, 1.02)
        calibration.gyroBias = Vector3(0.001, 0, -0.02)
        calibration.hardIron = Vector3(-120.5, 3, 44)
        calibration.softIron = Matrix3("1.1, 0.01, 0; 0.01, 0.9, 0; 0, 0, 1")
        XCTAssertEqual(try Calibration(text: calibration.description), calibration)
    }

    func testReadsAFileAsPeopleEditIt() throws {
        let text = "\u{FEFF}# mine\r\notolith-calibration\t1\r\n\r\n  Sign=inverted # seen\r\n"
        XCTAssertEqual(try Calibration(text: text).sign, .inverted)
    }

    func testNamesTheLineAndTheFault() {
        let heading = "otolith-calibration 1\n"
        for (text, message) in [
            ("", "starts with"), ("otolith-calibration 2", "Upgrade"),
            (heading + "colour = red", "Line 2: \"colour\" is not one of matrix, sign"),
            (heading + "sign = normal\n\nsign = normal", "Line 4: sign is given twice"),
            (heading + "gyro_bias = 0,1, 0,2, 0,3", "three numbers"),
            (heading + "gyro_bias = nan, 0, 0", "three numbers"),
            (heading + "accel_scale = 0, 1, 1", "from 0.5 to 2"),
            (heading + "matrix = 1, 0, 0; 1, 0, 0; 0, 0, 1", "not singular"),
            (heading + "matrix", "must be a matrix"),
        ] {
            XCTAssertThrowsError(try Calibration(text: text)) {
                XCTAssertEqual(($0 as? OtolithError)?.code, .data)
                XCTAssertTrue("\($0)".contains(message), "\($0)")
            }
        }
    }

    func testAMountMatrixIsReadByRows() throws {
        let matrix = try XCTUnwrap(Matrix3("0, 1, 0; -1, 0, 0; 0, 0, 1"))
        XCTAssertEqual(matrix * Vector3(1, 2, 3), Vector3(2, -1, 3))
        XCTAssertEqual(matrix.description, "0, 1, 0; -1, 0, 0; 0, 0, 1")
        XCTAssertEqual(matrix * matrix.inverse, .identity)
    }
}
