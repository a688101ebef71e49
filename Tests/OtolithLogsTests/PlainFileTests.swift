import Foundation
import OtolithCore
import XCTest

@testable import OtolithLogs

final class PlainFileTests: LogTestCase {
    func testRowsBecomeSamplesAfterADescription() throws {
        let reading = try read("t,ax,ay,az,gx,gy,gz\n0,0,1,9.8,1,2,3\n0.01,0,1,9.7,,,\n")
        XCTAssertEqual(reading.info?.rate, 100)
        XCTAssertEqual(
            reading.samples,
            [
                Sample(time: 0, accel: Vector3(0, 1, 9.8), gyro: Vector3(1, 2, 3)),
                Sample(time: 10_000_000, accel: Vector3(0, 1, 9.7)),
            ])
        XCTAssertEqual(reading.notes, "")
    }

    func testCancelEndsAWaitForAPipe() throws {
        XCTAssertEqual(mkfifo(folder + "/pipe", 0o600), 0)
        let reader = try LogReader(paths: [folder + "/pipe"], settings: LogSettings())
        Thread.detachNewThread {
            usleep(20_000)
            reader.cancel()
        }
        XCTAssertEqual(reader.next(), .end(nil))
    }
}
