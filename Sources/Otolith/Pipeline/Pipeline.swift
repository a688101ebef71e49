/// Turns inputs into events: fusion, then the detectors as streams, on the samples' own time.
///
/// It has no threads and reads no clock, so the same inputs give the same events at any speed.
final class Pipeline {
    /// In m/s². A reading outside this range says nothing about which way is down.
    private static let plausible = (0.2 * standardGravity)...(2000 * standardGravity)
    /// Elapsed times stay below this, so that adding a delay to one cannot overflow.
    static let longestRun: Int64 = 1 << 62

    private(set) var state = Monitor.State()
    /// The time of the latest sample.
    private(set) var latest: Int64?
    /// Nanoseconds of silence that make a stall.
    private(set) var stallTimeout: Int64

    private let configuration: Monitor.Configuration
    private let publish: (Event) -> Void
    private let detectors: Detectors
    private var info = SourceInfo(summary: "Taking the program's samples")
    private var fusion = Fusion()
    private var freeze = FreezeCheck()
    private var origin: Int64?
    private var notes: String?
    private var wanted: Event.Kind = []
    /// Elapsed times of the latest event and the latest usable reading.
    private var published: Int64 = 0
    private var heard: Int64 = 0
    /// Why the readings since then were unusable.
    private var complaint = Complaint.silent
    /// Those that the status has told of.
    private var faults: DeviceMotion.Flags = []
    private var gyro: Vector3?
    private var base: (accel: Vector3, elapsed: Int64)?

    init(_ configuration: Monitor.Configuration, publish: @escaping (Event) -> Void) {
        self.configuration = configuration
        self.publish = publish
        stallTimeout = nanoseconds(configuration.stallTimeout) ?? 0
        detectors = Detectors(configuration)
        fusion.forward = configuration.forward
        (state.status, state.message) = (.starting, "Waiting for the first sample")
        state.level.reference = detectors.levelReference
        detectors.pipeline = self
    }

    /// `wanted` names the detectors that somebody listens to.
    func receive(_ input: SourceInput, wanted: Event.Kind) {
        guard !state.status.isFinal else { return }
        self.wanted = wanted.union(configuration.detect)
        switch input {
        case .sample(let sample): take(sample)
        case .base(let time, let accel):
            if let elapsed = elapsed(at: time), accel.isFinite { base = (accel, elapsed) }
        case .stalled(let time, let reason): stall(at: elapsed(at: time) ?? heard, reason)
        case .reconfigured(let info): reconfigure(info)
        case .markLevel: if state.status == .running { detectors.markLevel() }
        case .end(let error): end(error)
        }
    }

    /// Adds what the source has to say about its data to the closing status.
    func note(_ text: String) { notes = text }

    /// Tells of a failure that the monitor carries on after.
    func report(_ error: OtolithError) {
        guard state.error == nil else { return }
        state.error = error
        announce(state.status, error.message, at: heard)
    }

    /// Nanoseconds from the first sample to `time`; nil if that is negative or absurd.
    func elapsed(at time: Int64) -> Int64? {
        let (elapsed, overflow) = time.subtractingReportingOverflow(origin ?? time)
        return overflow || !(0..<Self.longestRun).contains(elapsed) ? nil : elapsed
    }

    /// Changes the state, and tells the host of it if `kind` is given.
    @inline(__always)
    func update(_ kind: Event.Kind?, at elapsed: Int64, _ change: (inout Monitor.State) -> Void) {
        change(&state)
        guard let kind else { return }
        published = max(published, elapsed)
        publish(
            Event(kind: kind, time: (origin ?? 0) &+ published, elapsed: published, state: state))
    }

