import OtolithCore

/// Reads CSV with the header `t,ax,ay,az`, optionally followed by `gx,gy,gz` and `mx,my,mz`.
final class PlainReader: FormatReader {
    private var lines: LineReader
    private var values: [Double?]
    private let starts: [Int?]
    private let hasTimes: Bool
    private var info: SourceInfo?
    private let rate: Double?
    private var (rows, time) = (0, Int64?.none)
    private var skipped = LineTally()
    let findings: [Finding] = []

    init(_ file: InputFile, settings: LogSettings) throws(OtolithError) {
        lines = LineReader(file)
        let names = try lines.next()?.text.split(separator: ",") ?? []
        starts = ["ax", "gx", "mx"].map { names.dropLast(2).firstIndex(of: $0) }
        hasTimes = names.first == "t"
        values = names.map { _ in nil }
        rate = settings.rate
        guard starts[0] != nil, hasTimes || rate != nil else {
            throw OtolithError(.data, "\(file.name) must start with the header t,ax,ay,az.")
        }
        var first: Int64?
        while rows < 16, case .sample(let sample) = try next() { first = first ?? sample.time }
        let span = Double(time ?? 0) - Double(first ?? 0)
        info = SourceInfo(summary: file.name, rate: span > 0 ? Double(rows - 1) * 1e9 / span : rate)
        (rows, time, skipped) = (0, nil, LineTally())
        file.forgetHistory(readers: 1)
        lines = LineReader(file)
        _ = try lines.next()
    }

    var files: [InputFile] { [lines.file] }

    var notes: [String] {
        skipped.note(lines.file, "skipped", "that cannot be read").map { [$0] } ?? []
    }

    func next() throws(OtolithError) -> SourceInput {
        if let info = info.take() { return .reconfigured(info) }
        while let line = try lines.next() {
            var (start, column) = (0, 0)
            while start <= line.count, column < values.count {
                let stop = line.find(.comma, from: start) ?? line.count
                values[column] = Double(cell: line.part(start, stop))
                (start, column) = (stop + 1, column + 1)
            }
            guard column == values.count,
                let seconds = hasTimes ? values[0] : Double(rows) / (rate ?? 1)
            else {
                if !line.isEmpty { skipped.add(line: lines.number) }
                continue
            }
            let now = max(nanoseconds(seconds) ?? time ?? 0, time ?? .min)
            (rows, time) = (rows + 1, now)
            return .sample(Sample(time: now, accel: vector(0), gyro: vector(1), mag: vector(2)))
        }
        return .end(nil)
    }

    private func vector(_ sensor: Int) -> Vector3? {
        guard let i = starts[sensor], let x = values[i] else { return nil }
        return Vector3(x, values[i + 1] ?? .nan, values[i + 2] ?? .nan)
    }
}
