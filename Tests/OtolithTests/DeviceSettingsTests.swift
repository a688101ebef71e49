import Foundation
import Otolith
import XCTest

final class DeviceSettingsTests: XCTestCase {
    func testAFilterCorrectsItsSamplesAndKeepsItsState() throws {
        var configuration = Monitor.Configuration()
        configuration.device.axes = Matrix3("0, 1, 0; -1, 0, 0; 0, 0, 1")
        configuration.device.accel.scale = 10
        var fusion = try Fusion(configuration)
        for step in 0..<500 {
            let hiss = Vector3(1, -1, 1) * (step % 2 == 0 ? 1e-4 : -1e-4)
            fusion.update(
                Sample(
                    time: Int64(step) * 10_000_000, accel: Vector3(-0.981, 0, 0) + hiss,
                    gyro: Vector3(0.05, 0, 0) + hiss))
        }
        XCTAssertEqual(fusion.gravity.y, -1, accuracy: 1e-4)

        let path = NSTemporaryDirectory() + UUID().uuidString
        defer { unlink(path) }
        var next = try Fusion(configuration)
        XCTAssertFalse(try next.loadState(from: path))
        try fusion.saveState(to: path)
        XCTAssertTrue(try next.loadState(from: path))
        XCTAssertEqual(next.deviceMotion.gyroBias.y, -0.05, accuracy: 1e-3)
    }

    func testAValueThatIsAssignedDirectlyIsCheckedToo() {
        var configuration = Monitor.Configuration()
        configuration.device.gyro.axes = Matrix3("1, 0, 0; 0, 2, 0; 0, 0, 1")
        XCTAssertThrowsError(try Fusion(configuration))
        XCTAssertThrowsError(try Log(.demo, configuration: configuration))
        XCTAssertThrowsError(try Monitor(.push, configuration: configuration))
    }
}
