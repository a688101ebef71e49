import Otolith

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
            if status == .stalled { session.post(.stall, to: port, mayWait: mayWait) }
            if status == .failed { failure = event.state.error }
            if event.isEnd { ending.cancel() }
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
