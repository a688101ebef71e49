/// The streams from observations to events. Only those that somebody wants are connected.
final class Detectors {
    /// Seconds, beyond its hold, in which the level detector must reach a verdict. A steady pose
    /// takes about one, and an alarm's second opinion two.
    private static let levelPatience = 5.0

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
    /// An alarm must not wait in silence, so a level that stays unknown is told as an event too.
    private var levelDeadline: Int64?
    private var toldLevel: Level.State?

    init(_ configuration: Monitor.Configuration) {
        self.configuration = configuration
        levelReference = configuration.level.reference?.normalized
    }

    /// Fires the timers that are due, then takes the reading. Time passes only on evidence.
    func take(_ observation: Observation, at elapsed: Int64, isEvidence: Bool, wanted: Event.Kind) {
        if isEvidence { scheduler.advance(to: .init(nanoseconds: elapsed)) }
        now = elapsed
        if wanted != connected { tell(connect(only: wanted)) }
        if isEvidence { evidence.send(observation) }
        readings.send(observation)
        if let deadline = levelDeadline, now >= deadline {
            levelDeadline = nil
            tell(untold(among: connected))
        }
    }

    /// Cancels what is pending, and makes every state unknown. Returns the kinds to `tell`.
    func forget(at elapsed: Int64, wanted: Event.Kind) -> Event.Kind {
        now = elapsed
        return connect(only: []).union(untold(among: wanted))
    }

    /// The level, if it is wanted and no event has told that it is unknown.
    func untold(among wanted: Event.Kind) -> Event.Kind {
        pipeline?.state.level.state == .unknown && toldLevel != .unknown
            ? wanted.intersection(.level) : []
    }

    /// Gives an event of each of these kinds, with the state as it is.
    func tell(_ kinds: Event.Kind) {
        if kinds.contains(.level) { toldLevel = pipeline?.state.level.state }
        for (_, kind) in Event.Kind.named where kinds.contains(kind) {
            pipeline?.update(kind, at: now) { _ in }
        }
    }

    /// Takes the present pose as level.
    func markLevel() {
        levelReference = pipeline?.state.deviceMotion.gravity
        pipeline?.update(nil, at: now) { $0.level = Level(reference: levelReference) }
        if connected.contains(.level) { connections[.level] = connection(for: .level) }
    }

    /// Returns the kinds whose states became unknown.
    private func connect(only wanted: Event.Kind) -> Event.Kind {
        var cleared: Event.Kind = []
        for (_, kind) in Event.Kind.named where wanted.contains(kind) != connected.contains(kind) {
            connections[kind] = wanted.contains(kind) ? connection(for: kind) : nil
            if !wanted.contains(kind) && clear(kind) { cleared.insert(kind) }
        }
        connected = wanted
        return cleared
    }

    private func connection(for kind: Event.Kind) -> AnyCancellable? {
        switch kind {
        case .deviceMotion:
            var pace = Pace(rate: configuration.deviceMotionRate)
            return readings.filter { pace.isDue(at: $0.time) }
                .sink { [unowned self] _ in pipeline?.update(.deviceMotion, at: now) { _ in } }
        case .tilt:
            let settings = configuration.tilt
            var clarity = Clarity(narrowest: settings.margin(of: Vector3(0, -1, 0)))
            let isClear = evidence.map {
                clarity.update($0, margin: settings.margin(of: $0.motion.gravity))
            }
            return evidence.map { $0.motion.gravity }.tilt(settings, scheduler: scheduler)
                .combineLatest(isClear.removeDuplicates()) { $1 ? $0 : .unknown }
                .sink { [unowned self] tilt in
                    guard tilt != pipeline?.state.tilt else { return }
                    pipeline?.update(.tilt, at: scheduler.now.nanoseconds) { $0.tilt = tilt }
                }
        case .level:
            var settings = configuration.level
            settings.reference = levelReference
            levelDeadline = nanoseconds(Self.levelPatience + settings.hold).map { now + $0 }
            return run(LevelDetector(settings), on: evidence, as: kind) { [unowned self] in
                if $1.state != $0.level.state { toldLevel = $1.state }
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

    /// Returns whether the state changed.
    private func clear(_ kind: Event.Kind) -> Bool {
        guard let pipeline else { return false }
        var state = pipeline.state
        switch kind {
        case .tilt: state.tilt = .unknown
        case .level: state.level = Level(reference: state.level.reference)
        case .orientation: state.orientation = .unknown
        case .hinge: state.hinge = .unknown
        case .motion: state.motion = .unknown
        default: break
        }
        guard state != pipeline.state else { return false }
        pipeline.update(nil, at: now) { $0 = state }
        return true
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
