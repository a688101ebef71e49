import Otolith
import OtolithSystem

extension Command {
    static let watch = Command(
        name: "watch", operands: "[SOURCE]",
        summary: "Show the tilt, or other states, as they change",
        options: [
            Option(name: "json", help: "print each event as one line of JSON"),
            Option(
                name: "exec", value: "COMMAND",
                help: "run this for each event, with its fields in $OTOLITH_EVENT and so on"),
            MonitorRun.duration,
            Option(
                name: "detect", value: "LIST",
                help: "any of tilt,level,orientation,hinge,motion,device-motion [tilt]"),
            Option(name: "realtime", help: "replay files at their recorded pace"),
            Option(name: "rate", value: "HZ", help: "the rate of a file without times"),
        ]
    ) { arguments in
        let configuration = arguments.configuration
        let kinds = configuration.detect.union(.overflow)
        if let command = arguments["exec"] {
            try MonitorRun.run(arguments, configuration: configuration, kinds: kinds) { event in
                if arguments.has("json") { Console.print(event.json) }
                event.run(command)
            }
        } else if arguments.has("json") {
            try MonitorRun.run(arguments, configuration: configuration, kinds: kinds) {
                Console.print($0.json)
            }
        } else if LiveDisplay.suits(try arguments.source, configuration) {
            let display = LiveDisplay(showing: configuration.detect)
            defer { display.close() }
            try MonitorRun.run(
                arguments, configuration: configuration, kinds: kinds.union(.deviceMotion),
                handle: display.show)
        } else {
            try MonitorRun.run(arguments, configuration: configuration, kinds: kinds) { event in
                // A failure is printed once, on standard error.
                guard event.state.status != .failed || event.kind != .status else { return }
                Console.print("\(seconds(event.elapsed).fixed(2)) s  \(event.line.printable)")
            }
        }
    }
}

extension Monitor.Event {
    /// Nothing of the event enters the shell's text.
    fileprivate func run(_ command: String) {
        guard !MonitorRun.isInterrupted else { return }
        do {
            let status = try Child.run(
                ["sh", "-c", command], variables: variables, interruption: MonitorRun.signals)
            if status != 0 { Console.warn("The command for a \(kind) event ended with \(status).") }
        } catch {
            Console.warn(error.message)
        }
    }

    fileprivate var line: String {
        guard kind == .deviceMotion else { return state.summary(of: kind) }
        let gravity = state.deviceMotion.gravity
        return "Gravity is \(gravity.x.fixed(3)), \(gravity.y.fixed(3)), \(gravity.z.fixed(3))"
    }
}

extension Monitor.State {
    /// The sentence for one kind, with its measurement if it has one.
    func summary(of kind: Monitor.Event.Kind) -> String {
        var summary = text(of: kind)
        for (field, value) in Descriptor.of(kind)?.values(in: self) ?? [] {
            guard !field.isDetail, case .number(let decimals, let unit) = field.form,
                case .number(let number?) = value
            else { continue }
            summary += " (\(number.fixed(decimals))\(unit))"
        }
        return summary
    }
}
