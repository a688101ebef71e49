/// The noises that depend on how the device has lately moved. They are all that adapts.
///
/// Acceleration that comes and goes makes the stray velocity a noisier measurement. Acceleration
/// that lasts makes the cruise wander, above all on a platform that hardly rocks.
package struct MotionNoise {
    /// The mean square of the acceleration, in (m/s²)².
    private var briskness = Tuning.Start.acceleration.squared
    /// The same over a moment.
    private var burst: Scalar = 0
    /// The acceleration through a low-pass filter, and its mean square. Both turn with the device.
    private(set) var lasting = Vector3.zero
    private var lastingSpread = Spread()
    /// The mean square of the rate about the horizontal, in (rad/s)².
    private var rocking: Scalar = 0
    /// The mean square of the innovations that were outliers, in (m/s)².
    private var outliers = Spread()
    /// Falls from 1 to 0 as the motion becomes known.
    private var novelty: Scalar = 1
    /// The sum of the recent corrections to the tilt in rad, and its mean square for each second.
    private var corrections = Vector3.zero
    private(set) var correctionPower: Scalar = 0

    @inline(__always) init() {}

    /// `acceleration` is what the cruise's turning does not explain. `kalman` has just predicted.
    @inline(always) mutating func update(
        _ block: Block, acceleration: Vector3, yaw: Yaw, calm: Scalar, age: Scalar,
        kalman: inout Kalman
    ) {
        typealias K = Tuning.Memory
        let t = block.duration
        let fade = calm * t / min(K.calm, age)
        novelty.approach(0, by: t / min(K.novelty, age + Tuning.Start.noveltyAge) + fade)
        rocking.approach(block.rocking, by: t / min(K.rocking, age))
        let present =
            acceleration.horizontalSquared + Tuning.Stray.verticalShare * acceleration.z.squared
        briskness.approach(
            present, by: t / min(K.briskness, age + Tuning.Start.accelerationAge) + fade)
        burst.approach(present, by: t / K.burst)

        let allowance = Tuning.Stray.gate.squared * kalman.variance(pair: State.stray)
        outliers.approach(
            Spread(along: kalman.state[pair: State.stray], beyond: allowance),
            by: t / K.outliers + fade)

        lasting = yaw.rotate(lasting)
        lasting.approach(acceleration, by: t / K.lasting)
        lastingSpread = lastingSpread.turned(by: yaw)
        lastingSpread.approach(
            unexplained(by: &kalman), by: t / min(K.lastingSpread, age) + fade)
    }

    /// Takes note of a correction to the tilt, in rad.
    @inline(always) mutating func note(_ correction: Vector3, over t: Scalar, isSettled: Bool) {
        lasting += correction.cross(Vector3(0, 0, standardGravity))
        corrections.approach(.zero, by: t / Tuning.Slip.window)
        if isSettled { corrections += correction }
        correctionPower.approach(
            corrections.squared / Tuning.Slip.window, by: t / Tuning.Slip.memory)
    }

    /// The variance that the tilt gains each second for each (rad/s)² of rocking, in seconds, as
    /// far as the corrections show the gyroscope to be worse than usual.
    @inline(__always) package var slip: Scalar {
        typealias K = Tuning.Slip
        let excess = (correctionPower - K.allowance.squared * briskness).positivePart
        return K.gain.squared * excess
            / ((rocking + K.rate.squared) * (1 + briskness / K.acceleration.squared))
    }

    @inline(always) func processNoise(
        _ block: Block, acceleration: Vector3, kalman: inout Kalman
    ) -> ProcessNoise {
        typealias G = Tuning.Gyro
        typealias C = Tuning.Cruise
        let t = block.duration
        let shaking = acceleration.squared + (block.accel?.variance ?? 0)
        let slipping = slip * block.rocking
        let walk =
            G.walk.squared + G.walkByRate.squared * block.rocking + G.walkByAccel.squared * shaking
        let biasWalk =
            G.biasWalk.squared + G.biasWalkByAccel.squared * shaking
            + Tuning.Slip.byBias.squared * slipping
        let steering =
            unexplained(by: &kalman) * C.byPresent.squared + lastingSpread * C.byRecent.squared
            + Spread(even: Tuning.Start.cruiseWalk.squared * novelty)
        let wandering =
            Spread(even: C.walk.squared)
            + Spread(along: kalman.state[pair: State.cruise]) * C.byItself.squared
        let vehicle = 1 / (1 + rocking / C.rocking.squared) + C.leastShare.squared
        return ProcessNoise(
            tilt: (walk + slipping) * t + block.unseenTurn.squared,
            velocity: Tuning.Stray.walk.squared * t + block.unseenVelocity.squared,
            cruise: (steering * vehicle + wandering) * t,
            gyroBias: biasWalk * t)
    }

    /// The measurement noise of a block's stray velocity, in (m/s)².
    @inline(always) func strayNoise(over t: Scalar) -> Spread {
        typealias K = Tuning.Stray
        let density =
            K.floor.squared + K.byAccel.squared * briskness + K.byBurst.squared * burst
            + K.byLasting.squared * lastingSpread.trace + Tuning.Start.strayNoise.squared * novelty
        return (Spread(even: density) + outliers * K.byOutliers.squared) * (1 / t)
    }

    /// The lasting acceleration, less what an error of the tilt would feign.
    @inline(always) private func unexplained(by kalman: inout Kalman) -> Spread {
        let feigned = (Tuning.Cruise.feigned * standardGravity).squared
        return Spread(along: lasting, beyond: feigned * kalman.variance(pair: State.tilt))
    }
}
