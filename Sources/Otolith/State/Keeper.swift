import OtolithSystem

/// Saves a run's state from a thread of its own: soon after the level pose changes, and otherwise
/// ever more seldom, to spare a memory card.
final class Keeper: @unchecked Sendable {
    /// In nanoseconds: between two looks, and the least and the most between two saves.
    private static let glance: Int64 = 500_000_000
    private static let intervals: ClosedRange<Int64> = 5_000_000_000...600_000_000_000

    /// Guards the two below. An intake's lock may be held while it is taken, and not the reverse.
    private let lock = Lock()
    private var file: StateFile
    private var isClosed = false
    private let stopping = StopSignal()

    init(path: String) throws(OtolithError) { file = try StateFile(path: path) }

    func state(for owner: StateFile.Owner) -> (learnt: Learnt?, note: String?) {
        lock.withLock { (file.state(for: owner), file.note) }
    }

    /// The body of its thread. `learnt` is nil until the run has taken the stored state.
    func keep(_ learnt: () -> Learnt?, report: (OtolithError) -> Void) {
        var (interval, reference) = (Self.intervals.lowerBound, Vector3?.none)
        var due = monotonicNow() + interval
        while stopping.sleep(until: monotonicNow() + Self.glance) {
            guard let present = learnt(), present.reference != reference || monotonicNow() >= due
            else { continue }
            do { try save(present, isLast: false) } catch { report(error) }
            if monotonicNow() >= due { interval = min(2 * interval, Self.intervals.upperBound) }
            (reference, due) = (present.reference, monotonicNow() + interval)
        }
    }

    /// Saves for the last time, and ends the thread.
    func close(with learnt: Learnt?) throws(OtolithError) {
        stopping.raise()
        if let learnt { try save(learnt, isLast: true) }
    }

    private func save(_ learnt: Learnt, isLast: Bool) throws(OtolithError) {
        try lock.withLock { () throws(OtolithError) in
            guard !isClosed else { return }
            isClosed = isLast
            try file.save(learnt)
        }
    }
}
