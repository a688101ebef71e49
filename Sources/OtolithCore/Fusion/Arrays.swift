/// Samples in a caller's memory: for each, a time and three numbers from each sensor.
package struct SampleArrays {
    package let count: Int
    let times: UnsafePointer<Int64>
    let accel, gyro, mag: UnsafePointer<Double>?

    package init(
        count: Int, times: UnsafePointer<Int64>, accel: UnsafePointer<Double>?,
        gyro: UnsafePointer<Double>?, mag: UnsafePointer<Double>?
    ) {
        (self.count, self.times) = (count, times)
        (self.accel, self.gyro, self.mag) = (accel, gyro, mag)
    }

    fileprivate subscript(index: Int) -> Sample {
        func reading(_ numbers: UnsafePointer<Double>?) -> Vector3? {
            numbers.map { Vector3($0[3 * index], $0[3 * index + 1], $0[3 * index + 2]) }
        }
        return Sample(
            time: times[index], accel: reading(accel), gyro: reading(gyro), mag: reading(mag))
    }
}

/// Where the fields of each `Motion` go in a caller's memory. Nil leaves a field out.
package struct MotionArrays {
    package var gravity, userAcceleration, attitude, rotationRate: UnsafeMutablePointer<Double>?
    package var gyroBias, heading, tiltError: UnsafeMutablePointer<Double>?
    package var flags: UnsafeMutablePointer<UInt32>?

    package init() {}

    @inline(always) func store(_ motion: Motion, at index: Int) {
        @inline(__always) func store(_ v: Vector3, in array: UnsafeMutablePointer<Double>?) {
            guard let row = array?.advanced(by: 3 &* index) else { return }
            (row[0], row[1], row[2]) = (v.x, v.y, v.z)
        }
        store(motion.gravity, in: gravity)
        store(motion.userAcceleration, in: userAcceleration)
        store(motion.rotationRate, in: rotationRate)
        store(motion.gyroBias, in: gyroBias)
        if let row = attitude?.advanced(by: 4 &* index) {
            let q = motion.attitude
            (row[0], row[1], row[2], row[3]) = (q.w, q.x, q.y, q.z)
        }
        heading?[index] = motion.heading
        tiltError?[index] = motion.tiltError
        flags?[index] = motion.flags.rawValue
    }
}

extension Fusion {
    package func smooth(_ samples: SampleArrays, into motions: MotionArrays) {
        smooth(count: samples.count, sample: { samples[$0] }, take: { motions.store($1, at: $0) })
    }
}
