/// A step of the live filter, as the smoother keeps it.
struct Entry {
    let step: Step
    /// That of the sample which ended the step.
    let index: Int
    let restart: Int
    /// The rest is the live filter's at first, and then improved.
    var errors: SensorErrors
    var corrections: Quaternion
    var field: Vector3?
    var tiltError: Double

    init(_ fusion: borrowing Fusion, index: Int, errors: SensorErrors) {
        (step, field, restart) = (
            fusion.journal.step, fusion.journal.field, fusion.journal.restarts
        )
        (corrections, tiltError) = (fusion.strapdown.corrections, fusion.summary.tiltError)
        (self.index, self.errors) = (index, errors)
    }
}

/// Estimates each step from the steps after it as well as those before.
enum Hindsight {
    /// The density of the velocity in m/s·√s: always, for each m/s, and for each m/s² nearby.
    private static let velocityFloor = 0.04
    private static let velocityByVelocity = 5.0
    private static let velocityByAccel = 2.0
    /// The density of the position in m·√s, likewise.
    private static let positionFloor = 0.1
    private static let positionByVelocity = 1.6
    private static let positionByAccel = 1.3
    /// The random walk, in m/√s, of the place that the device stays near, likewise.
    private static let roamingFloor = 0.03
    private static let roamingByVelocity = 0.4
    private static let roamingByAccel = 0.01
    /// Seconds on either side that count as nearby.
    private static let velocityReach = 0.3
    private static let accelReach = 7.0
    /// How fast, in degrees a second, certainty fades on its way back in time.
    private static let fading = 0.2
    /// The error with hindsight, as a share of the error without.
    private static let errorShare = 0.75

    /// The accelerometer's bias in m/s², if it has been calibrated and if it has not.
    private static let accelBias = (calibrated: 0.015, raw: 0.15)
    /// How much wider than live the variance of a reading at rest is.
    private static let restWidening = 3.0

    /// With the whole recording, the sensors' errors can start wider and change more slowly.
    private static func noise(accelBias found: Double?) -> SensorNoise {
        var noise = SensorNoise()
        (noise.gyroScale, noise.gyroSkew) = (0.02, 0.013)
        noise.tiltWalk = Vector3(0.1, 0.05, 0.045) * degree
        noise.biasWalk = Vector3(0.006, 0.003, 0.001) * degree
        if let found {
            // A bias that seems small is likely to be smaller still.
            let shrunk = accelBias.raw * (found / (1.5 * accelBias.raw)).squared
            noise.accelBias = min(max(shrunk, accelBias.calibrated), accelBias.raw)
        }
        return noise
    }

    /// What the backward pass needs of a step.
    private struct Trace {
        var measurements: [(evidence: Evidence, gain: ErrorState, surprise: Double)] = []
        var growth = SensorErrors()
        var tilt = Vector3.zero
        var tiltRows = (x: ErrorState(), y: ErrorState())
    }

    /// A Kalman filter forwards, and the modified Bryson–Frazier smoother backwards. Beyond the
    /// live model, the device also stays near a place that wanders.
    static func improveTilt(_ entries: inout [Entry], isFirstRound: Bool) {
        let found = isFirstRound ? nil : entries.last?.errors.accel.vector.length
        let (traces, last) = filter(entries, noise: noise(accelBias: found))
        var errors = last
        var pull = ErrorState()
        var tiltError = Double.infinity
        for (index, trace) in traces.enumerated().reversed() {
            let step = entries[index].step
            let tilt =
                trace.tilt + Vector3(trace.tiltRows.x.dot(pull), trace.tiltRows.y.dot(pull), 0)
            if tilt.isFinite {
                let turn = Quaternion(rotation: tilt)
                entries[index].corrections = turn * entries[index].corrections
                let whole = tilt + Vector3(step.correction.x, step.correction.y, 0)
                entries[index].field = entries[index].field.map(Quaternion(rotation: whole).rotate)
            }
            tiltError = min(tiltError + fading * step.duration, entries[index].tiltError)
            entries[index].tiltError = errorShare * tiltError

            for (evidence, gain, surprise) in trace.measurements.reversed() {
                let force = surprise - gain.dot(pull)
                pull[evidence.first] += force * evidence.weights.x
                pull[evidence.first + evidence.spacing] += force * evidence.weights.y
                pull[evidence.first + 2 * evidence.spacing] += force * evidence.weights.z
            }
            let walked = trace.growth.combined(with: pull.sensors) { $0 * $1 }
            errors = errors.combined(with: walked) { $0 - $1 }
            if errors.gyroBias.isFinite && errors.accel.total.isFinite {
                entries[index].errors = errors.combined(with: SensorNoise.limits) {
                    $0.limited(from: -$1, to: $1)
                }
            }
            pull.motion += Lanes(0, 0, pull.place.x, pull.place.y) * step.duration
            if step.forgetsVelocity { (pull.motion.z, pull.motion.w, pull.place) = (0, 0, .zero) }
            step.transition.retreat(&pull)
            if step.freshTilt != nil { (pull.motion, tiltError) = (.zero, .infinity) }
        }
    }

