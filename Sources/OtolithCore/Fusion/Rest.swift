/// Notices when the readings are steady, and what that says about the gyroscope's bias.
///
/// A steady reading is either bias or a steady turn. About a horizontal axis the accelerometer
/// tells which, so that is left to the velocity, unless the reading is nearly zero. About the
/// vertical it is taken for bias only if it fits the bias so far, or is nearer to zero.
struct Rest {
    /// A second of steady readings.
    struct Reading {
        /// The mean calibrated rate, in rad/s, and its variance.
        let rate: Vector3
        let variance: Double
        /// The vertical in device axes.
        let up: Vector3
        /// The variance about the horizontal, where the reading may well be a slow tilt.
        let tiltVariance: Double?
        let coversHeading: Bool

        @inline(__always) func withEvidence(_ body: (Evidence) -> Void) {
            let east = (abs(up.x) < 0.7 ? Vector3(1, 0, 0) : Vector3(0, 1, 0)).cross(up).normalized
            for index in (coversHeading ? 0 : 1)..<(tiltVariance == nil ? 1 : 3) {
                let axis = index == 0 ? up : index == 1 ? east : up.cross(east)
                body(
                    Evidence(
                        ofBiasAlong: axis, value: rate.dot(axis),
                        variance: index == 0 ? variance : tiltVariance ?? variance))
            }
        }
    }

    /// Seconds that make one reading.
    private static let window = 0.95
    /// How far a block's mean may be from that of the blocks before it, in rad/s and m/s².
    private static let rateTolerance = 0.7 * degree
    private static let accelTolerance = 0.25
    /// The RMS within a block above which the device vibrates, in rad/s and m/s².
    private static let rateTremor = 3.0 * degree
    private static let accelTremor = 0.5
    /// A reading below this, in rad/s, is hardly a turn that the bias happens to cancel.
    private static let nearlyZero = 1.0 * degree
    /// The error of a reading, in rad/s. It is wide, since the bias changes once motion begins.
    private static let readingError = 0.15 * degree

    /// Seconds for which the device has been still.
    private var stillness = 0.0
    private var accel = Vector3.zero
    private var accelIsSteady = true
    /// The sum of the window's uncalibrated rates with its seconds in w, and of their squares.
    private var sum = Lanes.zero
    private var squares = 0.0

    @inline(__always) var isAtRest: Bool { stillness >= Self.window }

    /// Whether the last block's readings, vibration apart, were like those before.
    private(set) var isSteady = false

    /// Follows the accelerometer. Returns whether it is steady.
    @inline(__always) private mutating func follow(_ force: Vector3?, for duration: Double) -> Bool
    {
        guard let force else { return false }
        let isSteady = (force - accel).squared < Self.accelTolerance.squared
        accel.approach(force, by: isSteady ? duration / Self.window : 1)
        return isSteady
    }

    mutating func updateWithoutGyro(_ block: Block) {
        let isStill =
            follow(block.accel, for: block.push.w) && block.accelVariance < Self.accelTremor.squared
        stillness = isStill ? stillness + block.push.w : 0
        (sum, squares) = (.zero, 0)
    }

    /// Fills in `step.rest` after each steady second. `force` and `up` are in device axes.
    @inline(__always) mutating func update(
        _ block: Block, force: Vector3?, bias: Vector3, up: Vector3,
        covariance: inout LiveCovariance, step: inout Step
    ) {
        let (rate, duration) = (block.gyro, block.turn.w)
        let isSteady = (rate * sum.w - sum.vector).squared <= (Self.rateTolerance * sum.w).squared
        let accelIsSteady = follow(force, for: duration)
        self.isSteady = isSteady && accelIsSteady
        let isStill =
            isSteady && accelIsSteady && step.rateSquare < Self.rateTremor.squared
            && (rate - bias).squared < Self.nearlyZero.squared
            && block.accelVariance < Self.accelTremor.squared
        stillness = isStill ? stillness + duration : 0
        if !isSteady { (sum, squares) = (.zero, 0) }
        self.accelIsSteady = accelIsSteady && (self.accelIsSteady || sum.w == 0)
        sum += Lanes(rate, 1) * duration
        squares += rate.squared * duration
        guard sum.w >= Self.window else { return }
        conclude(bias: bias, up: up, covariance: &covariance, step: &step)
        (sum, squares) = (.zero, 0)
    }

    private func conclude(
        bias: Vector3, up: Vector3, covariance: inout LiveCovariance, step: inout Step
    ) {
        let mean = sum.vector * (1 / sum.w)
        let variance = Self.readingError.squared + max(squares / sum.w - mean.squared, 0)
        let verticalDoubt = covariance.biasVariance(along: up)
        let (vertical, excess) = (mean.dot(up), (mean - bias).dot(up))
        let fits =
            excess.squared < 12 * (verticalDoubt + Self.readingError.squared)
            && abs(vertical) < SensorNoise.gyroBias * 4
        let isNearerZero = accelIsSteady && abs(vertical) < abs(bias.dot(up)) / 2
        let isNearlyZero = mean.squared < Self.nearlyZero.squared
        if isNearerZero && !fits { step.reopensBias = true }
        step.rest = Reading(
            rate: mean - bias, variance: variance, up: up,
            tiltVariance: isNearlyZero ? variance + 4 * mean.squared : nil,
            coversHeading: (fits || isNearerZero) && (accelIsSteady || isNearlyZero))
    }
}
