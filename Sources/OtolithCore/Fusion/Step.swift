/// One block as the Kalman filter sees it. The smoother works from a list of these.
struct Step {
    /// The variance of a velocity about which nothing is known, in (m/s)².
    static let unknownVelocity = 1.0

    var transition = Transition()
    /// In seconds.
    var duration = 0.0
    /// The block's mean horizontal velocity before the correction, in m/s.
    var velocity = Vector3.zero
    /// The change of the mean velocity since the last block, in m/s².
    var acceleration = Vector3.zero
    /// The mean squares of the rate in rad/s, and of the acceleration in m/s².
    var rateSquare = 0.0
    var accelSquare = 0.0
    /// The variances of tilt and velocity that clipping and lost samples have added.
    var unseenTurn = 0.0
    var unseenPush = 0.0
    /// The variance of each tilt, if this is the first step after an alignment.
    var freshTilt: Double?
    /// The velocity says nothing about the tilt now, and starts again from zero.
    var coasts = false
    /// The bias may have jumped.
    var reopensBias = false
    var rest: Rest.Reading?
    /// What the filter added to tilt and velocity.
    var correction = Lanes.zero

    /// Carries `covariance` across the block, and returns the variances that this added.
    @discardableResult @inline(always)
    func predict<Storage>(_ covariance: inout Covariance<Storage>, noise: SensorNoise) -> ErrorState
    {
        if let freshTilt { covariance.reset(pair: ErrorState.tilt, variance: freshTilt) }
        covariance.propagate(transition)
        let growth = noise.growth(in: self, from: covariance.sensorVariances)
        covariance.add(growth)
        if forgetsVelocity {
            covariance.reset(pair: ErrorState.velocity, variance: Self.unknownVelocity)
        }
        return growth
    }

    @inline(__always) var forgetsVelocity: Bool { coasts || freshTilt != nil }
}
