import OtolithLogs
import OtolithSystem

/// The one door into a run's pipeline. It lets one thread in at a time, corrects and records what
/// passes, and turns silence on the wall clock into an input.
///
/// The lock guards every property, so those on the path of a sample go without run-time checks.
final class Intake: SourceSink, @unchecked Sendable {
    private let lock: Lock
    private let shortcut: Shortcut
    @exclusivity(unchecked) private var pipeline: Pipeline
    @exclusivity(unchecked) private var corrector: Corrector
    private let keeper: Keeper?
    /// Whether the run has been offered the stored state.
    private var isRestored = false
    private let namesSensor: Bool
    private var sensor: String?
    private let delivery: Delivery
    private let run: UInt64
    private let lossless: Bool
    private var recorder: Recorder?
    /// Used only once the source has opened, so that a failed start neither leaves nor replaces a
    /// file.
    private var makeRecorder: (() throws(OtolithError) -> Recorder?)?
    private var recorderFailure: OtolithError?
    private var isOpen = true
    /// When the accelerometer was last heard, on the monotonic clock; nil during a known silence.
    @exclusivity(unchecked) private var heard: Int64? = monotonicNow()
    /// Threads that are waiting for the host. Their silence is not the sensor's.
    private var heldUp = 0
    private var stamps = StampCheck()
    /// A reading that waits for the next sample.
    @exclusivity(unchecked) private var speed: Double?

    init(
        _ source: Monitor.Source, _ configuration: Monitor.Configuration, delivery: Delivery,
        run: UInt64, lossless: Bool, shortcut: Shortcut, keeper: Keeper?,
        makeRecorder: @escaping () throws(OtolithError) -> Recorder?
    ) {
        pipeline = Pipeline(configuration) { delivery.publish($0, in: run) }
        (corrector, self.keeper) = (configuration.corrector(for: source), keeper)
        namesSensor = if case .sensor = source.kind { true } else { false }
        self.delivery = delivery
        self.run = run
        (self.shortcut, lock) = (shortcut, shortcut.lock)
        self.lossless = lossless
        self.makeRecorder = makeRecorder
    }

    var state: Monitor.State { lock.withLock { pipeline.state } }

    /// Throws if the recording cannot be opened, which an early input may have tried already.
    func beginRecording() throws(OtolithError) {
        let failure = lock.withLock {
            openRecording()
            return recorderFailure
        }
        if let failure { throw failure }
    }

    func send(_ input: SourceInput) {
        waitForHost()
        lock.withLock { accept(input) }
    }

    func reportSilence(reason: String) { lock.withLock { stall(reason) } }

    func note(_ text: String) { lock.withLock { pipeline.notes = text } }

    /// Like `send`, but tells the host what is wrong with its input.
    func push(_ input: SourceInput) throws(OtolithError) {
        if lossless { try makeRoom() }
        try lock.withLock { () throws(OtolithError) in
            try requireOpen()
            defer {
                let isPlain = !lossless && recorder == nil && stamps.isSettled
                shortcut.intake = isPlain && !pipeline.status.isFinal ? .passUnretained(self) : nil
            }
            if case .end = input {
                releaseWithheld()
                pipeline.notes = stamps.notes(span: pipeline.engine.span)
            }
            if case .base(let time, _) = input, let span = pipeline.engine.span, time > span.first {
                try StampCheck.requireWithinRun(time, first: span.first)
            }
            guard case .sample(var sample) = input, let span = pipeline.engine.span else {
                return accept(input)
            }
            if let held = speed.take(), sample.speed == nil { sample.speed = held }
            let (first, second) = try stamps.admit(sample, span: span, wasSilent: heard == nil)
            first.map(accept)
            second.map(accept)
        }
    }

    /// The same at less cost, for the shortcut, which holds the lock.
    @inline(__always) func acceptIfPlain(_ sample: SampleView) -> Bool {
        guard speed == nil, pipeline.engine.isOnTime(sample.time) else { return false }
        if sample.accel != nil { hear() }
        if _slowPath(corrector.isActive) {
            acceptCorrected(sample)
        } else {
            pipeline.receive(onTime: sample, wanted: delivery.wanted)
        }
        return true
    }

    @inline(never) private func acceptCorrected(_ sample: SampleView) {
        corrector.correct(Sample(sample)).withView {
            pipeline.receive(onTime: $0, wanted: delivery.wanted)
        }
    }

    func hold(speed: Double) { lock.withLock { self.speed = speed } }

    func markLevel() throws(OtolithError) {
        try lock.withLock { () throws(OtolithError) in
            guard isOpen && pipeline.status == .running else {
                throw OtolithError(
                    .state, "There is no pose to take as level. Wait for the status running.")
            }
            releaseWithheld()
            accept(.markLevel)
        }
    }

