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

/// How briskly the device has lately moved, and so how far "the velocity is zero" can be trusted.
struct Agitation {
    /// The density of the velocity, in m/s·√s: always, for each m/s now, for each m/s lately in
    /// the same direction, and for each m/s² lately.
    private static let floor = 0.02
    private static let byVelocity = 0.35
    private static let byRecentVelocity = 0.67
    private static let byAccel = 0.62
    /// Seconds for which velocity and acceleration count as recent; at rest, both take the first.
    private static let velocityMemory = 3.0
    private static let accelMemory = 15.0
    /// How much vertical acceleration says about horizontal.
    private static let verticalShare = 0.5

    /// What lies within this many standard deviations of the filter's own error is not movement.
    /// Counting it would make the filter deaf just when it is wrong.
    private static let explained = 2.0
    private static let explainedWhenSteady = 4.0

    /// There is no such allowance for these seconds after coasting, when a steady force may be the
    /// start of the next push, unless the bias is less certain than this in rad/s.
    private static let wariness = 20.0
    private static let knownBias = 1.5 * degree

    private var wariness = 0.0
    private var accelSquare = 0.0
    private var velocitySquare = 0.0
    /// The means of xx, xy and yy.
    private var velocityProducts = Vector3.zero
    private var age = 0.0

    @inline(__always) mutating func update(
        _ step: Step, rest: Rest, covariance: inout LiveCovariance
    ) {
        let isSteady = rest.isSteady && !step.coasts
        let isBiasKnown = covariance.biasVariance < Self.knownBias.squared
        wariness = step.coasts && isBiasKnown ? Self.wariness : wariness - step.duration
        let (v, a, t) = (step.velocity, step.acceleration, step.duration)
        let sigmas = wariness > 0 ? 0 : isSteady ? Self.explainedWhenSteady : Self.explained
        velocitySquare = max(v.squared - sigmas.squared * covariance.velocityVariance, 0)
        let share = velocitySquare > 0 ? velocitySquare / v.squared : 0
        velocityProducts.approach(
            Vector3(v.x * v.x, v.x * v.y, v.y * v.y) * share, by: t / Self.velocityMemory)

        let leak = isSteady ? (sigmas * standardGravity).squared * covariance.tiltVariance : 0
        let square = max(a.horizontal.squared - leak, 0) + Self.verticalShare * a.z.squared
        age += t
        accelSquare.approach(
            square,
            by: t / min(age, rest.isAtRest && isSteady ? Self.velocityMemory : Self.accelMemory))
    }

    /// Two independent measurements that the velocity is zero.
    @inline(__always) func evidence(_ step: Step) -> (Evidence, Evidence) {
        let v = step.velocity
        let even =
            Self.floor.squared + Self.byVelocity.squared * velocitySquare
            + Self.byAccel.squared * accelSquare
        let c =
            (velocityProducts * Self.byRecentVelocity.squared + Vector3(even, 0, even))
            * (1 / step.duration)
        let shared = -c.y / c.z
        return (
            Evidence(of: ErrorState.velocity + 1, value: -v.y, variance: c.z),
            Evidence(
                of: ErrorState.velocity, next: shared, value: -v.x - shared * v.y,
                variance: c.x + shared * c.y)
        )
    }
}
