import OtolithModel
import XCTest

@testable import OtolithIIO

final class MountingTests: XCTestCase {
    private let turn = "0, 1, 0; -1, 0, 0; 0, 0, 1"
    private let swap = "0, 1, 0; 1, 0, 0; 0, 0, 1"

    private func mounting(_ evidence: Mounting.Evidence) throws -> Mounting {
        try Mounting(evidence, of: "chip")
    }

    func testEachOriginReplacesTheWeakerOnes() throws {
        var evidence = Mounting.Evidence()
        func expect(_ matrix: SensorInfo.Origin, _ sign: AccelSign, _ origin: SensorInfo.Origin)
            throws
        {
            let found = try mounting(evidence)
            XCTAssertEqual([found.matrixOrigin, found.signOrigin], [matrix, origin])
            XCTAssertEqual(found.sign, sign)
        }
        try expect(.default, .normal, .default)
        evidence.sysfs = turn
        try expect(.driver, .normal, .default)
        evidence.isHIDHub = true
        try expect(.driver, .inverted, .driver)
        evidence.udev = swap
        try expect(.udev, .inverted, .udev)
        (evidence.calibration.matrix, evidence.calibration.sign) = (.identity, .normal)
        try expect(.calibration, .normal, .calibration)
        (evidence.settings.matrix, evidence.settings.sign) = (.identity, .inverted)
        try expect(.setting, .inverted, .setting)
    }

    func testAHubsSignDoesNotReachItsGyroscope() throws {
        let hub = try mounting(.init(isHIDHub: true))
        XCTAssertEqual(hub.accelMatrix, Matrix3.identity * -1)
        XCTAssertEqual(hub.rotation, .identity)
    }

    func testTheDesktopsMatrixIsARotationWhateverItsThirdRow() throws {
        for text in [swap, turn, "0, 1, 0; 1, 0, 0; 0, 0, 0"] {
            let chip = try mounting(.init(udev: text))
            XCTAssertEqual(chip.rotation.determinant, 1)
            XCTAssertEqual(chip.rotation, chip.accelMatrix)
            XCTAssertEqual(
                try mounting(.init(isFromACPI: true, sysfs: text)).rotation, chip.rotation)
            XCTAssertEqual(try mounting(.init(isHIDHub: true, udev: text)).rotation.determinant, 1)
        }
        XCTAssertTrue(try mounting(.init(sysfs: swap)).isMirror)
    }

    func testAChromebooksEntriesInUdevChangeNothing() throws {
        let display = try mounting(.init(udev: "-1, 0, 0; 0, -1, 0; 0, 0, -1"))
        let base = try mounting(.init(isInBase: true, udev: "-1, 0, 0; 0, 1, 0; 0, 0, 1"))
        for matrix in [display.accelMatrix, display.rotation, base.accelMatrix, base.rotation] {
            XCTAssertEqual(matrix, .identity)
        }
    }

    func testACompanionKeepsItsPlaceBesideTheAccelerometer() throws {
        let chip = try mounting(.init(sysfs: turn, udev: swap))
        XCTAssertEqual(chip.alignment(sysfs: Matrix3(turn), inSameDevice: false), .identity)
        XCTAssertEqual(chip.alignment(sysfs: nil, inSameDevice: true), .identity)
        XCTAssertEqual(chip.alignment(sysfs: nil, inSameDevice: false), Matrix3(turn)?.inverse)
    }

    func testRefusesASingularOrMalformedMatrixUnlessItIsReplaced() {
        for (text, word) in [("1, 0, 0; 1, 0, 0; 0, 0, 1", "singular"), ("1, 0; 0", "malformed")] {
            var evidence = Mounting.Evidence(udev: text)
            XCTAssertThrowsError(try mounting(evidence)) { XCTAssertTrue("\($0)".contains(word)) }
            evidence.settings.matrix = .identity
            XCTAssertNoThrow(try mounting(evidence))
        }
    }
}
