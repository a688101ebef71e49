import Otolith
import OtolithShims
import OtolithSystem

/// Threads that exist only in the parent of a fork may hold an object's locks.
struct Birthplace {
    private let process = otolith_shim_process_generation()

    var isThisProcess: Bool { process == otolith_shim_process_generation() }

    func require(_ name: StaticString) throws(OtolithError) {
        guard isThisProcess else {
            throw OtolithError(
                .state,
                "This \(name) belongs to the process before the fork. Make a new one in the child.")
        }
    }
}

/// The object behind `otolith_subject`.
final class HostSubject {
    let birthplace = Birthplace()
    private let lock = Lock()
    private var listeners: [(session: Session, port: Session.Port)] = []
    private var latest = Int64.min
    private var isFinished = false

    var recipe: Recipe {
        Recipe { [self] session in Recipe.Flow(session.port { attach(session, $0) }) }
    }

    /// Sends `value`, or with nil only lets the time pass.
    func send(_ value: Value?, at time: Int64) throws(OtolithError) {
        let listeners = try lock.withLock { () throws(OtolithError) in
            guard !isFinished else {
                throw OtolithError(.state, "The subject has finished. Make a new one.")
            }
            guard time >= latest else {
                throw OtolithError(
                    .invalid,
                    "The time \(time) ns is before the subject's latest, \(latest) ns. "
                        + "Use a clock that does not run backwards."
                )
            }
            latest = time
            return self.listeners
        }
        let signal = value.map(Signal.value) ?? .time(time)
        for (session, port) in listeners {
            session.post(signal, to: port, mayWait: Session.depth == 0)
        }
    }

    func finish() {
        let listeners = lock.withLock {
            isFinished = true
            return exchange(&self.listeners, with: [])
        }
        for (session, port) in listeners {
            session.post(.end(nil), to: port, mayWait: Session.depth == 0)
        }
    }

    private func attach(_ session: Session, _ port: Session.Port) -> AnyCancellable {
        let isLate = lock.withLock {
            if !isFinished { listeners.append((session, port)) }
            return isFinished
        }
        if isLate { session.post(.end(nil), to: port, mayWait: false) }
        return AnyCancellable { [self] in lock.withLock { listeners.removeAll { $0.port === port } }
        }
    }
}

/// A part of a monitor's state, as numbers.
enum MonitorPart: String, CaseIterable {
    case gravity, attitude, status, tilt, level, orientation, hinge, motion

    init(named name: String) throws(OtolithError) {
        guard let part = Self(rawValue: name) else {
            let names = Self.allCases.map(\.rawValue).joined(separator: ", ")
            throw OtolithError(
                .invalid, "A monitor has no stream \"\(name)\". Use one of \(names).")
        }
        self = part
    }

    func recipe(on monitor: Monitor) -> Recipe {
        Recipe { [weak monitor] session in
            Recipe.Flow(session.port { attach(session, $0, to: monitor) })
        }
    }

    private func attach(_ session: Session, _ port: Session.Port, to monitor: Monitor?)
        -> AnyCancellable
    {
        // The port must end exactly once: with the source, or when the monitor drops its listener.
        var failure: OtolithError?
        var latest: (sequence: UInt64, origin: Int64)?
        let ending = AnyCancellable { session.post(.end(failure), to: port, mayWait: false) }
        let kinds = kind.union(session.isTimed ? [.status, .deviceMotion] : .status)
        let listener = try? monitor?.listen(to: kinds) { event in
            // The monitor's delivery counts as one callback, but nobody with a turn waits for it.
            let mayWait = Session.depth == 1
            let status = event.state.status
            let position = (sequence: event.sequence, origin: event.time &- event.elapsed)
            if let last = exchange(&latest, with: position),
                position.sequence <= last.sequence || position.origin != last.origin
            {
                session.post(.restart, to: port, mayWait: mayWait)
            }
            if event.kind == kind || session.isTimed {
                session.post(
                    event.kind == kind ? .value(value(of: event)) : .time(event.time), to: port,
                    mayWait: mayWait)
            }
            guard event.kind == .status else { return }
            if status == .failed { failure = event.state.error }
            if status == .ended || status == .failed { ending.cancel() }
        }
        return AnyCancellable { [weak monitor] in
            if let listener { _ = try? monitor?.stopListening(listener) }
        }
    }

    private var kind: Monitor.Event.Kind {
        switch self {
        case .gravity, .attitude: .deviceMotion
        case .status: .status
        case .tilt: .tilt
        case .level: .level
        case .orientation: .orientation
        case .hinge: .hinge
        case .motion: .motion
        }
    }

    private func value(of event: Monitor.Event) -> Value {
        let (time, state) = (event.time, event.state)
        switch self {
        case .gravity:
            let gravity = state.deviceMotion.gravity
            return Value(time: time, gravity.x, gravity.y, gravity.z)
        case .attitude:
            let attitude = state.deviceMotion.attitude
            return Value(time: time, attitude.w, attitude.x, attitude.y, attitude.z)
        case .status: return Value(time: time, state.status.number)
        case .tilt:
            let tilt = state.tilt
            return Value(
                time: time, tilt.frontal.number, tilt.lateral.number, tilt.position.number,
                tilt.inverted ? 1 : 0)
        case .level: return Value(time: time, state.level.state.number, state.level.angle ?? .nan)
        case .orientation: return Value(time: time, state.orientation.number)
        case .hinge: return Value(time: time, state.hinge.posture.number, state.hinge.angle ?? .nan)
        case .motion: return Value(time: time, state.motion.state.number, state.motion.peak ?? .nan)
        }
    }
}

extension Constant {
    fileprivate var number: Double { Double(constant) }
}
