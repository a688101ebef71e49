/// One field of `Root` that C, Python and the command line set by name.
package struct Setting<Root> {
    package let name: String
    package private(set) var form = SettingForm.value
    /// One line for `--help`: the meaning, and the unit or the choices.
    package let summary: String
    /// The present value as text; nil where it is unset.
    package let read: (Root) -> String?
    package let write: (inout Root, String) throws(OtolithError) -> Void
    /// Refuses a value that was assigned directly, as Swift callers do.
    package let check: (Root) throws(OtolithError) -> Void

    package init(
        _ name: String, _ summary: String,
        read: @escaping (Root) -> String?,
        write: @escaping (inout Root, String) throws(OtolithError) -> Void,
        check: @escaping (Root) throws(OtolithError) -> Void = { _ in }
    ) {
        self.name = name
        self.summary = summary
        self.read = read
        self.write = write
        self.check = check
    }

    /// A field with a text form of its own. `expected` completes "NAME must be …".
    package init<Value>(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Value>,
        expected: String, parse: @escaping (String) -> Value?, format: @escaping (Value) -> String?
    ) {
        func value(of text: String) throws(OtolithError) -> Value {
            guard let value = parse(text) else {
                throw OtolithError(.invalid, "\(name) must be \(expected), not \"\(text)\".")
            }
            return value
        }
        self.init(
            name, summary,
            read: { format($0[keyPath: field]) },
            write: { root, text throws(OtolithError) in root[keyPath: field] = try value(of: text)
            },
            check: { root throws(OtolithError) in
                if let text = format(root[keyPath: field]) { _ = try value(of: text) }
            })
    }

    /// The same setting, seen from a value that contains its root.
    package func within<Outer>(_ field: WritableKeyPath<Outer, Root>) -> Setting<Outer> {
        Setting<Outer>(
            name, summary,
            read: { read($0[keyPath: field]) },
            write: { outer, text throws(OtolithError) in try write(&outer[keyPath: field], text) },
            check: { outer throws(OtolithError) in try check(outer[keyPath: field]) }
        ).formed(as: form)
    }

    package func formed(as form: SettingForm) -> Setting {
        var setting = self
        setting.form = form
        return setting
    }
}

/// What a setting takes.
package enum SettingForm: String {
    /// True or false, so that an option for it needs no value.
    case flag
    /// Any text.
    case text
    /// Numbers, or words from a list.
    case value
}

extension Setting {
    package static func number(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Double>,
        in range: ClosedRange<Double>
    ) -> Setting {
        Setting(
            name, summary, field, expected: range.phrase, parse: range.parse, format: { $0.plain })
    }

    package static func number(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Double?>,
        in range: ClosedRange<Double>
    ) -> Setting {
        Setting(
            name, summary, field, expected: range.phrase,
            parse: { range.parse($0).map(Optional.some) }, format: { $0?.plain })
    }

    package static func flag(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Bool>
    )
        -> Setting
    {
        Setting(
            name, summary, field, expected: "true or false",
            parse: truth, format: { String($0) }
        ).formed(as: .flag)
    }

    package static func flag(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Bool?>
    ) -> Setting {
        Setting(
            name, summary, field, expected: "true or false",
            parse: { truth($0).map(Optional.some) }, format: { $0.map { String($0) } }
        ).formed(as: .flag)
    }

    package static func text(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, String?>
    ) -> Setting {
        Setting(
            name, summary, field, expected: "some text",
            parse: { $0.isEmpty ? nil : .some($0) }, format: { $0 }
        ).formed(as: .text)
    }

    package static func choice<Choice: CaseIterable & RawRepresentable<String>>(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Choice>
    ) -> Setting {
        Setting(
            name, summary, field, expected: Choice.phrase, parse: { Choice(rawValue: $0) },
            format: { $0.rawValue })
    }

    package static func choice<Choice: CaseIterable & RawRepresentable<String>>(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Choice?>
    ) -> Setting {
        Setting(
            name, summary, field, expected: Choice.phrase,
            parse: { Choice(rawValue: $0).map(Optional.some) }, format: { $0?.rawValue })
    }
}

extension ClosedRange<Double> {
    fileprivate var phrase: String { "a number from \(lowerBound.plain) to \(upperBound.plain)" }

    fileprivate func parse(_ text: String) -> Double? {
        Double(text).flatMap { contains($0) ? $0 : nil }
    }
}

extension CaseIterable where Self: RawRepresentable<String> {
    fileprivate static var phrase: String {
        "one of " + allCases.map(\.rawValue).joined(separator: ", ")
    }
}

private func truth(_ text: String) -> Bool? {
    ["true": true, "1": true, "false": false, "0": false][text.lowercased()]
}

extension String {
    /// Dots, dashes and underscores in a setting's name are alike, so that it can be a flag or a
    /// keyword.
    package var wordsOfSetting: [Substring] { split { "._-".contains($0) } }
}
