import OtolithLogs

/// The samples of a recording or of another logger's files, read one at a time in Otolith's units.
///
/// One thread at a time may read; any thread may cancel.
public final class Log: @unchecked Sendable {
    /// Nil unless the log is in files.
    package let files: LogReader?
    private let reader: any InputReader
    private let ignored: [String]

    /// `source` is files, a folder, `-` for standard input, or `demo` for one round of it.
    public convenience init(_ source: Monitor.Source, settings: LogSettings = LogSettings())
        throws(OtolithError)
    {
        var configuration = Monitor.Configuration()
        configuration.log = settings
        try self.init(source, configuration: configuration)
    }

    package init(_ source: Monitor.Source, configuration: Monitor.Configuration)
        throws(OtolithError)
    {
        ignored = configuration.ignoredByLogs
        switch source.kind {
        case .files(let paths): reader = try LogReader(paths: paths, settings: configuration.log)
        case .samples(let samples): reader = SampleReader(samples, settings: configuration.log)
        case .demo: reader = DemoReader(repeats: false)
        case .sensor, .push:
            throw OtolithError(
                .invalid,
                "Only a log can be read. Give its path; record a sensor first, with otolith record."
            )
        }
        files = reader as? LogReader
    }

    /// What was guessed, skipped or mended, one sentence each. Complete after the last sample.
    public var notes: [String] { ignored + reader.notes }

    /// The next sample; nil after the last. Times never decrease.
    public func next() throws(OtolithError) -> Sample? {
        while true {
            switch reader.next() {
            case .sample(let sample): return sample
            case .end(let error?): throw error
            case .end(nil): return nil
            default: break
            }
        }
    }

    /// Ends the log early, even while `next()` waits for a pipe.
    public func cancel() { reader.cancel() }

    package func nextInput() -> SourceInput { reader.next() }
}
