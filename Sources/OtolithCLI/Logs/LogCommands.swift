import Otolith

extension Command {
    static let logs: [Command] = [.fuse, .record, .inspect]

    /// The settings that override what is inferred about a file.
    static var logOptions: [Option] {
        LogSettings.all.map { setting in
            let words = setting.name.split(separator: "_")
            let value = setting.name == "rate" ? "HZ" : words.last?.uppercased()
            return Option(name: words.joined(separator: "-"), value: value, help: setting.summary)
        }
    }
}
