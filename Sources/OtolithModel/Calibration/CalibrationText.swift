/// The calibration file: a line that names the format and its version, then `name = value` lines.
extension Calibration: CustomStringConvertible {
    private static let heading = "otolith-calibration"
    private static let version = "1"

    private enum Bounds {
        static let (offset, scale, bias, iron) = (-20.0...20, 0.5...2, -2.0...2, -10000.0...10000)
    }

    /// The parts by name, in the file's order.
    package static var parts: [Setting<Calibration>] {
        [
            .matrix("matrix", "From the chip's axes to the device's, by rows.", \.matrix),
            .choice("sign", "Normal reads +1 g on the axis that points up.", \.sign),
            .vector(
                "accel_offset", "In m/s², in the chip's axes.", \.accelOffset, in: Bounds.offset),
            .vector("accel_scale", "A factor for each axis.", \.accelScale, in: Bounds.scale),
            .vector("gyro_bias", "In rad/s, in the chip's axes.", \.gyroBias, in: Bounds.bias),
            .vector("hard_iron", "In µT, in the chip's axes.", \.hardIron, in: Bounds.iron),
            .matrix("soft_iron", "Applied after taking away the hard iron.", \.softIron),
        ]
    }

    /// Reads the text of a calibration file.
    public init(text: String) throws(OtolithError) {
        self.init()
        let lines = text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
            .map { $0.prefix { $0 != "#" }.withoutPadding }
            .enumerated().filter { !$0.element.isEmpty }
        try Self.check(heading: lines.first?.element ?? "")
        var seen: Set<String> = []
        for (index, line) in lines.dropFirst() {
            let name = line.prefix { $0 != "=" }.withoutPadding.lowercased()
            do throws(OtolithError) {
                guard seen.insert(name).inserted else {
                    throw OtolithError(.data, "\(name) is given twice. Remove one.")
                }
                try set(name, to: line.drop { $0 != "=" }.dropFirst().withoutPadding)
            } catch {
                throw OtolithError(.data, "Line \(index + 1): \(error.message.printable)")
            }
        }
    }

    /// The text of a calibration file.
    public var description: String {
        Self.parts.reduce("\(Self.heading) \(Self.version)\n") { text, part in
            part.read(self).map { "\(text)\n# \(part.summary)\n\(part.name) = \($0)\n" } ?? text
        }
    }

    /// Refuses parts that no real sensor has. It allocates only to say why.
    package func check() throws(OtolithError) {
        if accelOffset?.lies(in: Bounds.offset) != false && gyroBias?.lies(in: Bounds.bias) != false
            && accelScale?.lies(in: Bounds.scale) != false && matrix?.isUsable != false
            && hardIron?.lies(in: Bounds.iron) != false && softIron?.isUsable != false
        {
            return
        }
        for part in Self.parts { try part.check(self) }
    }

    private mutating func set(_ name: String, to value: String) throws(OtolithError) {
        guard let part = Self.parts.first(where: { $0.name == name }) else {
            let names = Self.parts.map(\.name).joined(separator: ", ")
            throw OtolithError(.data, "\"\(name.prefix(40))\" is not one of \(names).")
        }
        try part.write(&self, value)
    }

    private static func check(heading line: String) throws(OtolithError) {
        let words = line.split(whereSeparator: \.isWhitespace)
        guard words.count == 2, words[0] == heading else {
            throw OtolithError(
                .data,
                "A calibration starts with the line \"\(heading) \(version)\". "
                    + "Make one with `otolith calibrate`.")
        }
        guard words[1] == version else {
            throw OtolithError(
                .data,
                "The calibration has version \(String(words[1].prefix(20)).printable), and this "
                    + "Otolith reads version \(version). Upgrade Otolith, or calibrate again.")
        }
    }
}

extension Setting {
    package static func matrix(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Matrix3?>
    ) -> Setting {
        Setting(
            name, summary, field,
            expected: "a matrix that is not singular, such as \"0, 1, 0; -1, 0, 0; 0, 0, 1\"",
            parse: { Matrix3($0).flatMap { $0.isUsable ? .some($0) : nil } },
            format: { $0?.description })
    }

    fileprivate static func vector(
        _ name: String, _ summary: String, _ field: WritableKeyPath<Root, Vector3?>,
        in range: ClosedRange<Double>
    ) -> Setting {
        Setting(
            name, summary, field,
            expected: "three numbers from \(range.lowerBound.plain) to \(range.upperBound.plain), "
                + "with commas between them",
            parse: { Vector3.parse($0[...]).flatMap { $0.lies(in: range) ? .some($0) : nil } },
            format: { $0?.listed })
    }
}
