import OtolithModel
import XCTest

@testable import OtolithLogs

/// Files in the shapes that apps and boards write. None needs a setting.
final class LoggerTests: LogTestCase {
    private func check(
        _ header: String, gyro: Bool = true, mag: Bool = false, delimiter: String = ",",
        line: UInt = #line, _ row: (Wobble) -> String
    ) {
        assertWobbles(
            try read(Wobble.text(header, row).swapping(",", delimiter)), gyro: gyro, mag: mag,
            line: line)
    }

    private func xyz(_ pattern: String, _ axes: [String] = ["X", "Y", "Z"]) -> String {
        axes.map { pattern.swapping("@", $0) }.joined(separator: ",")
    }

    func testPhoneApps() {
        check(
            "sep=,\n\(xyz("ACCELEROMETER @ (m/s²)")),\(xyz("GRAVITY @ (m/s²)")),\(xyz("GYROSCOPE @ (rad/s)")),"
                + "\(xyz("MAGNETIC FIELD @ (μT)")),Time since start in ms ,YYYY-MO-DD HH-MI-SS_SSS",
            mag: true, delimiter: ";"
        ) {
            "\($0.a),0,0,9.8,\($0.w),\($0.m),\($0.ms),2024-01-02 10:00:\($0.clock.swapping(".", ":"))"
        }
        check(
            "loggingTime(txt),locationTimestamp_since1970(s),accelerometerTimestamp_sinceReboot(s),"
                + "\(xyz("accelerometerAcceleration@(G)")),gyroTimestamp_sinceReboot(s),\(xyz("gyroRotation@(rad/s)"))"
        ) {
            "2024-08-22T14:12:\($0.clock)+02:00,1724328727,6\($0.s),\($0.cells($0.accel * (-1 / 9.80665))),6\($0.s),\($0.w)"
        }
        check(
            "@ HyperIMU\n@ Date:Thu May 21 15:07:17 2020 Sampling Rate:40ms\n\n"
                + "\(xyz("linear_Acceleration.@")),\(xyz("icm45631_accelerometer.@")),\(xyz("icm45631_gyroscope.@"))"
        ) { "0.01,0.02,0.03,\($0.a),\($0.w)" }
        check("time,\(xyz("gF@", ["x", "y", "z"])),ax,ay,az,wx,wy,wz,") {
            "9:05:\($0.ms / 1000):\($0.ms % 1000),\($0.g),0.1,0.2,0.1,\($0.w),"
        }
        check("Timestamp,X,Y,Z", gyro: false) { "25-Dec-2024 10:00:\($0.clock),\($0.a)" }
        check("Zeit (s),\(xyz("Beschleunigung @ (m/s^2)")),\(xyz("Gyroskop @ (rad/s)"))") {
            "\($0.s),\($0.a),\($0.w)"
        }
        check("time,\(xyz("gravity.@")),\(xyz("rotationRate.@")),\(xyz("userAcceleration.@"))") {
            "\($0.s),\($0.cells($0.accel * (-1 / 9.80665) - Vector3(0.1, 0, 0))),\($0.w),0.1,0,0"
        }
    }

    func testWearables() {
        check(
            "\"sep=,\"\nShimmer_8665_Timestamp_Unix_CAL,\(xyz("Shimmer_8665_Accel_LN_@_CAL")),\(xyz("Shimmer_8665_Gyro_@_CAL")),\n"
                + "ms,\(xyz("m/(s^2)")),\(xyz("deg/s")),", delimiter: "\t"
        ) { "\(1.7e12 + $0.t * 1000),\($0.a),\($0.dps)," }
        check(
            "DeviceTag:,7\nOutputRate:,25Hz\n\nPacketCounter,SampleTimeFine,\(xyz("Euler_@")),\(xyz("Acc_@")),\(xyz("Gyr_@"))"
        ) {
            "\($0.index), \((4_294_007_296 + $0.us) % (1 << 32)), 1, 2, 3, \($0.a), \($0.dps), "
        }
        check("// Device: MTi\nPacketCounter,SampleTimeFine,\(xyz("Acc_@")),\(xyz("Gyr_@"))") {
            "\($0.index),\($0.ms * 10),\($0.a),\($0.w)"
        }
        check(
            "// Update Rate: 25.0Hz\nPacketCounter,SampleTimeFine,\(xyz("Acc_@")),\(xyz("Gyr_@"))"
        ) {
            "\((65_500 + $0.index) % 65_536),,\($0.a),\($0.w)"
        }
        check("Phone timestamp,sensor timestamp [ns],\(xyz("@ [mg]"))", gyro: false, delimiter: ";")
        {
            "2024-01-01T10:00:0\($0.ms / 1000).000,\(599_616_000_000_000_000 + $0.us * 1000),\($0.cells($0.accel * 101.97, decimals: 0))"
        }
        check(
            "--- ActiGraph date format M/d/yyyy at 25 Hz ---\nStart Time 09:06:00\n---\n\(xyz("Accelerometer @"))",
            gyro: false
        ) { $0.g }
    }

