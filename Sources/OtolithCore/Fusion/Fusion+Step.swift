/// What carries over from one step to the next, until the vertical is found anew.
struct Track {
    /// How far from 1 g a resting accelerometer may read, in m/s².
    static let scaleTolerance = 0.4
    /// The share of a vibration's RMS that may pass for tilt without a gyroscope.
    static let vibrationShare = 0.05
    /// The acceleration, in m/s², that a clipped reading may have cut off.
    static let clippedAccel = 2.0
    /// The error, in rad, below which the tilt has converged.
    static let converged = 2.0 * degree
    /// The seconds that converging takes.
    static let convergence = (least: 0.9, most: 10.0)
    /// An unseen turn beyond this, in rad, is too much for a linear filter.
    static let lostTurn = 15.0 * degree
    /// The error of the vertical just after a verdict, in rad.
    static let verdictError = 2.0 * degree
    /// Seconds over which the doubt from a guessed verdict fades.
    static let doubtMemory = 20.0
    /// The true RMS error as a share of the Kalman filter's, whose noises are set wide.
    static let errorShare = 0.45
    /// A constant reading between these, in rad/s, may be a bias; any other is a frozen gyroscope.
    static let plausibleBias = (0.001 * degree, 20.0 * degree)

    /// The mean horizontal velocity over the last block, in m/s.
    var velocity = Vector3.zero
    /// From that mean to the velocity at the block's end, gravity included, with the seconds in w.
    var tail = Lanes.zero
    /// How the last block's velocity depended on the accelerometer's errors.
    var sensitivity = (x: Lanes.zero, y: Lanes.zero)
    var freshTilt: Double?
    var reopensBias = false
    /// Seconds since the vertical was last found, or lost.
    var age = 0.0
    /// A variance of the tilt, in rad², that the Kalman filter knows nothing of.
    var doubt = 0.0
    var agitation = Agitation()
    var referee = Referee()
}

extension Fusion {
    mutating func beginTracking(gravity: Double, variance: Double) {
        mode = .tracking
        track = Track(freshTilt: variance, referee: Referee(gravity: gravity))
        covariance.reset(pair: ErrorState.tilt, variance: variance)
        summary.tiltError = min(degrees((2 * variance).squareRoot()), 180)
    }

    /// Ends a block: one step of the Kalman filter.
    @inline(__always) mutating func step() {
        if mode != .following && strapdown.block.turn.w < Self.blockLength
            && !gyroscope.isHeard(at: time)
        {
            strapdown.hold(nil)
            return restart()
        }
        learnPeriods()
        guard mode == .tracking, strapdown.block.turn.w > 0 else { return stepUnaided() }

        guard strapdown.block.unseenTurn < Track.lostTurn.squared else { return restart() }
        strapdown.settle()
        strapdown.endStride()
        var step = Step()
        let force = measure(&step)
        if let force {
            if isGyroFrozen { return freeze() }
            switch track.referee.judge(force, step, tiltVariance: covariance.tiltVariance) {
            case .agreed: break
            case .coast: step.coasts = true
            case .realign(let force, let isGuess): return realign(to: force, isGuess: isGuess)
            }
        }
        rest.update(
            strapdown.block, force: force.map { strapdown.attitude.quaternion.inverse.rotate($0) },
            bias: summary.gyroBias, up: strapdown.attitude.up,
            covariance: &covariance, step: &step)
        if step.forgetsVelocity { step.velocity = .zero }

        step.predict(&covariance, noise: SensorNoise())
        var error = ErrorState()
        track.agitation.update(step, rest: rest, covariance: &covariance)
        if !step.forgetsVelocity {
            let (first, second) = track.agitation.evidence(step)
            covariance.observe(first, state: &error)
            covariance.observe(second, state: &error)
        }
        step.rest?.withEvidence { covariance.observe($0, state: &error) }
        guard error.motion.total.isFinite else { return startOver() }
        step.correction = error.motion
        let oldBias = summary.gyroBias
        apply(error, step)
        steer(step, oldBias: oldBias)
        summarise(step)
        if journal.isKept { (journal.step, journal.steps) = (step, journal.steps &+ 1) }
        strapdown.beginBlock()
    }

    @inline(__always) private mutating func learnPeriods() {
        let (turn, push) = (strapdown.block.turn.w, strapdown.block.push.w)
        if turn > 0 { gyroscope.learn(period: turn / Double(strapdown.block.gyroCount)) }
        if push > 0 { accelerometer.learn(period: push / Double(strapdown.block.accelCount)) }
        if strapdown.block.field.w > 0 { magnetometer.learn(period: Self.blockLength) }
    }