    /// Returns the traces, and the sensors' errors at the end.
    private static func filter(_ entries: [Entry], noise: SensorNoise) -> ([Trace], SensorErrors) {
        let velocities = nearby(entries, within: velocityReach) { $0.velocity.squared }
        let accels = nearby(entries, within: accelReach) { $0.coasts ? 0 : $0.acceleration.squared }
        var covariance = FullCovariance(sensors: noise.prior)
        // Motion and sensors are relative to what the live filter used; the place is absolute.
        var state = ErrorState()
        var used = SensorErrors()
        let traces = entries.indices.map { index in
            let (entry, step) = (entries[index], entries[index].step)
            func density(_ floor: Double, _ byVelocity: Double, _ byAccel: Double) -> Double {
                floor.squared + byVelocity.squared * velocities[index] + byAccel.squared
                    * accels[index]
            }
            let change = entry.errors.combined(with: used) { $0 - $1 }
            state.sensors = state.sensors.combined(with: change) { $0 - $1 }
            used = entry.errors

            var trace = Trace()
            if step.freshTilt != nil { state.motion = .zero }
            step.transition.advance(&state)
            trace.growth = step.predict(&covariance, noise: noise).sensors
            if step.forgetsVelocity {
                (state.motion.z, state.motion.w, state.place) = (0, 0, .zero)
                covariance.reset(pair: ErrorState.position, variance: 1)
            }
            func observe(_ evidence: Evidence) {
                let (gain, surprise) = covariance.observe(evidence, state: &state)
                trace.measurements.append((evidence, gain, surprise))
            }
            let t = step.duration
            for (axis, live) in [step.velocity.x, step.velocity.y].enumerated() {
                let (velocity, position) = (ErrorState.velocity + axis, ErrorState.position + axis)
                state[position] += (live + state[velocity]) * t
                covariance.shear(position, by: velocity, times: t)
                covariance[position, position] +=
                    density(roamingFloor, roamingByVelocity, roamingByAccel) * t
            }
            for (axis, live) in [step.velocity.x, step.velocity.y].enumerated()
            where !step.forgetsVelocity {
                let speed = density(velocityFloor, velocityByVelocity, velocityByAccel) / t
                let place = density(positionFloor, positionByVelocity, positionByAccel) / t
                observe(Evidence(of: ErrorState.velocity + axis, value: -live, variance: speed))
                observe(Evidence(of: ErrorState.position + axis, value: 0, variance: place))
            }
            step.rest?.withEvidence {
                var evidence = $0
                evidence.variance *= restWidening
                observe(evidence)
            }
            state.motion -= step.correction
            trace.tilt = Vector3(state.motion.x, state.motion.y, 0)
            trace.tiltRows = (covariance.row(0), covariance.row(1))
            return trace
        }
        return (traces, used.combined(with: state.sensors) { $0 + $1 })
    }

    /// The mean of `value` around each step.
    private static func nearby(_ entries: [Entry], within reach: Double, _ value: (Step) -> Double)
        -> [Double]
    {
        var means = entries.map { value($0.step) }
        let share = Fusion.blockLength / (reach + Fusion.blockLength)
        for _ in 0..<2 {
            var mean = means.first ?? 0
            for index in means.indices {
                mean.approach(means[index], by: share)
                means[index] = mean
            }
            means.reverse()
        }
        return means
    }

    /// Runs the compass in both directions against the recording's median field, and weighs the
    /// two by their variances.
    static func improveHeading(_ entries: inout [Entry]) {
        let strengths = entries.compactMap { $0.field.map(Compass.strength) }
        guard !strengths.isEmpty else { return }
        func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }
        let reference = Vector3(0, median(strengths.map(\.y)), median(strengths.map(\.z)))

        func sweep(_ order: [Int]) -> [(angle: Double, variance: Double)] {
            var compass = Compass(reference: reference)
            compass.expectDrift(of: entries[order[0]].errors.gyroBias.length)
            var restart: Int?
            return order.map { index in
                let entry = entries[index]
                if entry.restart != restart { compass.loseTrack() }
                restart = entry.restart
                compass.update(entry.field, entry.step)
                return (compass.angle, compass.variance)
            }
        }
        let both = zip(sweep(Array(entries.indices)), sweep(entries.indices.reversed()).reversed())
        var angle = 0.0
        for (index, (forward, backward)) in both.enumerated() {
            let share = forward.variance / (forward.variance + backward.variance)
            angle +=
                (forward.angle + (backward.angle - forward.angle).wrapped * share - angle).wrapped
            let turn = Quaternion(rotation: Vector3(0, 0, angle))
            entries[index].corrections = turn * entries[index].corrections
        }
    }
}
