/// How wrong a consumer sensor may be, and how fast that changes. Values are standard deviations.
struct SensorNoise {
    /// At the start: the gyroscope's bias in rad/s, the shares by which its scales and its axes
    /// are off, the accelerometer's bias in m/s², and its lead in seconds.
    static let gyroBias = 3.0 * degree
    var gyroScale = 0.011
    var gyroSkew = 0.007
    var accelBias = 0.1
    static let accelLead = 0.007

    /// The tilt's random walk in rad/√s: always, for each rad/s, and for each m/s².
    var tiltWalk = Vector3(0.07, 0.045, 0.025) * degree
    /// The bias's random walk in rad/s/√s, likewise.
    var biasWalk = Vector3(0.01, 0.006, 0.006) * degree
    /// The share of its first uncertainty by which any other error wanders in a second, so that
    /// nothing is learnt for ever.
    static let ageing = 0.003
    /// The velocity's random walk in m/s/√s.
    static let velocityWalk = 0.005

    @inline(__always) init() {}

    @inline(__always) var prior: SensorErrors {
        let (scale, skew, bias) = (gyroScale.squared, gyroSkew.squared, Self.gyroBias.squared)
        var variances = SensorErrors()
        variances.gyro = (
            Lanes(scale, skew, skew, bias), Lanes(skew, scale, skew, bias),
            Lanes(skew, skew, scale, bias)
        )
        variances.accel = Lanes(accelBias, accelBias, accelBias, Self.accelLead)
        variances.accel *= variances.accel
        return variances
    }

    /// No working sensor is further off than this, whatever the readings suggest.
    @inline(__always) static var limits: SensorErrors {
        SensorErrors(gyro: Lanes(0.1, 0.1, 0.1, 20 * degree), accel: Lanes(0.8, 0.8, 0.8, 0.05))
    }

    /// The variances that a step adds. An error that cannot be seen stops at its prior.
    @inline(always) func growth(in step: Step, from present: SensorErrors) -> ErrorState {
        let causes = Vector3(1, step.rateSquare, step.accelSquare)
        let (tilt, bias) = (tiltWalk.squares.dot(causes), biasWalk.squares.dot(causes))
        let tiltGrowth = tilt * step.duration + step.unseenTurn
        let velocityGrowth = Self.velocityWalk.squared * step.duration + step.unseenPush

        let biasGrowth = step.reopensBias ? Self.gyroBias.squared : bias * step.duration
        let added = SensorErrors(gyro: Lanes(0, 0, 0, biasGrowth), accel: .zero)
        let wanted = prior.combined(with: added) { $0 * (Self.ageing.squared * step.duration) + $1 }
        let room = prior.combined(with: present) { $0 - $1 }
        var growth = ErrorState()
        growth.motion = Lanes(tiltGrowth, tiltGrowth, velocityGrowth, velocityGrowth)
        growth.sensors = wanted.combined(with: room) { $1.limited(from: .zero, to: $0) }
        return growth
    }
}