    func testBoards() {
        check(
            "time,DeviceName,\(xyz("Acc@(g)")),\(xyz("As@(°/s)")),\(xyz("Angle@(°)")),\(xyz("H@(uT)"))",
            mag: true, delimiter: "\t"
        ) {
            "2024-3-9 7:48:\($0.clock),WT901(00:0C:BF:19),\($0.g),\($0.dps),1,2,3,\($0.m)"
        }
        check("rtcDate,rtcTime,aX,aY,aZ,gX,gY,gZ,mX,mY,mZ,imu_degC,output_Hz,", mag: true) {
            "01/02/2000,00:00:\($0.clock),\($0.cells($0.accel * 101.97)),\($0.dps),\($0.m),20.5,25.0,"
        }
        check(
            " # Data format: \"%int(ChipTimeUS),\(xyz("%float(RawGyro@)")),\(xyz("%float(RawAccel@)"))\""
        ) {
            "\($0.us),\($0.w),\($0.g)"
        }
        check("millis,AcX,AcY,AcZ", gyro: false) {
            "\($0.ms),\($0.cells($0.accel * (16384 / 9.80665), decimals: 0))"
        }
        check("时间,\(xyz("加速度@(g)")),\(xyz("角速度@(°/s)"))") { "\($0.s),\($0.g),\($0.dps)" }
        check("10:00:00.000 -> Found it\n10:00:00.000 -> aX,aY,aZ,gX,gY,gZ") {
            "10:00:\($0.clock) -> \($0.g),\($0.dps)"
        }
        check("", gyro: false) { "ms:\($0.ms),ax:\($0.accel.x),ay:\($0.accel.y),az:\($0.accel.z)" }
        check("", gyro: false, delimiter: " ") {
            "t: \($0.s),ax: \($0.accel.x),ay: \($0.accel.y),az: \($0.accel.z)"
        }
    }

    func testHomeMadeHeaders() {
        check(
            "Relative Time (s),time_delta,X-Acceleration,Y-Acceleration,Z-Acceleration", gyro: false
        ) { "\($0.s),0.04,\($0.a)" }
        check("Timestamp,Milliseconds,X,Y,Z", gyro: false) {
            "2024-01-01 10:00:0\($0.ms / 1000),\($0.ms),\($0.a)"
        }
        check(";Title, a logger\n;Headers, time,Ax,Ay,Az", gyro: false) { "\($0.s),\($0.a)" }
        check("time,,ax,,ay,,az", gyro: false, delimiter: "\t") { "\($0.s),\($0.a)" }
        check("time,acc1,acc2,acc3,gyr1,gyr2,gyr3") { "\($0.index + 1),\($0.s),\($0.a),\($0.w)" }
    }

    func testRobotsAndDrones() {
        let indices = ["0", "1", "2"]
        check(
            "timestamp,\(xyz("gyro_rad[@]", indices)),gyro_integral_dt,accelerometer_timestamp_relative,\(xyz("accelerometer_m_s2[@]", indices))"
        ) {
            "\($0.us + 5000),\($0.w),4000,0,\($0.a)"
        }
        check(
            "GYROFLOW IMU LOG\nversion,1.3\ntscale,0.04\ngscale,0.001\nascale,0.0005\nt,gx,gy,gz,ax,ay,az"
        ) {
            "\($0.index),\($0.cells($0.gyro * 1000, decimals: 0)),\($0.cells($0.accel * (2000 / 9.80665), decimals: 0))"
        }
        check("#timestamp [ns],\(xyz("w_RS_S_@ [rad s^-1]")),\(xyz("a_RS_S_@ [m s^-2]"))") {
            "\(1_520_530_308_000_000_000 + $0.us * 1000),\($0.w),\($0.a)"
        }
        check("# timestamp[s] wx wy wz ax ay az", delimiter: "  ") { "\($0.s),\($0.w),\($0.a)" }
        check(
            "Time,header.seq,header.stamp.secs,header.stamp.nsecs,\(xyz("angular_velocity.@")),\(xyz("linear_acceleration.@"))"
        ) {
            "\($0.t * 2),\($0.index),\(100 + $0.ms / 1000),\($0.ms % 1000 * 1_000_000),\($0.w),\($0.a)"
        }
        let nine = String(repeating: ",0.0", count: 9)
        check("") {
            "\(100 + $0.ms / 1000),\($0.ms % 1000 * 1_000_000),imu_link,0,0,0,1\(nine),\($0.w)\(nine),\($0.a)\(nine)"
        }
    }

