/// The streams from observations to events. Only those that somebody wants are connected.
final class Detectors {
    unowned(unsafe) var pipeline: Pipeline?
    /// Outlives the level detector, so that a stall cannot make a tipped pose the level one.
    private(set) var levelReference: Vector3?

    private let configuration: Monitor.Configuration
    private let scheduler = VirtualTimeScheduler()
    /// Every finite reading, and those of them that show which way is down.
    private let readings = PassthroughSubject<Observation, Never>()
    private let evidence = PassthroughSubject<Observation, Never>()
    private var connected: Event.Kind = []
    private var connections: [Event.Kind: AnyCancellable] = [:]
    private var now: Int64 = 0

    init(_ configuration: Monitor.Configuration) {
        self.configuration = configuration
        levelReference = configuration.level.reference?.normalized
    }

    /// Fires the timers that are due, then takes the reading. Time passes only on evidence.
    func take(_ observation: Observation, at elapsed: Int64, isEvidence: Bool, wanted: Event.Kind) {
        if isEvidence { scheduler.advance(to: .init(nanoseconds: elapsed)) }
        now = elapsed
        if wanted != connected { connect(only: wanted) }
        if isEvidence { evidence.send(observation) }
        readings.send(observation)
    }

    /// Cancels what is pending, and makes every state unknown.
    func forget(at elapsed: Int64) {
        now = elapsed
        connect(only: [])
    }

    /// Takes the present pose as level.
    func markLevel() {
        levelReference = pipeline?.state.deviceMotion.gravity
        pipeline?.update(nil, at: now) { $0.level.reference = levelReference }
        if connected.contains(.level) { connections[.level] = connection(for: .level) }
    }

    private func connect(only wanted: Event.Kind) {
        for (_, kind) in Event.Kind.named where wanted.contains(kind) != connected.contains(kind) {
            connections[kind] = wanted.contains(kind) ? connection(for: kind) : nil
            if !wanted.contains(kind) { clear(kind) }
        }
        connected = wanted
    }

    private func connection(for kind: Event.Kind) -> AnyCancellable? {
        switch kind {
        case .deviceMotion:
            var pace = Pace(rate: configuration.deviceMotionRate)
            return readings.filter { pace.isDue(at: $0.time) }
                .sink { [unowned self] _ in pipeline?.update(.deviceMotion, at: now) { _ in } }
        case .tilt:
            return evidence.map { $0.motion.gravity }.tilt(configuration.tilt, scheduler: scheduler)
                .sink { [unowned self] tilt in
                    pipeline?.update(.tilt, at: scheduler.now.nanoseconds) { $0.tilt = tilt }
                }
        case .level:
            var settings = configuration.level
            settings.reference = levelReference
            return run(LevelDetector(settings), on: evidence, as: kind) { [unowned self] in
                ($0.level, levelReference) = ($1, $1.reference)
            }
        case .orientation:
            return run(OrientationDetector(configuration.orientation), on: evidence, as: kind) {
                $0.orientation = $1
            }
        case .hinge:
            return run(HingeDetector(configuration.hinge), on: evidence, as: kind) { $0.hinge = $1 }
        case .motion:
            return run(MotionDetector(configuration.motion), on: readings, as: kind) {
                $0.motion = $1
            }
        default: return nil
        }
    }

    private func run<Machine: Detector>(
        _ detector: Machine, on observations: PassthroughSubject<Observation, Never>,
        as kind: Event.Kind, store: @escaping (inout Monitor.State, Machine.Report) -> Void
    ) -> AnyCancellable {
        var detector = detector
        return observations.map { (changed: detector.update($0), report: detector.report) }
            .sink { [unowned self] step in
                pipeline?.update(step.changed ? kind : nil, at: now) { store(&$0, step.report) }
            }
    }

    private func clear(_ kind: Event.Kind) {
        guard let pipeline else { return }
        var state = pipeline.state
        switch kind {
        case .tilt: state.tilt = .unknown
        case .level: (state.level.state, state.level.angle) = (.unknown, nil)
        case .orientation: state.orientation = .unknown
        case .hinge: state.hinge = .unknown
        case .motion: state.motion = .unknown
        default: break
        }
        if state != pipeline.state { pipeline.update(kind, at: now) { $0 = state } }
    }
}

/// Picks readings so that their mean rate is the one asked for, whatever the sensor's.
private struct Pace {
    let period: Double
    private var due = -Double.infinity

    init(rate: Double) { period = 1 / rate }

    mutating func isDue(at time: Double) -> Bool {
        // Half a period of grace keeps every reading of a jittery sensor that runs at this rate.
        guard time >= due - period / 2 else { return false }
        due = (time > due + period ? time : due) + period
        return true
    }
}
