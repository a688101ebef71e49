import OtolithSystem

/// Plays a reader on a thread, as fast as the sink takes it or at the samples' own pace.
final class ReaderSource: Source, @unchecked Sendable {
    private let reader: any InputReader
    private let realtime: Bool
    private let notes: [String]
    private let stopping = StopSignal()
    private var worker: Worker?

    /// `notes` join the reader's own in the closing status.
    init(_ reader: any InputReader, realtime: Bool, notes: [String] = []) {
        self.notes = notes
        self.reader = reader
        self.realtime = realtime
    }

    func start(into sink: any SourceSink) throws(OtolithError) {
        worker = try Worker(name: "otolith-replay") { self.play(into: sink) }
    }

    func stop() {
        stopping.raise()
        reader.cancel()
        worker?.join()
        worker = nil
    }

    private func play(into sink: any SourceSink) {
        var start: (sample: Int64, wall: Int64)?
        while !stopping.isRaised {
            let input = reader.next()
            switch input {
            case .sample(let sample) where realtime:
                guard waitFor(sample.time, &start) else { return }
            case .stalled(let time, _) where realtime && start != nil:
                guard waitFor(time, &start) else { return }
            case .end:
                let notes = notes + reader.notes
                if !notes.isEmpty { sink.note(notes.joined(separator: " ")) }
                return sink.send(input)
            default: break
            }
            sink.send(input)
        }
    }

    private func waitFor(_ time: Int64, _ start: inout (sample: Int64, wall: Int64)?) -> Bool {
        let first = start ?? (time, monotonicNow())
        start = first
        return stopping.sleep(until: first.wall &+ (time &- first.sample))
    }
}
