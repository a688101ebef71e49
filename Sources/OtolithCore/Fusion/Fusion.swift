/// Turns samples into gravity, attitude and the rest of `Motion`.
public struct Fusion: Sendable {
    private let accelRange: Double
    private let gyroRange: Double
    private var state = Motion.unknown
    private var accelTime: Int64?
    private var gyroTime: Int64?
    private var age = 0.0

    /// The ranges are the largest reading on one axis, in m/s² and rad/s.
    public init(accelRange: Double? = nil, gyroRange: Double? = nil) {
        self.accelRange = accelRange ?? .infinity
        self.gyroRange = gyroRange ?? .infinity
    }

    /// `motion.gravity`, at less cost.
    public var gravity: Vector3 { state.gravity }

    /// The estimate after the latest sample.
    public var motion: Motion { state }

    /// Takes the next sample. Damaged readings are passed over. Never traps or allocates.
    public mutating func update(_ sample: Sample) {
        func since(_ time: Int64?) -> Double {
            time.map { abs(seconds(sample.time) - seconds($0)) } ?? .infinity
        }
        state.time = sample.time
        state.flags = []
        if let gyro = sample.gyro, gyro.length < 100 {
            let step = since(gyroTime)
            if step < 0.5 { state.attitude = state.attitude * Quaternion(rotation: gyro * step) }
            state.rotationRate = gyro
            gyroTime = sample.time
            if gyro.length >= gyroRange { state.flags.insert(.clipped) }
        }
        if since(gyroTime) < 0.5 { state.flags.insert(.hasGyro) }
        if let accel = sample.accel, accel.length < 4000, accel.length > 0 {
            let step = since(accelTime)
            age = step < 0.5 ? age + step : 0
            let isTurning = state.flags.contains(.hasGyro) && state.rotationRate.length > 0
            let gain = age > 0 ? min(1, step / min(age, isTurning ? 1 : 0.1)) : 1
            let seen = state.attitude.rotate(accel) * (gain / standardGravity)
            let up = (seen + Vector3(0, 0, 1 - gain)).normalized
            let axis = Vector3(up.y, -up.x, 0)
            let size = (axis.dot(axis) + (1 + up.z) * (1 + up.z)).squareRoot()
            let turn =
                size > 1e-9
                ? Quaternion(w: (1 + up.z) / size, x: axis.x / size, y: axis.y / size, z: 0)
                : Quaternion(w: 0, x: 1, y: 0, z: 0)
            state.attitude = turn * state.attitude
            state.userAcceleration = accel * (-1 / standardGravity) + state.attitude.matrix.z
            state.tiltError = 1 + 2 / (1 + 10 * age)
            accelTime = sample.time
            if accel.length >= accelRange { state.flags.insert(.clipped) }
        }
        if accelTime != nil { state.gravity = -state.attitude.matrix.z }
        if since(accelTime) < 0.5 { state.flags.insert(.hasAccel) }
        if age < 1 { state.flags.insert(.converging) }
    }

    /// One motion for each sample.
    public static func smooth(_ samples: [Sample]) -> [Motion] {
        var fusion = Fusion()
        return samples.map {
            fusion.update($0)
            return fusion.motion
        }
    }
}
