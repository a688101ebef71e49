/// The vertical straight from the accelerometer: at the start, and whenever there is no gyroscope.
struct Alignment {
    /// The time constant, in seconds, of each of two low-pass stages. Together they follow 96% of
    /// a step in 0.3 s, and pass 1/75 of a vibration at 23 Hz.
    static let smoothing = 0.06
    /// Seconds of averaging before the Kalman filter takes over from a device that moves.
    static let duration = 0.95
    /// The error in rad, before a block has shown how much the device moves, and at best.
    static let firstError = 20.0 * degree
    static let leastError = 0.5 * degree
    /// The share of the acceleration's RMS that is left in its mean over `duration`.
    static let residue = 0.4

    var hasPose = false
    /// Seconds of accelerometer readings after which a block ends without the gyroscope.
    var longestBlock = Fusion.blockLength
    var age = 0.0
    /// When following: both stages, in device axes.
    var stages = (Vector3.zero, Vector3.zero)
    /// When aligning: the length of the mean force, which points up.
    var force = 0.0
    /// The mean square of what is not gravity in the readings, in (m/s²)².
    var unrest = 0.0
    /// The mean reading of the last block.
    var previous: Vector3?
}

extension Fusion {
    /// Tilts the estimate so that the smoothed force points up.
    @inline(never) mutating func align(step: Double) {
        if !alignment.hasPose { summary.tiltError = degrees(Alignment.firstError) }
        if mode == .following && gyroscope.period > 0 && gyroscope.isHeard(at: time) && !isFrozen {
            if alignment.age > 0 { restart() }
            mode = .aligning
            alignment.longestBlock = Self.blockLength + seconds(Channel.patience)
        }
        alignment.hasPose = true
        alignment.age += step
        let mean = alignment.age > 0 ? step / alignment.age : 1
        var force = Vector3(0, 0, alignment.force)
        if mode == .aligning {
            force.approach(strapdown.attitude.quaternion.rotate(accel), by: mean)
            alignment.force = force.length
        } else {
            let share = max(mean, step / (Alignment.smoothing + step / 2))
            alignment.stages.0.approach(accel, by: share)
            alignment.stages.1.approach(alignment.stages.0, by: share)
            force = strapdown.attitude.quaternion.rotate(alignment.stages.1)
        }
        strapdown.correct(by: Lanes(Quaternion(raising: force)))
    }

    @inline(never) mutating func align(field: Vector3, step: Double) {
        guard alignment.hasPose else { return }
        let memory = min(alignment.age, 2 * Alignment.smoothing)
        compass.follow(field, by: memory > 0 ? step / memory : 1)
    }

    /// Ends a block while the Kalman filter is not running.
    @inline(never) mutating func stepUnaided() {
        let block = strapdown.block
        strapdown.beginBlock()
        guard block.push.w > 0 else { return }
        let change = (block.accel - (alignment.previous ?? block.accel)).squared
        alignment.previous = block.accel
        rest.updateWithoutGyro(block)

        if mode == .following {
            let surplus = max(abs(block.accel.length - standardGravity) - Track.scaleTolerance, 0)
            let unrest =
                change + surplus.squared + block.accelVariance * Track.vibrationShare.squared
            alignment.unrest.approach(unrest, by: unrest > alignment.unrest ? 1 : 0.5)
            let error = Alignment.leastError.squared + alignment.unrest / standardGravity.squared
            summary.tiltError = min(degrees(error.squareRoot()), 180)
            summary.flags = rest.isAtRest ? .atRest : []
            if block.field.w > 0 {
                compass.compare(
                    block.field.vector * (1 / block.field.w), for: block.push.w,
                    isTurning: change > 1)
                if compass.isDisturbed { summary.flags.insert(.fieldDisturbed) }
            }
            return
        }
        let surplus = (block.accel.length - standardGravity).squared
        alignment.unrest.approach(
            block.accelVariance + change + surplus, by: block.push.w / alignment.age)
        let error = Alignment.residue * alignment.unrest.squareRoot() / standardGravity
        let isQuiet =
            error < Alignment.leastError
            && (alignment.age > 2 * Self.blockLength || block.accelCount > 8)
        guard isQuiet || alignment.age >= Alignment.duration else { return }
        let drift = covariance.biasVariance / 3 * (alignment.age / 2).squared
        beginTracking(
            gravity: alignment.force,
            variance: Alignment.leastError.squared + min(error, 1).squared + drift)
    }
}
