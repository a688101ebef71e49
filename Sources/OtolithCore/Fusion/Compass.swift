import Glibc

/// The angle about the vertical from the level axes to east-north-up: a Kalman filter for that
/// angle and its drift. Nothing here reaches the tilt.
struct Compass {
    /// The angle's random walk in rad/√s: always, and for each rad/s.
    private static let walk = 0.06 * degree
    private static let walkByRate = 0.4 * degree
    /// The drift in rad/s: at the start, and its random walk for each √s.
    private static let firstDrift = 0.3 * degree
    private static let driftWalk = 0.003 * degree
    /// The share of a change in the gyroscope's bias that may be wrong.
    private static let biasDoubt = 0.5
    /// The density of the field's direction in rad·√s: always, for each rad/s, and for each share
    /// by which the field has lately been off its reference.
    private static let noise = 1.0 * degree
    private static let noiseByRate = 6.0 * degree
    private static let noiseByDeviation = 12.0
    /// The seconds by which the magnetometer may lag the gyroscope: as a rule, and at most.
    private static let firstLag = 0.015
    private static let longestLag = 0.1
    /// The share of the field by which its vertical part varies for other reasons.
    private static let lagNoise = 0.05
    /// Seconds for which a deviation is remembered.
    private static let memory = 0.3
    /// Seconds for which a disturbance stays flagged, and a first reference stays in doubt.
    private static let aftermath = 1.5
    /// The share by which a disturbed field is off its reference.
    private static let tolerance = 0.1
    /// Seconds over which the reference follows an undisturbed field.
    private static let referenceMemory = 40.0
    /// A new field becomes the reference after holding, while the device turns faster than
    /// `turning` rad/s, for as long as the old one did, or for `adoption` seconds.
    private static let adoption = 20.0
    private static let turning = 10.0 * degree

    /// A field's horizontal and vertical strength, and the seconds for which it has held.
    private struct Field {
        var strength = Vector3.zero
        var support = 0.0

        /// The squared share by which `other` differs.
        @inline(__always) func deviation(of other: Vector3) -> Double {
            let difference = (other - strength).squared
            return difference < strength.squared ? difference / strength.squared : 1
        }

        @inline(__always) mutating func include(_ other: Vector3, for duration: Double) {
            support += duration
            strength.approach(other, by: duration / min(support, Compass.referenceMemory))
        }
    }

    private(set) var angle = 0.0
    private(set) var variance = Double.pi.squared
    /// The rotation by `angle`.
    private(set) var turn = (cos: 1.0, sin: 0.0)
    private var drift = 0.0
    private var driftVariance = Self.firstDrift.squared
    private var covariance = 0.0
    private var lag = 0.0
    private var lagVariance = Self.firstLag.squared
    private var reference = Field()
    private var candidate = Field()
    private var deviation = 0.0
    private var disturbance = 0.0
    private var hasDirection = false

    init() {}

    /// For a recording whose usual field is known.
    init(reference strength: Vector3) {
        reference = Field(strength: strength, support: Self.referenceMemory)
    }

    @inline(__always) var isDisturbed: Bool { disturbance > 0 }

    @inline(__always) static func strength(of field: Vector3) -> Vector3 {
        Vector3(0, field.horizontal.length, field.z)
    }

    /// The gyroscope has missed a turn.
    mutating func loseTrack() { (variance, covariance) = (Double.pi.squared, 0) }

    /// The bias about the vertical has changed, perhaps because a steady turn was taken for it.
    @inline(__always) mutating func expectDrift(of change: Double) {
        driftVariance += (Self.biasDoubt * change).squared
    }

    /// Follows the field directly, while there is no gyroscope to lean on.
    mutating func follow(_ field: Vector3, by share: Double) {
        set(angle + (atan2(field.x, field.y) - angle).wrapped * (hasDirection ? min(share, 1) : 1))
        hasDirection = true
    }

    /// A block's mean field, less what the magnetometer's lag adds to it at `rate` in level axes.
    /// The lag is learnt from the vertical part of the field, which no heading changes.
    @inline(__always) mutating func undoLag(of field: Vector3, rate: Vector3) -> Vector3 {
        let swing = rate.cross(field)
        let corrected = field - swing * lag
        guard reference.support > 0 else { return corrected }
        let noise = reference.strength.squared * (Self.lagNoise.squared + deviation)
        let gain = lagVariance * swing.z / (lagVariance * swing.z.squared + noise)
        let miss = corrected.z - reference.strength.z
        guard gain.isFinite, miss.squared < reference.strength.squared / 4 else { return corrected }
        lag = min(max(lag + gain * miss, -Self.longestLag), Self.longestLag)
        lagVariance -= gain * swing.z * lagVariance
        return corrected
    }

    /// `field` is the block's mean in level axes, if there is one.
    @inline(__always) mutating func update(_ field: Vector3?, _ step: Step) {
        guard hasDirection || field != nil else { return }
        let t = step.duration
        let walk =
            Self.walk.squared + Self.walkByRate.squared * step.rateSquare
        variance += t * (2 * covariance + t * driftVariance + walk) + step.unseenTurn
        covariance += t * driftVariance
        driftVariance += t * Self.driftWalk.squared
        guard let field else {
            // A drift that nothing confirms would turn the heading for ever.
            (drift, driftVariance, covariance) = (0, Self.firstDrift.squared, 0)
            return
        }
        let predicted = angle + drift * t
        compare(field, for: t, isTurning: step.rateSquare > Self.turning.squared)
        let density =
            Self.noise.squared + Self.noiseByRate.squared * step.rateSquare
            + Self.noiseByDeviation.squared * deviation
        let weight = 1 / (variance + density / t)
        let surprise = (atan2(field.x, field.y) - predicted).wrapped * weight
        set(predicted + variance * surprise)
        drift += covariance * surprise
        driftVariance -= covariance.squared * weight
        covariance -= variance * covariance * weight
        variance -= variance.squared * weight
        hasDirection = true
    }

    /// Holds `field` against the reference, and keeps the reference up to date.
    @inline(__always) mutating func compare(_ field: Vector3, for duration: Double, isTurning: Bool)
    {
        let strength = Self.strength(of: field)
        if reference.support == 0 { reference.strength = strength }
        let present = reference.deviation(of: strength)
        deviation = max(present, deviation * max(1 - duration / Self.memory, 0))
        disturbance = present < Self.tolerance.squared ? disturbance - duration : Self.aftermath
        if present < Self.tolerance.squared {
            reference.include(strength, for: duration)
            candidate.support = 0
        } else if candidate.deviation(of: strength) > Self.tolerance.squared {
            candidate = Field(strength: strength)
        } else if isTurning || reference.support < Self.aftermath {
            candidate.include(strength, for: duration)
            guard candidate.support > min(reference.support, Self.adoption) else { return }
            (reference, deviation, disturbance) = (candidate, 0, 0)
            loseTrack()
        }
    }

    /// `attitude`, turned from level axes to east-north-up.
    @inline(__always) func orient(_ attitude: Lanes) -> Lanes {
        let q = attitude
        return q * turn.cos + Lanes(q.y, q.x, q.w, q.z) * Lanes(-1, 1, 1, -1) * turn.sin
    }

    /// The angle is not wrapped, so that the attitude never jumps to its negative.
    @inline(__always) private mutating func set(_ new: Double) {
        angle = new
        turn = (cos(new / 2), sin(new / 2))
    }
}
