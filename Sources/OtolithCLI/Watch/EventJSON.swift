import Otolith

extension Monitor.Event {
    /// The event as one line of JSON. The keys are a promise; docs/cli.md lists them.
    var json: String {
        JSONWriter.text { json in
            json.object { json in
                json.add("t", seconds(elapsed), decimals: 4)
                json.add("event", kind.description)
                if kind == .status { json.add("status", state.status.description) }
                if kind == .deviceMotion {
                    json.add(state.deviceMotion)
                    if let pitch = state.level.pitch, let roll = state.level.roll {
                        json.add("pitch", .number(pitch))
                        json.add("roll", .number(roll))
                    }
                }
                for (field, value) in Descriptor.of(kind)?.values(in: state) ?? [] {
                    json.add(field.name, value)
                }
                if lost > 0 { json.add("lost", Double(lost), decimals: 0) }
                if kind != .deviceMotion { json.add("text", text) }
            }
        }
    }
}

extension JSONWriter {
    fileprivate mutating func add(_ name: String, _ value: ReportField) {
        switch value {
        case .state(let constant): add(name, Descriptor.words[constant])
        case .flag(let flag): add(name, flag)
        case .number(let number): add(name, number, decimals: 2)
        case .vector(let vector): add(name, vector.map { [$0.x, $0.y, $0.z] }, decimals: 6)
        }
    }

    fileprivate mutating func add(_ motion: DeviceMotion) {
        let q = motion.attitude
        add("gravity", .vector(motion.gravity))
        add("user_acceleration", .vector(motion.userAcceleration))
        add("attitude", [q.w, q.x, q.y, q.z], decimals: 6)
        add("rotation_rate", .vector(motion.rotationRate))
        add("heading", .number(motion.heading))
        add("tilt_error", .number(motion.tiltError))
        add("heading_error", .number(motion.headingError))
    }
}
