/// Readings that are early, late, large or damaged.
extension Fusion {
    /// The share of its range by which a clipped rate may fall short of the true one.
    private static let shortfall = 0.5
    /// The share of the change in rate, across lost samples, that interpolation may miss.
    private static let curvature = 0.2

    @inline(never) mutating func examine(gyro reading: Vector3) {
        guard gyroscope.isUsable(reading) else { return }
        let step = gyroscope.step(to: time)
        if isFrozen && reading == gyro { return gyroscope.learn(period: 0) }
        guard let step, !isFrozen else {
            (gyro, isFrozen) = (reading, false)
            gyroscope.learn(period: 0)
            strapdown.hold(reading)
            if mode != .following { restart() }
            return
        }
        let lost = max(step - gyroscope.period, 0)
        var unseen = Self.curvature * (reading - gyro).length * lost
        if gyroscope.isClipped(reading) {
            clipTime = time
            unseen += Self.shortfall * reading.length * step
        }
        // The misses of neighbouring samples have the same sign, so they add before squaring.
        strapdown.block.unseenTurn = (strapdown.block.unseenTurn.squareRoot() + unseen).squared
        take(gyro: reading, step: step, lost: lost)
    }

    @inline(never) mutating func examine(accel reading: Vector3) {
        guard accelerometer.isUsable(reading) else { return }
        let step = accelerometer.step(to: time)
        if step == nil && !(mode == .tracking && gyroscope.isHeard(at: time)) { restart() }
        if accelerometer.isClipped(reading) {
            clipTime = time
            strapdown.block.clippedPush += step ?? 0
        }
        take(accel: reading, step: step ?? 0)
    }

    @inline(never) mutating func examine(mag reading: Vector3) {
        if magnetometer.isUsable(reading) {
            take(mag: reading, step: magnetometer.step(to: time) ?? 0)
        }
    }

    /// Finds the vertical anew. What is known of the sensors stays.
    mutating func restart() {
        mode = .following
        alignment = Alignment(hasPose: alignment.hasPose)
        strapdown.beginBlock()
        rest = Rest()
        compass.loseTrack()
        summary.flags = .converging
        summary.tiltError = alignment.hasPose ? degrees(Alignment.firstError) : 180
        journal.restarts &+= 1
    }
}