    func testEachSensorOnRowsOfItsOwn() {
        check("timestamp,sensor,x,y,z") {
            "\($0.ms),TYPE_GYROSCOPE,\($0.w)\n\($0.ms),TYPE_ACCELEROMETER,\($0.a)\n\($0.ms),LIGHT,5"
        }
        check("time,\(xyz("acc@")),\(xyz("gyro@"))") { "\($0.s),\($0.a),,,\n\($0.s),,,,\($0.w)" }
        check(
            "# Accel,utcTimeMillis,elapsedRealtimeNanos,\(xyz("Accel@Mps2"))\n# Gyro,utcTimeMillis,elapsedRealtimeNanos,\(xyz("Gyro@RadPerSec"))"
        ) { "Accel,\($0.ms),\($0.us)000,\($0.a)\nGyro,\($0.ms),\($0.us)000,\($0.w)" }
        check(
            "FMT, 129, 45, IMU, QBffffff, TimeUS,I,\(xyz("Gyr@")),\(xyz("Acc@"))\nFMT, 130, 9, BARO, Qff, TimeUS,Alt,Press"
        ) {
            "IMU, \($0.us), 0, \($0.w), \($0.a)\nIMU, \($0.us), 1, 0,0,0,0,0,-9.8\nBARO, \($0.us), 1.5, 1013"
        }
    }

    func testTablesSideBySide() {
        check("Time (s),\(xyz("Acceleration @ (m/s^2)")),Time (s),\(xyz("Gyroscope @ (rad/s)"))") {
            let later = Wobble(at: $0.t * 1.2)
            return "\($0.s),\($0.a),\(later.s),\(later.w)"
        }
        check(",Gyroscope,,,Accelerometer,,\nTime,X,Y,Z,X,Y,Z") { "\($0.s),\($0.dps),\($0.a)" }
    }

    func testAFileForEachSensorEachAtItsOwnRate() throws {
        let header = "epoch (ms),time (01:00),elapsed (s),"
        func file(
            _ name: String, _ unit: String, rate: Double, from start: Double,
            _ cells: KeyPath<Wobble, String>
        ) throws {
            let text = Wobble.text(header + xyz("@-axis (\(unit))"), rate: rate, from: start) {
                "\(1_700_000_000_000 + $0.ms),2023-11-14T22.13.\($0.clock),\(($0.t - start).fixed(3)),\($0[keyPath: cells])"
            }
            try save(text.utf8, as: "MetaWear_2023_\(name)_25.000Hz.csv")
        }
        try file("Accelerometer", "g", rate: 25, from: 0, \.g)
        try file("Gyroscope", "deg/s", rate: 20, from: -0.01, \.dps)
        try file("Magnetometer", "a.u.", rate: 50, from: -0.03, \.m)
        try file("Linear Acceleration", "g", rate: 25, from: 0, \.w)
        try save("Notes on the run\n".utf8, as: "readme.txt")
        assertWobbles(try Reading([folder]), mag: true)
    }

    func testSensorLoggerNeedsItsMetadataForTheSign() throws {
        func file(_ name: String, _ vector: (Wobble) -> Vector3) throws {
            let text = Wobble.text("time,seconds_elapsed,z,y,x") {
                let v = vector($0)
                return "\(1_700_000_000_000_000_000 + $0.us * 1000),\($0.s),\(v.z),\(v.y),\(v.x)"
            }
            try save(text.utf8, as: name + ".csv")
        }
        try file("Accelerometer") { $0.gyro * 0.1 }
        try file("Gravity") { -$0.accel - $0.gyro * 0.1 }
        try file("Gyroscope") { $0.gyro }
        try file("Orientation") { $0.mag }
        assertRefused(try Reading([folder]), mentioning: "--accel-sign")
        assertWobbles(try Reading([folder], ["accel_sign": "inverted"]))
        try save(
            "version,device name,platform,standardisation\n3,iPhone 12,ios,false\n".utf8,
            as: "Metadata.csv")
        assertWobbles(try Reading([folder]))
        try file("Gravity") { $0.accel - $0.gyro * 0.1 }
        try save("version,device name,platform\n2,Pixel 7,android\n".utf8, as: "Metadata.csv")
        assertWobbles(try Reading([folder]))
    }

    func testSensorLoggerPrefersThePhoneAndWhatNeedsNoMetadata() throws {
        let files: [String: (Wobble) -> Vector3] = [
            "Accelerometer": { _ in Vector3(0.1, 1, 0.1) }, "Gravity": { -$0.accel * 0.99 },
            "AccelerometerUncalibrated": { $0.accel * (-1 / standardGravity) }, "Gyroscope": \.gyro,
            "WatchAccelerometerUncalibrated": { _ in Vector3(0, 0, 1) }, "WatchGyroscope": \.mag,
        ]
        for (name, vector) in files {
            let text = Wobble.text("time,seconds_elapsed,x,y,z") {
                "\($0.us)000,\($0.s),\($0.cells(vector($0)))"
            }
            try save(text.utf8, as: name + ".csv")
        }
        assertWobbles(try Reading([folder]))
    }

    func testRowsThatNameThemselvesAreKeptApart() {
        func row(_ wobble: Wobble, _ name: String, _ v: Vector3) -> String {
            "ms:\(wobble.ms),\(name)x:\(v.x),\(name)y:\(v.y),\(name)z:\(v.z)"
        }
        check("") { row($0, "g", $0.gyro) + "\n" + row($0, "a", $0.accel) }
        check("", gyro: false) {
            row($0, "a", $0.accel) + ($0.index == 9 ? "\nms:\($0.ms),temp:21,hum:40,p:1013" : "")
        }
    }
}
