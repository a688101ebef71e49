import OtolithCore

/// The reader of one kind of file.
protocol FormatReader: AnyObject {
    var files: [InputFile] { get }
    var findings: [Finding] { get }
    var notes: [String] { get }
    func next() throws(OtolithError) -> SourceInput
}

/// Streams a recording, or another logger's files, as the inputs of a source.
/// One thread at a time may read; any may cancel.
package final class LogReader: InputReader, @unchecked Sendable {
    private let cancellation: Cancellation
    private let settings: LogSettings
    private let files: [InputFile]
    private var format: (any FormatReader)?
    private var end: SourceInput?

    /// `paths` are files, folders, or `-` for standard input. This never waits for a pipe, so what
    /// is wrong with a pipe's content comes from `next()`, as `.end`.
    package init(paths: [String], settings: LogSettings) throws(OtolithError) {
        for setting in LogSettings.all { try setting.check(settings) }
        guard paths.count == 1 else { throw OtolithError(.invalid, "Give one file.") }
        cancellation = try Cancellation()
        self.settings = settings
        files = [try InputFile(path: paths[0], cancellation: cancellation)]
        if files.allSatisfy({ $0.size != nil }) { format = try recognise() }
    }

    /// What was guessed, skipped or mended, one sentence each. Complete at `.end`.
    package var notes: [String] { format?.notes ?? [] }

    package func next() -> SourceInput {
        if let end { return end }
        do {
            if format == nil { format = try recognise() }
            let input = try format?.next() ?? .end(nil)
            if case .end = input { end = input }
            return input
        } catch {
            end = .end(cancellation.isRaised ? nil : error)
            return next()
        }
    }

    /// From any thread: makes `next()` return `.end(nil)` soon, even while it waits for a pipe.
    package func cancel() { cancellation.raise() }

    private func recognise() throws(OtolithError) -> any FormatReader {
        if let recording = try RecordingReader(files[0]) { return recording }
        return try PlainReader(files[0], settings: settings)
    }
}
