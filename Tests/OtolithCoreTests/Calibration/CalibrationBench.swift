import Foundation
import OtolithModel

/// A simulated IMU with a known mounting and known errors, held by an unsteady hand.
struct CalibrationBench {
    /// In east-north-up axes: 50 µT, dipping by 65°.
    static let field = Vector3(0, 21.1, -45.3)
    static let up = Vector3(0, 0, standardGravity)
    /// The device axis that points up in each of the guide's poses.
    static let sides = [
        Vector3(0, 1, 0), Vector3(0, 0, 1), Vector3(1, 0, 0),
        Vector3(0, -1, 0), Vector3(0, 0, -1), Vector3(-1, 0, 0),
    ]

    var matrix = Matrix3.identity
    var sign = AccelSign.normal
    /// From the accelerometer's axes to the magnetometer's.
    var magTurn = Matrix3.identity
    var accelNoise = 0.05
    var gyroNoise = 0.003
    var magNoise = 0.5
    private(set) var offset = Vector3.zero
    private(set) var gain = Matrix3.identity
    private(set) var bias = Vector3.zero
    private(set) var hardIron = Vector3.zero
    private(set) var softIron = Matrix3.identity
    private var state: UInt64

    init(seed: Int) {
        state = UInt64(seed) &* 0x9E37_79B9_7F4A_7C15 &+ 1
        offset = noise(0.4)
        gain = Matrix3(diagonal: Vector3(1, 1, 1) + noise(0.03))
        bias = noise(0.03)
        hardIron = noise(80)
        let (stretch, skew) = (Vector3(1, 1, 1) + noise(0.08), noise(0.05))
        softIron = Matrix3(
            rows: Vector3(stretch.x, skew.x, skew.y), Vector3(skew.x, stretch.y, skew.z),
            Vector3(skew.y, skew.z, stretch.z))
    }

    mutating func noise(_ deviation: Double) -> Vector3 {
        Vector3(gaussian(), gaussian(), gaussian()) * deviation
    }

    mutating func anyAttitude() -> Quaternion {
        let (w, v) = (gaussian(), noise(1))
        let length = (w * w + v.dot(v)).squareRoot()
        return Quaternion(w: w / length, x: v.x / length, y: v.y / length, z: v.z / length)
    }

    /// What the chip reads without noise, for vectors in the device's axes.
    func exact(up: Vector3, field: Vector3 = .zero) -> Sample {
        let toChip = matrix.transposed
        return Sample(
            time: 0, accel: gain * (toChip * up * sign.factor) + offset, gyro: bias,
            mag: softIron * (magTurn * (toChip * field)) + hardIron)
    }

    /// A rest with `side` up, some 5° off square.
    mutating func rest(_ side: Vector3, count: Int = 150) -> [Vector3] {
        let up = Quaternion(rotation: noise(radians(4))).rotate(side) * standardGravity
        return (0..<count).map { _ in (exact(up: up).accel ?? .zero) + noise(accelNoise) }
    }

    mutating func handling(count: Int = 70) -> [Vector3] { (0..<count).map { _ in noise(6) } }

    mutating func gyroAtRest(count: Int = 200) -> [Vector3] {
        (0..<count).map { _ in bias + noise(gyroNoise) }
    }

    /// Readings in all attitudes, with the hand's own acceleration.
    mutating func tumble(count: Int = 400) -> (mag: [Vector3], accel: [Vector3]) {
        var result: (mag: [Vector3], accel: [Vector3]) = ([], [])
        for _ in 0..<count {
            let attitude = anyAttitude()
            let sample = exact(up: attitude.rotate(Self.up), field: attitude.rotate(Self.field))
            result.mag.append((sample.mag ?? .zero) + noise(magNoise))
            result.accel.append((sample.accel ?? .zero) + noise(1))
        }
        return result
    }

    /// The worst errors that `calibration` leaves over many attitudes, in degrees.
    mutating func errors(of calibration: Calibration) -> (tilt: Double, heading: Double) {
        var worst = (tilt: 0.0, heading: 0.0)
        for _ in 0..<100 {
            let attitude = anyAttitude()
            let sample = calibration.apply(
                to: exact(up: attitude.rotate(Self.up), field: attitude.rotate(Self.field)))
            let up = attitude.inverse.rotate(sample.accel ?? .zero)
            let east = attitude.inverse.rotate(sample.mag ?? .zero).cross(up)
            worst.tilt = max(worst.tilt, degrees(atan2(hypot(up.x, up.y), up.z)))
            worst.heading = max(worst.heading, abs(degrees(atan2(east.y, east.x))))
        }
        return worst
    }

    private mutating func gaussian() -> Double {
        (-2 * log(uniform())).squareRoot() * cos(2 * .pi * uniform())
    }

    private mutating func uniform() -> Double {
        state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        return (Double(state >> 11) + 0.5) / Double(1 << 53)
    }
}
