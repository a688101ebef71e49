/// Turns samples into gravity, attitude and the rest of `DeviceMotion`, with 3, 6 or 9 axes.
///
/// Each sample is only integrated. Five times a second, a Kalman filter corrects the result.
/// docs/fusion.md has the method and its limits.
public struct Fusion: Sendable {
    ///     following -- the gyroscope is heard --> aligning -- a second at most --> tracking
    ///               <- it is silent or frozen --           <-------- a gap --------
    enum Mode {
        /// The accelerometer alone, smoothed.
        case following
        /// The gyroscope, with the mean force so far as the vertical.
        case aligning
        case tracking
    }

    /// Seconds between steps: just under a fifth, so that round rates give even blocks.
    static let blockLength = 0.195

    // These come first, so that their lanes are aligned whenever the whole is.
    var covariance = LiveCovariance(sensors: SensorNoise().prior)
    var strapdown = Strapdown()
    var gyroscope: Channel
    var accelerometer: Channel
    var magnetometer = Channel(range: nil, smallestRange: 1e6, limits: 1e-10..<1e6)
    var time: Int64 = 0
    /// The latest usable readings.
    var accel = Vector3.zero
    var gyro = Vector3.zero
    var mode = Mode.following
    /// The gyroscope is stuck at `gyro`.
    var isFrozen = false
    var clipTime: Int64?

    var errors = SensorErrors()
    var alignment = Alignment()
    var track = Track()
    var rest = Rest()
    var compass = Compass()
    /// What only a step changes of the `DeviceMotion`.
    var summary = (gyroBias: Vector3.zero, tiltError: 180.0, flags: DeviceMotion.Flags.converging)

    /// If the smoother asks: the latest step, the mean field in it, and counts of steps and restarts.
    var journal = (isKept: false, step: Step(), field: Vector3?.none, steps: 0, restarts: 0)

    /// The ranges are the largest reading on one axis, in m/s² and rad/s. Without them, clipping
    /// is recognised once a sensor has read exactly the same extreme a few times.
    public init(accelRange: Double? = nil, gyroRange: Double? = nil) {
        // No accelerometer reads exactly zero, even in free fall.
        accelerometer = Channel(
            range: accelRange, smallestRange: 2 * standardGravity,
            limits: 1e-10..<400 * standardGravity)
        gyroscope = Channel(
            range: gyroRange, smallestRange: 125 * degree, limits: 0..<7000 * degree)
    }

    /// Starts afresh if the source's ranges are not this filter's.
    package mutating func adopt(rangesOf info: SourceInfo) {
        let fresh = Fusion(accelRange: info.accelRange, gyroRange: info.gyroRange)
        if fresh.accelerometer.range != accelerometer.range
            || fresh.gyroscope.range != gyroscope.range
        {
            self = fresh
        }
    }

    /// Takes the next sample. Any sensor may be absent from it, and damaged readings are passed
    /// over. Never traps or allocates.
    public mutating func update(_ sample: Sample) {
        let readings = (sample.accel ?? .zero, sample.gyro ?? .zero, sample.mag ?? .zero)
        withUnsafePointer(to: readings) {
            let numbers = UnsafeRawPointer($0).assumingMemoryBound(to: Double.self)
            update(
                time: sample.time, accel: sample.accel == nil ? nil : numbers,
                gyro: sample.gyro == nil ? nil : numbers + 3,
                mag: sample.mag == nil ? nil : numbers + 6)
        }
    }

    /// `deviceMotion.gravity`, at less cost.
    public var gravity: Vector3 {
        @inline(__always) get { alignment.hasPose ? .zero - strapdown.attitude.up : .zero }
    }

    /// The estimate after the latest sample.
    public var deviceMotion: DeviceMotion { currentMotion }

    /// The same for a filter in a class or behind a pointer, which a getter would first copy whole.
    package mutating func deviceMotionInPlace() -> DeviceMotion { currentMotion }

    /// A public getter cannot be forced inline.
    var currentMotion: DeviceMotion {
        @inline(always) get {
            let hasAccel = accelerometer.isHeard(at: time)
            let hasGyro = gyroscope.isHeard(at: time) && !isFrozen
            var flags = summary.flags
            if hasAccel { flags.insert(.hasAccel) } else { flags.remove(.atRest) }
            if hasGyro { flags.insert(.hasGyro) }
            if magnetometer.isHeard(at: time) {
                flags.insert(.hasMag)
            } else {
                flags.remove(.fieldDisturbed)
            }
            if let clipTime, (time &- clipTime).magnitude <= Channel.patience {
                flags.insert(.clipped)
            }
            let gravity = self.gravity
            return DeviceMotion(
                time: time, gravity: gravity,
                userAcceleration: hasAccel ? accel * (-1 / standardGravity) - gravity : .zero,
                attitude: compass.orient(strapdown.attitude).quaternion,
                rotationRate: hasGyro ? gyro - summary.gyroBias : .zero, gyroBias: summary.gyroBias,
                tiltError: hasAccel || hasGyro && mode == .tracking ? summary.tiltError : 180,
                flags: flags)
        }
    }

    /// The work for each sample. Returns whether a step is due.
    @inline(__always) mutating func integrate(
        time: Int64, accel: UnsafePointer<Double>?, gyro: UnsafePointer<Double>?,
        mag: UnsafePointer<Double>?
    ) -> Bool {
        self.time = time
        strapdown.settle()
        if strapdown.block.turn.w >= strapdown.block.strideEnd { strapdown.endStride() }
        if let gyro = gyro.map(Vector3.init(at:)) {
            if let step = gyroscope.usualStep(to: time, reading: gyro) {
                take(gyro: gyro, step: step)
            } else {
                examine(gyro: gyro)
            }
        }
        if let accel = accel.map(Vector3.init(at:)) {
            if let step = accelerometer.usualStep(to: time, reading: accel) {
                take(accel: accel, step: step)
            } else {
                examine(accel: accel)
            }
        }
        if let mag = mag.map(Vector3.init(at:)) {
            if let step = magnetometer.usualStep(to: time, reading: mag) {
                take(mag: mag, step: step)
            } else {
                examine(mag: mag)
            }
        }
        return strapdown.block.turn.w >= Self.blockLength
            || strapdown.block.push.w >= alignment.longestBlock
    }

    @inline(__always) mutating func take(gyro reading: Vector3, step: Double, lost: Double? = nil) {
        gyro = reading
        strapdown.turn(reading, step: step, lost: lost)
    }

    @inline(__always) mutating func take(accel reading: Vector3, step: Double) {
        accel = reading
        strapdown.push(reading, step: step)
        if _slowPath(mode != .tracking) { align(step: step) }
    }

    @inline(__always) mutating func take(mag reading: Vector3, step: Double) {
        let field = strapdown.attitude.rotate(Lanes(reading, 1))
        strapdown.block.field += field
        if _slowPath(mode != .tracking) { align(field: field.vector, step: step) }
    }
}
