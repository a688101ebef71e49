import OtolithModel

/// Compares the turning that a gyroscope reports with the turning that the accelerometer sees.
///
/// In the device's axes gravity obeys da/dt = −ω × a. That is linear in ω, so the change predicted
/// from the file's raw numbers is too large by just the factor of their unit. It is linear in a as
/// well, and so says nothing of the accelerometer's unit or sign.
struct Agreement {
    /// Each block is averaged, to quieten vibration, and compared with the one before.
    private static var block: Int64 { 200_000_000 }

    private var last: (time: Int64, accel: Vector3)?
    private var blockStart: Int64 = 0
    /// The predicted change since the run began.
    private var turned = Vector3.zero
    private var sums = (accel: Vector3.zero, turned: Vector3.zero, count: 0.0)
    private var before: (accel: Vector3, turned: Vector3)?
    private var (predicted2, seen2, product, gravity2) = (0.0, 0.0, 0.0, 0.0)
    private(set) var blocks = 0
    private var readings = 0
    /// How many readings were longer than 0.1, 1, 10 and 40 of the file's unit.
    private var above = (tenth: 0, one: 0, ten: 0, forty: 0)
    private(set) var isWhole = true
    private(set) var isZero = true

    mutating func add(_ sample: Sample) {
        guard let gyro = sample.gyro, let accel = sample.accel,
            gyro.dot(gyro) + accel.dot(accel) < 1e18
        else { return }
        readings += 1
        let square = gyro.dot(gyro)
        above.tenth &+= square > 0.01 ? 1 : 0
        above.one &+= square > 1 ? 1 : 0
        above.ten &+= square > 100 ? 1 : 0
        above.forty &+= square > 1600 ? 1 : 0
        isWhole =
            isWhole && gyro.x == gyro.x.rounded() && gyro.y == gyro.y.rounded()
            && gyro.z == gyro.z.rounded()
        isZero = isZero && gyro == .zero
        defer { last = (sample.time, accel) }
        guard let last, sample.time - last.time <= 2 * Self.block else {
            (blockStart, sums, before) = (sample.time, (.zero, .zero, 0), nil)
            return
        }
        turned += (accel + last.accel).cross(gyro) * (seconds(sample.time - last.time) / 2)
        sums = (sums.accel + accel, sums.turned + turned, sums.count + 1)
        if sample.time - blockStart >= Self.block { closeBlock(at: sample.time) }
    }

    private mutating func closeBlock(at time: Int64) {
        let now = (accel: sums.accel * (1 / sums.count), turned: sums.turned * (1 / sums.count))
        if let before {
            // Turning cannot change the length of gravity, so a change along it is no evidence.
            let along = (now.accel + before.accel).normalized
            func across(_ change: Vector3) -> Vector3 { change - along * change.dot(along) }
            let (seen, predicted) = (
                across(now.accel - before.accel), across(now.turned - before.turned)
            )
            if seen.isFinite {
                predicted2 += predicted.dot(predicted)
                seen2 += seen.dot(seen)
                product += seen.dot(predicted)
                gravity2 += now.accel.dot(now.accel)
                blocks += 1
            }
        }
        (blockStart, sums, before) = (time, (.zero, .zero, 0), now)
    }

    /// From −1 to 1. It does not depend on the unit.
    var correlation: Double { product == 0 ? 0 : product / (predicted2 * seen2).squareRoot() }

    /// The size of the predicted turning, as a multiple of what was seen.
    func ratio(_ unit: Unit) -> Double {
        unit.factor * (predicted2 / max(seen2, 1e-6 * gravity2, 1e-300)).squareRoot()
    }

    /// The typical change of tilt from block to block, in degrees.
    var liveliness: Double { gravity2 > 0 ? degrees((seen2 / gravity2).squareRoot()) : 0 }

    /// Whether the two sensors tell the same story in this unit.
    func confirms(_ unit: Unit) -> Bool {
        blocks >= 3 && liveliness > 0.3 && correlation > 0.3 && (0.2...3).contains(ratio(unit))
    }

    /// Whether this unit would have the device turn far more than it did, or than gyroscopes measure.
    /// The reverse proves nothing, since the accelerometer also feels straight motion.
    func refutes(_ unit: Unit) -> Bool {
        blocks >= 2 && ratio(unit) > 6 || unit.factor >= 1 && isCommon(above.forty)
    }

    /// Whether rad/s is refuted beyond doubt, by a device that really moves.
    var isFarTooLarge: Bool {
        blocks >= 10 && liveliness > 0.5 && ratio(.radiansPerSecond) > 15
            && !refutes(.degreesPerSecond)
            && (correlation > 0.5 || isCommon(above.forty))
    }

    /// Whether the readings are small enough for any unit to give nearly the same result.
    var isStill: Bool { !isCommon(above.tenth) }

    /// The unit of a gyroscope that states none, if its readings leave little doubt.
    ///
    /// Straight motion makes the ratio small, and a pendulum, whose accelerometer always points
    /// along its arm, makes it large. For walking, running and handling it stays between 0.1 and
    /// about 7, and the wrong unit moves it by a factor of 57.
    var likelyUnit: Unit? {
        let (radians, degrees) = (Unit.radiansPerSecond, Unit.degreesPerSecond)
        // Whole numbers are a chip's counts, unless they fit degrees well.
        if isWhole, !isZero {
            return confirms(degrees) && (0.7...1.4).contains(ratio(degrees)) ? degrees : nil
        }
        let isFast = isCommon(above.ten)
        if refutes(radians) {
            let couldSwing = !isFast && liveliness > 1 && ratio(radians) < 15
            return couldSwing || ratio(degrees) > 10 ? nil : degrees
        }
        let isLikely = !isFast && blocks >= 2 && (0.1...4).contains(ratio(radians))
        let isTooSmallForDegrees = !isCommon(above.one) && liveliness > 1
        return confirms(radians) || isLikely || isStill || isTooSmallForDegrees ? radians : nil
    }

    /// More than a stray spike or two.
    private func isCommon(_ count: Int) -> Bool { count * 100 > readings }

    /// What to tell a user whose unit has been settled otherwise.
    func complaint(about unit: Unit) -> String? {
        guard blocks >= 10 else { return nil }
        if ratio(unit) > 7, liveliness * ratio(unit) > 3 {
            return "turns \(ratio(unit).fixed(0)) times as much as the accelerometer does"
        }
        guard liveliness > 1 else { return nil }
        if correlation > 0.7, ratio(unit) < 0.1 {
            return "turns far less than the accelerometer does"
        }
        return correlation < -0.9 && (0.8...1.25).contains(ratio(unit))
            ? "turns the opposite way to the accelerometer" : nil
    }
}