    private func take(_ sample: Sample) {
        guard sample.time >= latest ?? .min, let now = elapsed(at: sample.time) else { return }
        (origin, latest) = (origin ?? sample.time, sample.time)
        if now - heard > stallTimeout && state.status != .stalled {
            stall(at: heard + stallTimeout, complaint.reason(after: stallTimeout))
        }

        fusion.update(sample)
        state.deviceMotion = fusion.deviceMotionInPlace()
        if let reading = sample.gyro, reading.isFinite { gyro = reading }
        guard let accel = sample.accel else { return }
        let size = accel.length
        if Self.plausible.contains(size) {
            (heard, complaint) = (now, .silent)
            freeze.update(accel, at: seconds(now))
            if freeze.isFrozen {
                return stall(at: now, Complaint.frozen.reason(after: stallTimeout))
            }
            if state.status != .running || faults != state.deviceMotion.flags.faults {
                faults = state.deviceMotion.flags.faults
                announceRunning(at: now)
            }
        } else {
            complaint = size < Self.plausible.lowerBound ? .weightless(size) : .damaged
            guard case .weightless = complaint, state.status == .running else { return }
        }
        detectors.take(
            observation(of: accel, at: now), at: now, isEvidence: heard == now,
            wanted: wanted)
    }

    private func observation(of accel: Vector3, at now: Int64) -> Observation {
        let motion = state.deviceMotion
        let toGravity = -1 / standardGravity
        return Observation(
            time: seconds(now), accel: accel * toGravity,
            gyro: motion.flags.contains(.hasGyro) ? gyro : nil,
            base: base.flatMap { now - $0.elapsed > stallTimeout ? nil : $0.accel * toGravity },
            motion: motion, repeating: freeze.repeating)
    }

    private func stall(at elapsed: Int64, _ reason: String) {
        guard state.status != .stalled || state.message != reason else { return }
        let lost = detectors.forget(at: elapsed, wanted: wanted)
        announce(.stalled, reason, at: elapsed)
        detectors.tell(lost)
    }

    private func reconfigure(_ new: SourceInfo) {
        fusion.adopt(accelRange: new.accelRange, gyroRange: new.gyroRange)
        let periods = new.rate.map { $0 > 0 ? min(3 / $0, 86400) : 0 } ?? 0
        stallTimeout = nanoseconds(max(configuration.stallTimeout, periods)) ?? stallTimeout
        let isNews = state.status == .running && new.summary != info.summary
        info = new
        if isNews { announceRunning(at: heard) }
    }

    private func end(_ error: OtolithError?) {
        let now = latest.flatMap(elapsed(at:)) ?? 0
        if let error {
            detectors.tell(detectors.forget(at: now, wanted: wanted))
            state.error = error
            announce(.failed, error.message, at: now)
        } else {
            detectors.tell(detectors.untold(among: wanted))
            let remarks = [state.error?.message, notes].compactMap { $0 }.joined(separator: " ")
            announce(
                .ended, "The source has ended" + (remarks.isEmpty ? "" : ". ") + remarks, at: now)
        }
    }

    private func announceRunning(at elapsed: Int64) {
        let complaints = faults.complaints
        announce(.running, (complaints + [info.summary]).joined(separator: " "), at: elapsed)
    }

    private func announce(_ status: Monitor.Status, _ message: String, at elapsed: Int64) {
        update(.status, at: elapsed) { ($0.status, $0.message) = (status, message) }
    }
}

/// Why no usable reading of the accelerometer has come.
enum Complaint {
    case silent, frozen, damaged
    /// The size of the reading, in m/s².
    case weightless(Double)

    func reason(after timeout: Int64) -> String {
        switch self {
        case .silent:
            "The accelerometer gave no reading for \(seconds(timeout).plain) s. Check that it is "
                + "connected; if it is just slow, raise stall_timeout."
        case .frozen:
            "The accelerometer repeats one value, so it seems to be frozen. Reset or replug it."
        case .damaged:
            "The accelerometer's readings are not numbers, or are absurdly large. Check its "
                + "wiring, and that the unit is m/s²."
        case .weightless(let size):
            "The accelerometer reads \(size.fixed(2)) m/s², far less than gravity. Check that the "
                + "unit is m/s², and that gravity has not been removed."
        }
    }
}
