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
