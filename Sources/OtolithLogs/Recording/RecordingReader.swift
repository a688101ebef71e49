import OtolithCore

/// Gives back the inputs that a `Recorder` stored.
final class RecordingReader: FormatReader {
    private var lines: LineReader
    private var description = SourceInfo(summary: "")
    private var lastTime = Int64.min
    private var damaged = LineTally()
    private var holes = LineTally()
    private var isCutShort = false

    /// Nil if the file is something else.
    init?(_ file: InputFile) throws(OtolithError) {
        lines = LineReader(file)
        guard let header = try lines.next()?.text, header.hasPrefix("time_ns,"),
            header.hasSuffix(",event"),
            let event = try lines.next()?.text.split(separator: ",").last,
            event.hasPrefix(RecordingFormat.signature + " ")
        else { return nil }
        let version = String(event.dropFirst(RecordingFormat.signature.count + 1))
        guard Int(version) == RecordingFormat.version, header == RecordingFormat.header else {
            throw OtolithError(
                .data,
                "\(file.name) is a recording of format \(version.quoted), and this Otolith reads "
                    + "format \(RecordingFormat.version). Install a later release.")
        }
        file.forgetHistory(readers: 1)
    }

    var files: [InputFile] { [lines.file] }

    var findings: [Finding] {
        [
            Finding(
                "format", "Otolith recording, format \(RecordingFormat.version)", "its first rows")
        ]
    }

    var notes: [String] {
        [
            damaged.note(lines.file, "skipped", "that cannot be read"),
            holes.note(lines.file, "found", "marking inputs that a slow disk lost"),
            isCutShort
                ? "\(lines.file.name): the recording was not closed; it ends at line \(lines.number)."
                : nil,
        ].compactMap { $0 }
    }

    func next() throws(OtolithError) -> SourceInput {
        while let line = try lines.next() {
            if !line.isEmpty, let input = parse(line) { return input }
        }
        isCutShort = true
        return .end(nil)
    }

    private func parse(_ line: Bytes) -> SourceInput? {
        var cells = RowCells(line: line)
        guard let time = Numeral(cells.next())?.scaled(byTenTo: 0) else { return skip() }
        let sample = Sample(
            time: time, accel: cells.vector(), gyro: cells.vector(), mag: cells.vector())
        guard !cells.isDamaged else { return skip() }
        let event = line.part(cells.index, line.count)
        if event.spells("sample") {
            guard time >= lastTime else { return skip() }
            lastTime = time
            return .sample(sample)
        }
        if event.spells("base"), let accel = sample.accel { return .base(time: time, accel: accel) }
        return lines.wasComplete ? parse(event: event, time: time) : skip()
    }

    private func parse(event: Bytes, time: Int64) -> SourceInput? {
        let (word, text) = event.split(at: .space)
        switch word.text {
        case "stalled": return .stalled(time: time, reason: RecordingFormat.unescape(text))
        case "mark-level": return .markLevel
        case "end": return .end(nil)
        case "failed":
            let (number, message) = text.split(at: .space)
            let code = Int32(number.text).flatMap { OtolithError.Code(rawValue: $0) }
            return .end(OtolithError(code ?? .io, RecordingFormat.unescape(message)))
        case "source":
            defer { description = SourceInfo(summary: "") }
            description.summary = RecordingFormat.unescape(text)
            return .reconfigured(description)
        case "detail" where description.details.count < 256:
            let (key, value) = text.split(at: UInt8(ascii: "="))
            description.details[RecordingFormat.unescape(key)] = RecordingFormat.unescape(value)
        case "lost": holes.add(line: lines.number)
        case let word:
            guard let field = RecordingFormat.numbers.first(where: { $0.word == word })?.field,
                let value = Double(cell: text)
            else { return skip() }
            description[keyPath: field] = value
        }
        return nil
    }

    private func skip() -> SourceInput? {
        damaged.add(line: lines.number)
        return nil
    }
}

/// Walks the cells that precede a row's event.
private struct RowCells {
    let line: Bytes
    var index = 0
    var isDamaged = false

    mutating func next() -> Bytes {
        guard let stop = line.find(.comma, from: index) else {
            isDamaged = true
            return line.part(0, 0)
        }
        defer { index = stop + 1 }
        return line.part(index, stop)
    }

    mutating func vector() -> Vector3? {
        let (a, b, c) = (next(), next(), next())
        if a.isEmpty, b.isEmpty, c.isEmpty { return nil }
        guard let x = RecordingFormat.number(a), let y = RecordingFormat.number(b),
            let z = RecordingFormat.number(c)
        else {
            isDamaged = true
            return nil
        }
        return Vector3(x, y, z)
    }
}

extension Bytes {
    fileprivate func split(at byte: UInt8) -> (Bytes, Bytes) {
        find(byte).map { (part(0, $0), part($0 + 1, count)) } ?? (self, part(0, 0))
    }
}