    func zeroHeading() throws(OtolithError) {
        try lock.withLock { () throws(OtolithError) in
            try requireOpen()
            releaseWithheld()
            accept(.zeroHeading)
        }
    }

    /// The body of the keeper's thread.
    func keep() {
        keeper?.keep {
            lock.withLock { learnt }
        } report: { failure in
            lock.withLock { pipeline.report(failure) }
        }
    }

    /// The body of the watchdog's thread. It wakes about once in each stall timeout.
    func watch() {
        lock.withLock {
            // The time that the source took to open is not silence.
            heard = heard.map { _ in monotonicNow() }
            while isOpen && !pipeline.status.isFinal {
                guard let heard, heldUp == 0 else {
                    lock.wait()
                    continue
                }
                if monotonicNow() < heard + pipeline.engine.stallTimeout {
                    lock.wait(until: heard + pipeline.engine.stallTimeout)
                } else {
                    stall(StallCause.silent.reason(after: pipeline.engine.stallTimeout))
                }
            }
        }
    }

    /// Takes nothing more, completes the recording, and returns the last state.
    func close() -> Monitor.State {
        lock.withLock {
            releaseWithheld()
            (isOpen, shortcut.intake) = (false, nil)
            lock.notifyAll()
            closeFiles()
            return pipeline.state
        }
    }

    private func requireOpen() throws(OtolithError) {
        guard isOpen && !pipeline.status.isFinal else {
            throw OtolithError(.state, "The run has ended. Start the monitor again.")
        }
    }

    private func releaseWithheld() { stamps.withheld.take().map { accept(.sample($0)) } }

    private func makeRoom() throws(OtolithError) {
        if (Delivery.isInsideCallback || delivery.hostDispatches) && !delivery.hasRoom {
            throw OtolithError(
                .state, "The queue of events is full. Dispatch them, then push this again.")
        }
        waitForHost()
    }

    @inline(__always) private func hear() {
        if heard == nil { lock.notifyAll() }
        heard = monotonicNow()
    }

    /// Waits outside the lock, which a callback may need.
    private func waitForHost() {
        guard lossless && !delivery.hasRoom else { return }
        lock.withLock { heldUp += 1 }
        delivery.waitForRoom(in: run)
        lock.withLock {
            heldUp -= 1
            heard = heard.map { _ in monotonicNow() }
            lock.notifyAll()
        }
    }

    private func stall(_ reason: String) {
        releaseWithheld()
        let silence = min(heard.map { monotonicNow() - $0 } ?? 0, pipeline.engine.stallTimeout)
        heard = nil
        accept(.stalled(time: (pipeline.engine.span?.latest ?? 0) &+ silence, reason: reason))
    }

    private func accept(_ input: SourceInput) {
        openRecording()
        guard isOpen && recorderFailure == nil else { return }
        if case .sample(var sample) = input, let speed = speed.take(), sample.speed == nil {
            sample.speed = speed
            return accept(.sample(sample))
        }
        if keeper != nil {
            switch input {
            case .sample where !isRestored: restore()
            case .reconfigured(let info) where namesSensor: sensor = info.details["sensor"]
            // The file that was named counts, and not the one that a recording was made with.
            case .restore where !isRestored: return
            default: break
            }
        }
        pass(corrector.correct(input))
    }

    private func pass(_ input: SourceInput) {
        recorder?.append(input)
        if let failure = recorder?.failure { pipeline.report(failure) }
        switch input {
        case .sample(let sample) where sample.accel != nil: hear()
        case .reconfigured: remark(corrector.note)
        case .end: closeFiles()
        default: break
        }
        pipeline.receive(input, wanted: delivery.wanted)
    }

    private func remark(_ note: String?) {
        if let note, !pipeline.remarks.contains(note) { pipeline.remarks.append(note) }
    }

    private var learnt: Learnt? { isRestored ? pipeline.engine.learnt() : nil }

    private func restore() {
        let stored = keeper?.state(for: .init(sensor: sensor, corrections: corrector.inForce.tag))
        isRestored = true
        remark(stored?.note)
        if let learnt = stored?.learnt { pass(.restore(learnt.bytes)) }
    }

    private func openRecording() {
        guard isOpen, let make = makeRecorder.take() else { return }
        do { recorder = try make() } catch { recorderFailure = error }
    }

    private func closeFiles() {
        do { try keeper?.close(with: learnt) } catch { pipeline.report(error) }
        guard let recorder = recorder.take() else { return }
        recorder.close()
        if let failure = recorder.failure { pipeline.report(failure) }
    }
}