    /// Describes the block in `step`. Returns the force between the middles of the last two
    /// blocks, if the accelerometer has given one.
    @inline(always) private mutating func measure(_ step: inout Step) -> Vector3? {
        let block = strapdown.block
        step.duration = block.turn.w
        step.rateSquare = block.gyroVariance + (block.gyro - summary.gyroBias).squared
        step.unseenTurn = block.unseenTurn
        step.unseenPush = (Track.clippedAccel * block.clippedPush).squared
        (step.freshTilt, track.freshTilt) = (track.freshTilt, nil)
        (step.reopensBias, track.reopensBias) = (track.reopensBias, false)
        (step.transition.tiltX, step.transition.tiltY) = (block.tiltX, block.tiltY)
        guard block.gain.w > 0 else {
            // A slow accelerometer may skip a block, but then the velocity's past is lost.
            step.coasts = true
            track.tail = .zero
            return nil
        }

        let x = Lanes(block.tiltX.0.w, block.tiltX.1.w, block.tiltX.2.w, block.sweep.x)
        let y = Lanes(block.tiltY.0.w, block.tiltY.1.w, block.tiltY.2.w, block.sweep.y)
        step.transition.velocityX = (x + track.sensitivity.x) * 0.5
        step.transition.velocityY = (y + track.sensitivity.y) * 0.5
        track.sensitivity = (x, y)

        let head = block.travel * (1 / block.gain.w)
        var change = track.tail + head
        track.tail = block.gain - head
        change.x -= (step.transition.velocityX * errors.accel).total
        change.y -= (step.transition.velocityY * errors.accel).total
        let (force, gravity) = (change.vector * (1 / change.w), track.referee.gravity)
        step.transition.lift = change.z
        step.velocity = track.velocity + change.vector.horizontal
        step.acceleration = force - Vector3(0, 0, gravity)
        step.accelSquare = max(
            (block.pushSquare - 2 * gravity * block.gain.z) / block.gain.w + gravity.squared, 0)
        return force
    }

    /// Whether the gyroscope has not changed at all, while the accelerometer shows a new pose.
    @inline(__always) private var isGyroFrozen: Bool {
        let block = strapdown.block
        guard block.gyroVariance <= 1e-13 * block.gyro.squared else { return false }
        let force = block.gain.vector * (1 / block.gain.w)
        let (least, most) = Track.plausibleBias
        return block.gyroCount > 1 && (gyro.length < least || gyro.length > most)
            && block.accelVariance < (force - Vector3(0, 0, standardGravity)).squared / 4
            && force.horizontal.squared + min(force.z, 0).squared > 0.5
            && track.referee.isPose(force, tiltVariance: 0)
    }

    private mutating func freeze() {
        isFrozen = true
        // With no usual interval, every reading is examined.
        gyroscope.learn(period: 0)
        strapdown.hold(nil)
        restart()
        align(step: 0)
    }

    private mutating func realign(to force: Vector3, isGuess: Bool) {
        let turn = Quaternion(raising: force)
        let doubt = isGuess ? max(track.doubt, 8 * (1 - turn.w)) : track.doubt
        strapdown.correct(by: Lanes(turn))
        strapdown.beginBlock()
        compass.loseTrack()
        beginTracking(gravity: force.length, variance: Track.verdictError.squared)
        (track.reopensBias, track.doubt) = (true, doubt)
        summary.tiltError = min(summary.tiltError + degrees(doubt.squareRoot()), 180)
        summary.flags.insert(.converging)
        journal.restarts &+= 1
    }

    /// The last resort, should the arithmetic ever break down.
    private mutating func startOver() {
        covariance = LiveCovariance(sensors: SensorNoise().prior)
        calibrate(SensorErrors())
        restart()
    }

    @inline(always) private mutating func apply(_ error: ErrorState, _ step: Step) {
        let tilt = Lanes(error.motion.x, error.motion.y, 0, 0)
        strapdown.correct(by: Strapdown.rotation(by: tilt))
        track.tail += tilt.cross(track.tail)
        track.velocity = step.velocity + Vector3(error.motion.z, error.motion.w, 0)
        let learnt = errors.combined(with: error.sensors) { $0 + $1 }
        calibrate(learnt.combined(with: SensorNoise.limits) { $0.limited(from: -$1, to: $1) })
    }

    @inline(__always) mutating func calibrate(_ new: SensorErrors) {
        errors = new
        strapdown.calibrate(new)
        summary.gyroBias = new.gyroBias
    }

    @inline(always) private mutating func steer(_ step: Step, oldBias: Vector3) {
        let sum = strapdown.block.field
        let rate = strapdown.block.spin.vector * (1 / step.duration)
        journal.field = sum.w > 0 ? compass.undoLag(of: sum.vector * (1 / sum.w), rate: rate) : nil
        compass.expectDrift(of: (summary.gyroBias - oldBias).dot(strapdown.attitude.up))
        compass.update(journal.field, step)
    }

    @inline(always) private mutating func summarise(_ step: Step) {
        let variance = max(covariance.tiltVariance, 0)
        track.doubt = max(
            track.doubt * (1 - min(step.duration / Track.doubtMemory, 1)), track.referee.scaleDoubt)
        let isWide = variance > Track.converged.squared
        if isWide && step.unseenTurn > 0 { track.age = 0 }
        track.age += step.duration
        let isConverging =
            track.age < Track.convergence.least || isWide && track.age < Track.convergence.most
        let share = isConverging ? 1 : Track.errorShare
        let error = (share.squared * variance + max(track.doubt, track.referee.doubt)).squareRoot()
        summary.tiltError = min(degrees(error), 180)
        summary.flags = []
        if isConverging { summary.flags.insert(.converging) }
        if rest.isAtRest && !step.coasts { summary.flags.insert(.atRest) }
        if compass.isDisturbed { summary.flags.insert(.fieldDisturbed) }
    }
}
