///     level  -- past limit -->  out-of-level  -- past tipped -->  tipped
///            <- hysteresis --                 <-- hysteresis ---
///
/// It is unknown until there is a reference, while the tilt is too uncertain, in place of level
/// while the sensor might be frozen, and in place of an alarm that the gyroscope contradicts.
package struct LevelDetector: Detector {
    package private(set) var report = Level.unknown
    private let settings: Level.Settings
    private var hold = Hold(Level.State.unknown)
    private var witness = Witness()
    private var clarity: Clarity

    package init(_ settings: Level.Settings) {
        self.settings = settings
        clarity = Clarity(narrowest: settings.limit)
        report.reference = settings.reference?.normalized
    }

    package mutating func update(_ observation: Observation) -> Bool {
        witness.update(observation)
        if report.reference == nil { report.reference = witness.steadyPose }
        guard let reference = report.reference else { return false }
        let angle = angleBetween(observation.motion.gravity, reference)
        hold.update(vet(classify(angle), observation), at: observation.time, for: settings.hold)
        let margin = min(abs(angle - settings.limit), abs(angle - settings.tipped))
        let before = report.state
        report.state = clarity.update(observation, margin: margin) ? hold.settled : .unknown
        report.angle = report.state == .unknown ? nil : angle
        return report.state != before
    }

    private func classify(_ angle: Double) -> Level.State {
        func passes(_ limit: Double, into state: Level.State) -> Bool {
            angle > limit - (hold.candidate.rawValue >= state.rawValue ? settings.hysteresis : 0)
        }
        if passes(settings.tipped, into: .tipped) { return .tipped }
        return passes(settings.limit, into: .outOfLevel) ? .outOfLevel : .level
    }

    private func vet(_ state: Level.State, _ observation: Observation) -> Level.State {
        if state == .level { return observation.repeating > settings.frozen ? .unknown : .level }
        let isNewAlarm = hold.candidate == .level || hold.candidate == .unknown
        return isNewAlarm && observation.gyro != nil && !witness.confirms ? .unknown : state
    }
}

/// Checks a change of pose without the fusion filter, which must in the end believe whatever the
/// accelerometer keeps saying.
///
/// Vibration near the sampling rate aliases into a slow swing that looks like tilting. A real
/// change differs in one of three ways: the gyroscope saw it, or it ends in a reading of exactly
/// 1 g that stands still, or it is slower than any such swing.
private struct Witness {
    /// Seconds of each of two smoothing stages. Together they pass 0.1% of vibration at 23 Hz.
    private static let smoothing = 0.2
    /// Seconds over which a turn is remembered, and the gyroscope's bias averaged.
    private static let memory = 30.0
    /// Degrees of turn that noise and a drifting bias do not add up to.
    private static let leastTurn = 2.0
    /// How far from 1 g a resting reading may be.
    private static let sizeTolerance = 0.03

    private var stages = (LowPass(span: smoothing), LowPass(span: smoothing))
    private var bias = LowPass(span: memory)
    private var usual = LowPass(span: memory)
    /// The gyroscope's fading integral, in radians.
    private var turn = Vector3.zero
    private var time: Double?
    private var gravity = Vector3.zero
    private var steady = Dwell(degrees: 1, seconds: 1)
    private var resting = Dwell(degrees: 0.5, seconds: 2)
    private var creeping = Dwell(degrees: 3, seconds: 10)

    var steadyPose: Vector3? { steady.holds ? felt.normalized : nil }

    var confirms: Bool {
        let seen = degrees(turn.cross(gravity).length)
        return seen > max(Self.leastTurn, angleBetween(gravity, usual.value) / 2)
            || resting.holds && abs(felt.length - 1) < Self.sizeTolerance || creeping.holds
    }

    private var felt: Vector3 { stages.1.value }

    mutating func update(_ observation: Observation) {
        let now = observation.time
        let step = now - (time ?? now)
        (time, gravity) = (now, observation.motion.gravity)
        stages.1.update(stages.0.update(observation.accel, at: now), at: now)
        steady.update(felt, at: now)
        resting.update(felt, at: now)
        creeping.update(felt, at: now)
        usual.update(gravity, at: now)
        guard let gyro = observation.gyro else { return }
        turn =
            (turn + (gyro - bias.update(gyro, at: now)) * step)
            * (Self.memory / (Self.memory + step))
    }
}

/// Whether a direction has stayed within some degrees for some seconds.
private struct Dwell {
    let degrees: Double
    let seconds: Double
    private(set) var holds = false
    /// Where it was, in two overlapping spans, so that a slow drift never starts from nothing.
    private var older: (direction: Vector3, since: Double)?
    private var newer: (direction: Vector3, since: Double)?

    init(degrees: Double, seconds: Double) {
        self.degrees = degrees
        self.seconds = seconds
    }

    mutating func update(_ direction: Vector3, at time: Double) {
        func isNear(_ anchor: (direction: Vector3, since: Double)?) -> Bool {
            anchor.map { angleBetween($0.direction, direction) <= degrees } ?? false
        }
        if !isNear(older) { older = nil }
        if !isNear(newer) { (older, newer) = (nil, (direction, time)) }
        if let anchor = newer, time - anchor.since >= seconds {
            (older, newer) = (anchor, (direction, time))
        }
        holds = older != nil
    }
}
