/// What the samples between two steps add up to. Sums are weighted by each sample's seconds.
struct Block {
    /// The gyroscope's reading with its seconds in w.
    var turn = Lanes.zero
    /// The accelerometer's likewise.
    var push = Lanes.zero
    /// `push` in level axes, which is the change of velocity, with the seconds in w.
    var gain = Lanes.zero
    /// The latest push, which is not yet in `gain`.
    var pending = Lanes.zero
    /// The integral of `gain`.
    var travel = Lanes.zero
    /// The field in level axes, unweighted, with the count in w.
    var field = Lanes.zero
    /// How the tilt about x and y depends on each row of the gyroscope's calibration.
    var tiltX = (Lanes.zero, Lanes.zero, Lanes.zero)
    var tiltY = (Lanes.zero, Lanes.zero, Lanes.zero)
    /// How `gain` depends on the accelerometer's lag.
    var sweep = Lanes.zero
    /// `turn` in level axes.
    var spin = Lanes.zero
    /// `turn` and `push` when the current stride began.
    var stride = (turn: Lanes.zero, push: Lanes.zero)
    /// The value of `turn.w` at which it ends.
    var strideEnd = 0.0
    /// The squared lengths of the readings.
    var turnSquare = 0.0
    var pushSquare = 0.0
    var gyroCount = 0
    var accelCount = 0
    /// The variance, in rad², of turns that the gyroscope did not see.
    var unseenTurn = 0.0
    /// Seconds for which the accelerometer clipped.
    var clippedPush = 0.0

    @inline(__always) var gyro: Vector3 { turn.vector * (1 / turn.w) }
    @inline(__always) var gyroVariance: Double { max(turnSquare / turn.w - gyro.squared, 0) }
    @inline(__always) var accel: Vector3 { push.vector * (1 / push.w) }
    @inline(__always) var accelVariance: Double { max(pushSquare / push.w - accel.squared, 0) }
}

/// The work for each sample, which is only to integrate.
///
/// Its level axes have z up and an arbitrary north, which the magnetometer never touches.
struct Strapdown {
    /// The largest squared turn in one sample, in rad², for which the series is good to 1e-8.
    private static let seriesLimit = 0.08
    /// Seconds of samples that share one attitude in the sensitivities, which need no precision.
    private static let stride = 0.064
    /// Seconds between samples from which it matters that the axis moves between them.
    private static let coningStep = 0.0045

    /// From device axes to level axes.
    private(set) var attitude = Lanes(Quaternion.identity)
    /// The latest calibrated reading.
    private(set) var rate = Lanes.zero
    /// The calibrated rate is `scale * reading - offset`.
    private var scale = Columns()
    private var offset = Lanes.zero
    private var strideStart = Lanes(Quaternion.identity)
    /// The product of all corrections, so that the gyroscope alone gives its inverse × `attitude`.
    private(set) var corrections = Quaternion.identity
    var block = Block()

    /// A reading stands for the `step` before it. Over the seconds of that for which samples were
    /// `lost`, the rate is taken to have changed evenly.
    @inline(__always) mutating func turn(_ gyro: Vector3, step: Double, lost: Double?) {
        let (previous, rate) = (self.rate, calibrated(gyro))
        var angle = rate * step
        if let lost { angle -= (rate - previous) * (lost * 0.5) }
        if step > Self.coningStep { angle += (previous * (step * step * (1.0 / 12))).cross(rate) }
        attitude = attitude.composed(with: Self.rotation(by: angle))
        self.rate = rate
        block.turn += Lanes(gyro, 1) * step
        block.turnSquare += gyro.squared * step
        block.gyroCount &+= 1
    }

    @inline(__always) mutating func push(_ accel: Vector3, step: Double) {
        let pushed = Lanes(accel, 1) * step
        block.push += pushed
        block.pushSquare += accel.squared * step
        block.accelCount &+= 1
        block.pending = pushed
    }

    /// Turns the last push into level axes. This waits for the next sample, whose own work it can
    /// then overlap, since neither has to wait for the other's result.
    @inline(__always) mutating func settle() {
        block.gain += attitude.rotate(block.pending)
        block.travel += block.gain * block.pending.w
        block.pending = .zero
    }

    /// Adds the samples since the last stride to the sensitivities.
    @inline(__always) mutating func endStride() {
        let (turn, push) = (block.turn - block.stride.turn, block.push - block.stride.push)
        let axes = Columns(rotation: (strideStart + attitude) * 0.5)
        block.tiltX.0 += turn * axes.x.x
        block.tiltX.1 += turn * axes.y.x
        block.tiltX.2 += turn * axes.z.x
        block.tiltY.0 += turn * axes.x.y
        block.tiltY.1 += turn * axes.y.y
        block.tiltY.2 += turn * axes.z.y
        block.spin += axes * turn.vector
        if turn.w > 0 { block.sweep += axes * (turn.cross(push) * (1 / turn.w)).vector }
        (strideStart, block.stride) = (attitude, (block.turn, block.push))
        block.strideEnd = block.turn.w + Self.stride
    }

    @inline(__always) mutating func beginBlock() {
        (block, strideStart) = (Block(), attitude)
        block.strideEnd = Self.stride
    }

    @inline(__always) func calibrated(_ gyro: Vector3) -> Lanes {
        (scale.x * gyro.x + scale.y * gyro.y) + (scale.z * gyro.z - offset)
    }

    /// Takes a reading that stands for no time.
    mutating func hold(_ gyro: Vector3?) { rate = gyro.map(calibrated) ?? .zero }

    /// Turns the estimate by `correction`, which is in level axes.
    @inline(__always) mutating func correct(by correction: Lanes) {
        attitude = Lanes(correction.composed(with: attitude).quaternion.normalized)
        corrections = correction.composed(with: Lanes(corrections)).quaternion.normalized
    }

    @inline(__always) mutating func calibrate(_ errors: SensorErrors) {
        let (x, y, z) = errors.gyro
        scale.x = Lanes(1 - x.x, -y.x, -z.x, 0)
        scale.y = Lanes(-x.y, 1 - y.y, -z.y, 0)
        scale.z = Lanes(-x.z, -y.z, 1 - z.z, 0)
        offset = Lanes(x.w, y.w, z.w, 0)
    }

    /// The quaternion that turns about `angle` by its length.
    @inline(__always) static func rotation(by angle: Lanes) -> Lanes {
        let square = (angle * angle).totals
        guard _fastPath(square.x < seriesLimit) else {
            return Lanes(Quaternion(rotation: angle.vector))
        }
        let second = Lanes(-1 / 48, -1 / 48, -1 / 48, -1 / 8) * square
        let fourth = Lanes(1 / 3840, 1 / 3840, 1 / 3840, 1 / 384) * (square * square)
        return (angle + Lanes(0, 0, 0, 1)) * ((Lanes(0.5, 0.5, 0.5, 1) + second) + fourth)
    }
}
