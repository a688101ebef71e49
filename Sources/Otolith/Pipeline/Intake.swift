import OtolithLogs
import OtolithSystem

/// The one door into a run's pipeline. It lets one thread in at a time, records what passes, and
/// turns silence on the wall clock into an input.
///
/// The lock guards every property, so those on the path of a sample go without run-time checks.
final class Intake: SourceSink, @unchecked Sendable {
    private let lock = Lock()
    @exclusivity(unchecked) private var pipeline: Pipeline
    private let delivery: Delivery
    private let run: UInt64
    private let lossless: Bool
    @exclusivity(unchecked) private var recorder: Recorder?
    /// Used only once the source has opened, so that a failed start neither leaves nor replaces a
    /// file.
    @exclusivity(unchecked) private var makeRecorder: (() throws(OtolithError) -> Recorder?)?
    @exclusivity(unchecked) private var recorderFailure: OtolithError?
    @exclusivity(unchecked) private var isOpen = true
    /// When the accelerometer was last heard, on the monotonic clock; nil during a known silence.
    @exclusivity(unchecked) private var heard: Int64? = monotonicNow()
    /// Threads that are waiting for the host. Their silence is not the sensor's.
    private var heldUp = 0
    /// A reading that waits for the next sample.
    @exclusivity(unchecked) private var speed: Double?

    init(
        _ configuration: Monitor.Configuration, delivery: Delivery, run: UInt64, lossless: Bool,
        makeRecorder: @escaping () throws(OtolithError) -> Recorder?
    ) {
        pipeline = Pipeline(configuration) { delivery.publish($0, in: run) }
        self.delivery = delivery
        self.run = run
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

    /// Like `send`, but tells the host what is wrong with its input. `time` is the input's, if any.
    func push(_ input: SourceInput, at time: Int64?) throws(OtolithError) {
        if lossless && (Delivery.isInsideCallback || delivery.hostDispatches) && !delivery.hasRoom {
            throw OtolithError(
                .state, "The queue of events is full. Dispatch them, then push this again.")
        }
        waitForHost()
        try lock.withLock { () throws(OtolithError) in
            guard isOpen && !pipeline.status.isFinal else {
                throw OtolithError(.state, "The run has ended. Start the monitor again.")
            }
            if let time, let latest = pipeline.engine.span?.latest {
                guard time >= latest || !input.isSample else {
                    throw OtolithError(
                        .invalid,
                        "Time ran backwards, from \(latest) to \(time) ns, so the sample was left "
                            + "out. Use a monotonic clock, or restart the monitor.")
                }
                guard time < latest || pipeline.engine.elapsed(at: time) != nil else {
                    throw OtolithError(
                        .invalid,
                        "Time \(time) ns is over a century after the first sample. Check its unit.")
                }
            }
            accept(input)
        }
    }

    func hold(speed: Double) { lock.withLock { self.speed = speed } }

    func markLevel() throws(OtolithError) {
        try lock.withLock { () throws(OtolithError) in
            guard isOpen && pipeline.status == .running else {
                throw OtolithError(
                    .state, "There is no pose to take as level. Wait for the status running.")
            }
            accept(.markLevel)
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
            isOpen = false
            lock.notifyAll()
            closeRecording()
            return pipeline.state
        }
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
        recorder?.append(input)
        if let failure = recorder?.failure { pipeline.report(failure) }
        switch input {
        case .sample(let sample) where sample.accel != nil:
            if heard == nil { lock.notifyAll() }
            heard = monotonicNow()
        case .end: closeRecording()
        default: break
        }
        pipeline.receive(input, wanted: delivery.wanted)
    }

    private func openRecording() {
        guard isOpen, let make = makeRecorder.take() else { return }
        do { recorder = try make() } catch { recorderFailure = error }
    }

    private func closeRecording() {
        guard let recorder = recorder.take() else { return }
        recorder.close()
        if let failure = recorder.failure { pipeline.report(failure) }
    }
}

extension SourceInput {
    fileprivate var isSample: Bool {
        if case .sample = self { true } else { false }
    }
}
