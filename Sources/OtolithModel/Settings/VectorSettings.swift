extension Setting {
    /// Its length tells it from an accelerometer's reading, which points the other way.
    package static func gravity(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Vector3?>
    ) -> Setting {
        Setting(
            name, summary, field, expected: "gravity in g, which points down: 0,0,-1 for face up",
            parse: { text in
                Vector3.parse(text[...]).flatMap {
                    $0.couldBeGravity ? .some($0) : nil
                }
            },
            format: { $0.map { "\($0.x),\($0.y),\($0.z)" } })
    }

    /// An axis such as `y` or `-z`, or three numbers.
    package static func direction(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Vector3>
    ) -> Setting {
        let positive = ["x": Vector3(1, 0, 0), "y": Vector3(0, 1, 0), "z": Vector3(0, 0, 1)]
        let axes = positive.flatMap { [($0, $1), ("+" + $0, $1), ("-" + $0, .zero - $1)] }
        let forms = "x, -y and so on, or three numbers"
        return Setting(
            name, "\(summary): \(forms)", field, expected: forms,
            parse: { text in
                axes.first { $0.0 == text.lowercased() }?.1
                    ?? Vector3.parse(text[...]).flatMap { $0.hasDirection ? $0 : nil }
            },
            format: { v in axes.first { $0.1 == v }?.0 ?? "\(v.x),\(v.y),\(v.z)" })
    }
}
