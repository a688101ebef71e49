import Otolith

extension Monitor.Event {
    private enum Value {
        case text(String?)
        case flag(Bool)
        case number(Double?, decimals: Int = 2)
        case numbers([Double]?)

        init(_ field: ReportField) {
            switch field {
            case .state(let constant): self = .text(Descriptor.words[constant])
            case .flag(let flag): self = .flag(flag)
            case .number(let number): self = .number(number)
            case .vector(let vector): self = .numbers(vector.map { [$0.x, $0.y, $0.z] })
            }
        }
    }

    /// The keys are a promise; docs/cli.md lists them.
    private var fields: [(key: String, value: Value)] {
        var fields: [(String, Value)] = [
            ("t", .number(seconds(elapsed), decimals: 4)), ("event", .text(kind.description)),
        ]
        if kind == .status { fields.append(("status", .text(state.status.description))) }
        if kind == .deviceMotion {
            let (motion, q) = (state.deviceMotion, state.deviceMotion.attitude)
            fields += [
                ("gravity", Value(.vector(motion.gravity))),
                ("user_acceleration", Value(.vector(motion.userAcceleration))),
                ("attitude", .numbers([q.w, q.x, q.y, q.z])),
                ("rotation_rate", Value(.vector(motion.rotationRate))),
                ("heading", .number(motion.heading)), ("tilt_error", .number(motion.tiltError)),
                ("heading_error", .number(motion.headingError)),
            ]
            if let pitch = state.level.pitch, let roll = state.level.roll {
                fields += [("pitch", .number(pitch)), ("roll", .number(roll))]
            }
        }
        fields += (Descriptor.of(kind)?.values(in: state) ?? []).map { ($0.0.name, Value($0.1)) }
        if lost > 0 { fields.append(("lost", .number(Double(lost), decimals: 0))) }
        if kind != .deviceMotion { fields.append(("text", .text(text))) }
        return fields
    }

    /// The event as one line of JSON.
    var json: String {
        JSONWriter.text { json in
            json.object { json in
                for (key, value) in fields {
                    switch value {
                    case .text(let text): json.add(key, text)
                    case .flag(let flag): json.add(key, flag)
                    case .number(let number, let decimals):
                        json.add(key, number, decimals: decimals)
                    case .numbers(let numbers): json.add(key, numbers, decimals: 6)
                    }
                }
            }
        }
    }

    /// The same as environment variables. What is not known is empty.
    var variables: [(name: String, value: String)] {
        fields.map { key, value in
            let text: String? =
                switch value {
                case .text(let text): text?.printable
                case .flag(let flag): String(flag)
                case .number(let number, let decimals): number?.fixed(decimals)
                case .numbers(let numbers): numbers?.map { $0.fixed(6) }.joined(separator: " ")
                }
            return ("OTOLITH_" + key.uppercased(), text ?? "")
        }
    }
}
