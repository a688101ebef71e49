import Otolith

/// A command's words, sorted into operands, its own options, and the monitor's settings.
struct Arguments {
    private(set) var operands: [String] = []
    private(set) var configuration = Monitor.Configuration()
    private var options: [String: String] = [:]

    init(_ words: ArraySlice<String>, for command: Command) throws(OtolithError) {
        var words = words
        while let word = words.popFirst() {
            if word == "--" {
                operands += words
                break
            }
            guard word.hasPrefix("-") && word != "-" else {
                operands.append(word)
                continue
            }
            let parts = word.drop { $0 == "-" }
                .split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
            let name = String(parts[0].map { "._".contains($0) ? "-" : $0 })
            let own = command.options.first { $0.name == name }
            let setting = try? Monitor.Configuration.setting(named: name)
            guard own != nil || setting != nil else {
                throw OtolithError(
                    .invalid,
                    "There is no option \(word). See otolith \(command.name) --help, and otolith "
                        + "help settings.")
            }
            let isSwitch =
                own.map { $0.value == nil } ?? (setting?.form == .flag)
            let attached: String? = parts.count > 1 ? String(parts[1]) : nil
            let given = attached ?? (isSwitch ? "true" : words.popFirst())
            guard let value = given else {
                throw OtolithError(.invalid, "\(word) needs a value after it.")
            }
            try setting?.write(&configuration, value)
            var isOn = true
            if isSwitch { try Setting<Bool>.flag("--" + name, "", \.self).write(&isOn, value) }
            options[name] = isOn ? value : nil
        }
    }

    var source: Monitor.Source {
        get throws(OtolithError) {
            let source = Monitor.Source(arguments: operands)
            guard source != .push else {
                throw OtolithError(
                    .invalid,
                    "Only a program can push samples. For a file of that name, write ./push.")
            }
            return source
        }
    }

    /// The value of an option, if it was given.
    subscript(name: String) -> String? { options[name] }

    func has(_ name: String) -> Bool { options[name] != nil }

    func number(_ name: String, in range: ClosedRange<Double>) throws(OtolithError) -> Double? {
        guard let text = options[name] else { return nil }
        var value: Double?
        try Setting<Double?>.number("--" + name, "", \.self, in: range).write(&value, text)
        return value
    }
}
