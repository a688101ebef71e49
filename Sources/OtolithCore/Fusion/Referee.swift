/// Decides who is right when the accelerometer keeps pointing away from the estimated vertical.
///
/// A vehicle adds its acceleration to gravity, so the force grows longer. A turn that the
/// gyroscope missed leaves the force at 1 g.
///
///     agreed -- velocity runs away --> coasting -- the force comes back --> agreed
///        |                                |
///        +-- steady at 1 g --> realign <--+-- patience ends
struct Referee {
    enum Verdict {
        case agreed
        /// Trust the gyroscope alone for now.
        case coast
        /// The vertical is along `force`. Unless that is 1 g, the verdict is a guess.
        case realign(force: Vector3, isGuess: Bool)
    }

    /// The horizontal force, in m/s², below which there is no dispute: 1.5° of tilt.
    private static let slight = 0.25
    /// A pose must be steady for these seconds, and until it has added this much velocity in m/s.
    private static let poseTime = 0.55
    private static let poseVelocity = 0.6
    /// The share of its horizontal part by which a steady force may change between blocks.
    private static let steadiness = 0.2
    /// The velocity, in m/s, that a hand does not reach, plus this much for each m/s² of jitter.
    private static let leash = 1.2
    private static let leashByJitter = 1.5
    /// Seconds of coasting, for a force that looks like a vehicle's and for one that does not.
    private static let vehiclePatience = 30.0
    private static let otherPatience = 4.0
    /// A vehicle does not pitch and roll faster than this, in rad/s RMS.
    private static let vehicleRate = 40.0 * degree
    /// No lift or vehicle rises harder than this for long, in m/s².
    private static let heave = 1.5
    /// Seconds over which the length of gravity is learnt, and recent values are averaged.
    private static let gravityMemory = 5.0
    private static let memory = 1.0

    /// What this accelerometer reads for 1 g in the present pose, in m/s².
    private(set) var gravity = standardGravity
    /// The variance, in rad², of a tilt that is in dispute.
    private(set) var doubt = 0.0
    private var previous = Vector3.zero
    private var recent = Vector3.zero
    private var jitterSquare = 0.0
    /// Sums of the force, with the seconds in w.
    private var pose = Lanes.zero
    private var coast = Lanes.zero
    private var coastRateSquare = 0.0

    init(gravity: Double = standardGravity) {
        self.gravity = Self.plausible(gravity)
        previous = Vector3(0, 0, gravity)
    }

    @inline(__always) private static func plausible(_ gravity: Double) -> Double {
        min(max(gravity, 0.85 * standardGravity), 1.15 * standardGravity)
    }

    /// The variance, in rad², of a vertical that rests on a force of more than 1 g, or that may
    /// have been drawn towards a far stronger one.
    @inline(__always) var scaleDoubt: Double {
        let heave = jitterSquare < Self.heave.squared ? recent.z - Self.heave : 0
        let surplus = max(gravity - Track.scaleTolerance, heave) - standardGravity
        return (2 * max(surplus, 0) / standardGravity).squared
    }

    /// Whether `force` is gravity alone, seen from a wrong attitude.
    @inline(__always) func isPose(_ force: Vector3, tiltVariance: Double) -> Bool {
        isDisputed(force, tiltVariance: tiltVariance)
            && abs(force.length - gravity) < max(excess(of: force) / 3, 0.01)
    }

    @inline(always) mutating func judge(_ force: Vector3, _ step: Step, tiltVariance: Double)
        -> Verdict
    {
        let change = (force - previous).squared
        (previous, doubt) = (force, 0)
        recent.approach(force, by: step.duration / Self.memory)
        let leash = Self.leash + Self.leashByJitter * jitterSquare.squareRoot()
        jitterSquare.approach(change, by: step.duration / Self.gravityMemory)

        if isPose(force, tiltVariance: tiltVariance) {
            if change > Self.steadiness.squared * offset(of: force) { pose = .zero }
            pose += Lanes(force, 1) * step.duration
            let mean = pose.vector * (1 / pose.w)
            if pose.w > step.duration { doubt = offset(of: mean) / gravity.squared }
            if pose.w >= Self.poseTime
                && offset(of: mean) * pose.w.squared > Self.poseVelocity.squared
            {
                return .realign(force: force, isGuess: false)
            }
        } else {
            pose = .zero
        }

        if coast.w == 0 {
            // What the tilt's own uncertainty explains is for the Kalman filter to mend.
            let explained = 9 * tiltVariance * (gravity * Self.memory).squared
            guard step.velocity.squared > leash.squared + explained || recent.z < -gravity / 2
            else {
                if pose.w == 0 && offset(of: recent) < Self.slight.squared + jitterSquare {
                    gravity.approach(force.z, by: step.duration / Self.gravityMemory)
                    gravity = Self.plausible(gravity)
                }
                return .agreed
            }
            coastRateSquare = 0
        }
        return judgeCoasting(force, step, tiltVariance: tiltVariance)
    }

    private mutating func judgeCoasting(_ force: Vector3, _ step: Step, tiltVariance: Double)
        -> Verdict
    {
        coast += Lanes(force, 1) * step.duration
        coastRateSquare += step.rateSquare * step.duration
        let mean = coast.vector * (1 / coast.w)
        let lasts = recent.horizontal.dot(mean) > 0.3 * mean.horizontal.squared || recent.z < 0
        guard lasts, isDisputed(mean, tiltVariance: 0) else {
            coast = .zero
            return .coast
        }
        let length = mean.length
        let mayBePose =
            length < gravity + excess(of: mean) / 2 && length > gravity - 2 * Track.scaleTolerance
        let isSuspect =
            mayBePose || mean.z < 0 || coastRateSquare > Self.vehicleRate.squared * coast.w
        if isSuspect {
            doubt = offset(of: mean) / gravity.squared * min(coast.w / Self.otherPatience, 1)
        }
        guard coast.w > (isSuspect ? Self.otherPatience : Self.vehiclePatience) else {
            return .coast
        }
        return .realign(force: recent, isGuess: !isPose(mean, tiltVariance: 0))
    }

    @inline(__always) private func isDisputed(_ force: Vector3, tiltVariance: Double) -> Bool {
        offset(of: force) > Self.slight.squared + 4 * tiltVariance * gravity.squared
    }

    /// The square of the horizontal force, or more once the force points downwards.
    @inline(__always) private func offset(of force: Vector3) -> Double {
        force.z > 0 ? force.horizontal.squared : force.squared
    }

    /// How much longer than gravity the force would be, if it were a vehicle's.
    @inline(__always) private func excess(of force: Vector3) -> Double {
        (gravity.squared + offset(of: force)).squareRoot() - gravity
    }
}
