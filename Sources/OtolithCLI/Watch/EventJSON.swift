import Otolith

extension Monitor.Event {
    /// The event as one line of JSON. The keys are a promise; docs/cli.md lists them.
    var json: String {
        var fields = [("t", seconds(elapsed).fixed(4)), ("event", word(kind))] + details
        if lost > 0 { fields.append(("lost", String(lost))) }
        if kind != .deviceMotion { fields.append(("text", text.json)) }
        return "{" + fields.map { "\"\($0)\":\($1)" }.joined(separator: ",") + "}"
    }

    private var details: [(String, String)] {
        switch kind {
        case .status: return [("status", word(state.status))]
        case .tilt:
            return [
                ("frontal", word(state.tilt.frontal)), ("lateral", word(state.tilt.lateral)),
                ("position", word(state.tilt.position)), ("inverted", String(state.tilt.inverted)),
            ]
        case .level:
            return [
                ("level", word(state.level.state)), ("angle", number(state.level.angle)),
                ("reference", state.level.reference.map(list) ?? "null"),
            ]
        case .orientation: return [("orientation", word(state.orientation))]
        case .hinge:
            return [("posture", word(state.hinge.posture)), ("angle", number(state.hinge.angle))]
        case .motion:
            return [("motion", word(state.motion.state)), ("peak", number(state.motion.peak))]
        case .deviceMotion:
            let motion = state.deviceMotion
            let q = motion.attitude
            return [
                ("gravity", list(motion.gravity)),
                ("user_acceleration", list(motion.userAcceleration)),
                ("attitude", list([q.w, q.x, q.y, q.z])),
                ("rotation_rate", list(motion.rotationRate)),
                ("heading", number(motion.heading)), ("tilt_error", number(motion.tiltError)),
            ]
        default: return []
        }
    }
}

private func word(_ value: some CustomStringConvertible) -> String { value.description.json }

private func number(_ value: Double?) -> String { value?.fixed(2) ?? "null" }

private func list(_ vector: Vector3) -> String { list([vector.x, vector.y, vector.z]) }

private func list(_ values: [Double]) -> String {
    "[" + values.map { $0.fixed(6) }.joined(separator: ",") + "]"
}
