import OtolithCore
import OtolithHeader

extension otolith_device_motion {
    init(_ motion: DeviceMotion) {
        func array(_ v: Vector3) -> (Double, Double, Double) { (v.x, v.y, v.z) }
        let q = motion.attitude
        self.init(
            size: MemoryLayout<otolith_device_motion>.stride, time: motion.time,
            gravity: array(motion.gravity), user_acceleration: array(motion.userAcceleration),
            attitude: (q.w, q.x, q.y, q.z), rotation_rate: array(motion.rotationRate),
            gyro_bias: array(motion.gyroBias), heading: motion.heading,
            tilt_error: motion.tiltError, flags: motion.flags.rawValue)
    }
}
