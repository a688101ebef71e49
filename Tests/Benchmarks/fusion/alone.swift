// The entry points of the filter compiled alone. See alone.py.

/// The values of the constants that are being searched.
nonisolated(unsafe) let searched = UnsafeMutablePointer<Scalar>.allocate(capacity: 256)

nonisolated(unsafe) private var fusion = Fusion()

/// Starts a new filter with these constants.
@c public func start(_ constants: UnsafePointer<Double>?, _ count: Int) {
    if let constants { searched.update(from: constants, count: count) }
    fusion = Fusion()
}

@c public func run(
    _ count: Int, _ times: UnsafePointer<Int64>, _ accel: UnsafePointer<Double>?,
    _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?, _ speed: UnsafePointer<Double>?,
    _ gravity: UnsafeMutablePointer<Double>?, _ attitude: UnsafeMutablePointer<Double>?,
    _ tiltError: UnsafeMutablePointer<Double>?, _ headingError: UnsafeMutablePointer<Double>?,
    _ smooths: Bool
) {
    let samples = SampleArrays(
        count: count, times: times, accel: accel, gyro: gyro, mag: mag, speed: speed)
    var motions = MotionArrays()
    (motions.gravity, motions.attitude, motions.tiltError) = (gravity, attitude, tiltError)
    motions.headingError = headingError
    if smooths {
        let smoothed = fusion.smooth((0..<count).map { samples[$0] })
        for (index, motion) in smoothed.enumerated() { motions.store(motion, at: index) }
    } else {
        fusion.update(samples, into: motions)
    }
}
