/// How like one block is to the last, beyond what the sensors' own noise and vibration explain.
package struct Stillness {
    /// Near 1 while the readings are steady, and near 0 in any real movement.
    package private(set) var calm: Scalar = 0
    /// Seconds for which each block has been nearly calm, whatever came before.
    private(set) var lull: Scalar = 0
    /// Seconds for which the force has stayed where it was, in device axes.
    private(set) var steadyTime: Scalar = 0
    /// Seconds for which the device has neither turned, nor moved, nor vibrated.
    private(set) var restTime: Scalar = 0
    private var unrest: Scalar = 0
    private var rate = Vector3.zero
    private var force = Vector3.zero

    @inline(__always) init() {}

    /// `age` counts the seconds since the first block, and is 0 for that one. A smooth ride, as
    /// `headway` shows it, is not calm.
    #if hasFeature(Embedded)
        @inline(never)
    #else
        @inline(always)
    #endif
    mutating func update(
        _ block: Block, bias: Vector3, headway: Scalar, age: Scalar
    ) {
        typealias K = Tuning.Calm
        let gyro = block.gyro
        guard let accel = block.accel else { return }
        let rateChange = age > 0 ? (gyro.mean - rate).squared : 0
        let forceChange = age > 0 ? (accel.mean - force).squared : 0
        // A steady tilting changes the force without any acceleration.
        let turned = (accel.mean + force).cross(gyro.mean - bias) * (block.duration / 2)
        let unexplained = ((accel.mean - force - turned).squared - (turned * K.turnShare).squared)
            .positivePart
        (rate, force) = (gyro.mean, accel.mean)

        // A trend from block to block also spreads the readings within each, but is no noise.
        let trend = forceChange / 12
        let forceNoise =
            trend < accel.variance ? accel.meanVariance * (1 - trend / accel.variance) : 0
        let present =
            min(forceChange, unexplained)
            / (K.forceChange.squared + K.forceNoise.squared * forceNoise)
            + rateChange / (K.rateChange.squared + K.rateNoise.squared * gyro.meanVariance)
            + gyro.variance / K.tremor.squared
        unrest.approach(
            min(present, K.mostUnrest), by: age > 0 ? block.duration / min(age, K.memory) : 1)
        calm = (1 - headway) / (1 + min(max(present, unrest), 1e3).squared.squared)
        lull = present < K.mostUnrest ? min(lull + block.duration, Tuning.longAgo) : 0

        let isSteady = forceChange < Tuning.Rest.forceChange.squared
        let isTurning =
            block.kind != .unaided
            && ((gyro.mean - bias).squared > Tuning.Rest.rate.squared
                || gyro.variance > Tuning.gyroscope.tremor.squared)
        let isResting =
            isSteady && !isTurning && accel.variance < Tuning.accelerometer.tremor.squared
        steadyTime = isSteady ? min(steadyTime + block.duration, Tuning.longAgo) : 0
        restTime = isResting ? min(restTime + block.duration, Tuning.longAgo) : 0
    }
}
