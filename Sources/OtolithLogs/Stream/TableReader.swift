import OtolithModel
import OtolithSystem

/// Reads the tables of one log, from plain CSV to a folder with a file for each sensor.
final class TableReader: FormatReader {
    private let plan: Plan
    private let merger: TrackMerger
    private var info: SourceInfo?
    /// Keeps checking a gyroscope whose unit the start of the log could not confirm.
    private var agreement: Agreement?
    private let alignment: Corrections

    init(files: LogFiles.List, settings: LogSettings) throws(OtolithError) {
        plan = try Self.plan(files, settings)
        (merger, alignment) = (plan.open(), settings.alignment)
        for (file, _) in files { file.forgetHistory(readers: merger.files.count { $0 === file }) }
        agreement = plan.unconfirmedGyroUnit.map { _ in Agreement() }

        let sensors = plan.parts.map(\.quantity).filter { $0 != .gravity }.map(\.noun)
        let rate = plan.lead.clock.period.map { (1e15 / $0).rounded() / 1e6 }.flatMap {
            (1e-6...1e9).contains($0) ? $0 : nil
        }
        let pace = rate.map { " at \($0.fixed(1)) Hz" } ?? ""
        info = SourceInfo(
            summary:
                "\(plan.lead.triplet.table.file.name): \(sensors.joined(separator: ", "))\(pace).",
            rate: rate)
    }

    /// A pipe is studied for as long as it takes to make sense, within reason.
    private static func plan(_ files: LogFiles.List, _ settings: LogSettings)
        throws(OtolithError) -> Plan
    {
        let (pause, ample, patience): (Int64, Int64, Int64) = (
            250_000_000, 2_000_000_000, 10_000_000_000
        )
        let pipes = files.map(\.file).filter { $0.size == nil }
        var start = monotonicNow()
        while true {
            for pipe in pipes { pipe.deadline = monotonicNow() + pause }
            let result = Result { () throws(OtolithError) in
                try Planner(files: files, settings: settings).plan()
            }
            let waited = monotonicNow() - start
            // Only a study that was cut short by the deadline can learn more by waiting.
            guard pipes.contains(where: { $0.takeTimeout() }) else { return try result.get() }
            switch result {
            case .success(let plan):
                if waited > ample || plan.logger?.isPlain == true && plan.lead.clock.period != nil {
                    return plan
                }
            case .failure(let error):
                if pipes.contains(where: { $0.position < 256 }) { start = monotonicNow() }
                if waited > patience || error.code != .data { throw error }
            }
        }
    }

    var files: [InputFile] { merger.files }

    var findings: [Finding] { plan.findings }

    var notes: [String] {
        var notes = plan.notes + merger.notes
        if let unit = plan.unconfirmedGyroUnit,
            let complaint = agreement?.complaint(about: .radiansPerSecond)
        {
            notes.append(
                "\(plan.lead.triplet.table.file.name): in \(unit.name), the gyroscope \(complaint). Check "
                    + "\(flag("gyro_unit")), \(flag("time_unit")) and \(flag("columns")).")
        }
        var seen: Set<String> = []
        return notes.filter { seen.insert($0).inserted }
    }

    func next() throws(OtolithError) -> SourceInput {
        if info != nil, let info = info.take() { return .reconfigured(info) }
        var input = SourceInput.end(nil)
        try readSamples(limit: 1) { input = .sample($0) }
        return input
    }

    @inline(__always)
    func readSamples(limit: Int, _ take: (Sample) -> Void) throws(OtolithError) {
        _ = try merger.read(limit: limit) { sample in
            agreement?.add(alignment.apply(to: sample))
            take(sample)
        }
    }
}
