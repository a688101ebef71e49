extension Fusion {
    /// One motion for each sample, each of them estimated from the whole recording.
    /// It uses only this filter's ranges.
    public func smooth(_ samples: [Sample]) -> [DeviceMotion] {
        var motions: [DeviceMotion] = []
        motions.reserveCapacity(samples.count)
        smooth(count: samples.count, sample: { samples[$0] }, take: { motions.append($1) })
        return motions
    }

    /// The same for samples that are stored in any way. Motions come in order.
    package func smooth(count: Int, sample: (Int) -> Sample, take: (Int, DeviceMotion) -> Void) {
        var smoother = Smoother(
            start: Fusion(accelRange: accelerometer.range, gyroRange: gyroscope.range), count: count
        )
        // The second round integrates with the sensors' errors as the first found them, which the
        // heading needs, and which takes a bad start out of the linearisation.
        for _ in 0..<2 { smoother.solve(sample) }
        smoother.replay(sample, take)
    }
}

/// Runs the live filter over a recording, and improves on its journal with hindsight.
private struct Smoother {
    let start: Fusion
    let count: Int
    /// The sensors' errors to integrate with, each from the sample at `index` on.
    private var schedule: [(index: Int, errors: SensorErrors)] = []
    private var entries: [Entry] = []
    /// For each restart without a step: the corrections as they last stood.
    private var lastCorrections: [Int: Quaternion] = [:]
    private var hasUnaidedSamples = false

    init(start: Fusion, count: Int) { (self.start, self.count) = (start, count) }

    mutating func solve(_ sample: (Int) -> Sample) {
        if !entries.isEmpty {
            schedule = zip([-1] + entries.map(\.index), entries).map { ($0, $1.errors) }
        }
        var (entries, lastCorrections, unaided) = ([Entry](), [Int: Quaternion](), 0)
        var aligned: (restart: Int, corrections: Quaternion)?
        var steps = 0
        run(sample) { index, fusion, errors in
            if let last = aligned, last.restart != fusion.journal.restarts {
                lastCorrections[last.restart] = last.corrections
                aligned = nil
            }
            if fusion.mode == .following && fusion.alignment.age > 0 { unaided += 1 }
            if fusion.mode != .following {
                aligned = (fusion.journal.restarts, fusion.strapdown.corrections)
            }
            guard fusion.journal.steps != steps else { return }
            steps = fusion.journal.steps
            entries.append(Entry(fusion, index: index, errors: errors))
        }
        if let aligned { lastCorrections[aligned.restart] = aligned.corrections }
        Hindsight.improveTilt(&entries, isFirstRound: schedule.isEmpty)
        Hindsight.improveHeading(&entries)
        (self.entries, self.lastCorrections) = (entries, lastCorrections)
        hasUnaidedSamples = unaided > 0
    }

    func replay(_ sample: (Int) -> Sample, _ take: (Int, DeviceMotion) -> Void) {
        let ahead = hasUnaidedSamples ? accelsSmoothedBackwards(sample) : []
        var follower = start
        var next = 0
        run(sample) { index, fusion, _ in
            var motion = fusion.deviceMotion
            while next < entries.count && entries[next].index < index { next += 1 }
            let restart = fusion.journal.restarts
            let after = next < entries.count && entries[next].restart == restart ? next : nil
            let before = next > 0 && entries[next - 1].restart == restart ? next - 1 : nil
            let bare = fusion.strapdown.corrections.inverse * fusion.strapdown.attitude.quaternion
            if hasUnaidedSamples {
                follower.update(Sample(time: motion.time, accel: ahead[index]))
            }
            if fusion.mode == .following && fusion.alignment.age > 0 {
                let up = motion.attitude.rotate(-follower.gravity)
                motion.place(at: Quaternion(raising: up) * motion.attitude)
            } else if let first = before ?? after, let second = after ?? before {
                motion.blend(entries[first], entries[second], index: index, bare: bare)
            } else if let corrections = lastCorrections[restart] {
                motion.place(at: fusion.compass.orient(Lanes(corrections * bare)).quaternion)
            }
            take(index, motion)
        }
    }

    /// `visit` gets the filter after each sample, and the errors that it integrated with.
    private func run(
        _ sample: (Int) -> Sample, visit: (Int, inout Fusion, SensorErrors) -> Void
    ) {
        var fusion = start
        fusion.journal.isKept = true
        var next = 0
        var errors = fusion.errors
        for index in 0..<count {
            while next < schedule.count && schedule[next].index < index {
                errors = schedule[next].errors
                next += 1
            }
            if schedule.isEmpty { errors = fusion.errors } else { fusion.calibrate(errors) }
            fusion.update(sample(index))
            visit(index, &fusion, errors)
        }
    }

    /// The live smoothing of a lone accelerometer, run from the end. Run forwards over this, its
    /// delay cancels.
    private func accelsSmoothedBackwards(_ sample: (Int) -> Sample) -> [Vector3?] {
        var fusion = start
        var accels = [Vector3?](repeating: nil, count: count)
        for index in (0..<count).reversed() {
            let reading = sample(index)
            fusion.update(Sample(time: ~reading.time, accel: reading.accel))
            if fusion.accel == reading.accel { accels[index] = fusion.alignment.stages.1 }
        }
        return accels
    }
}

extension DeviceMotion {
    fileprivate mutating func place(at new: Quaternion) {
        let old = gravity
        attitude = new.normalized
        gravity = .zero - attitude.matrix.z
        if flags.contains(.hasAccel) { userAcceleration += old - gravity }
    }

    /// `bare` is the attitude by the gyroscope alone.
    fileprivate mutating func blend(_ a: Entry, _ b: Entry, index: Int, bare: Quaternion) {
        let share = b.index > a.index ? Double(index - a.index) / Double(b.index - a.index) : 0
        let (from, to) = (Lanes(a.corrections), Lanes(b.corrections))
        let corrections = from * (1 - share) + to * ((from * to).total < 0 ? -share : share)
        place(at: corrections.quaternion * bare)
        let bias = b.errors.gyroBias
        if flags.contains(.hasGyro) { rotationRate += gyroBias - bias }
        gyroBias = bias
        if flags.contains(.hasAccel) || flags.contains(.hasGyro) { tiltError = b.tiltError }
        flags.remove(.converging)
    }
}
