import Glibc

/// Holds a gyroscope against the accelerometer. In the axes that the right turns keep still,
/// gravity stands still too, while the acceleration of anything that stays in place averages out.
/// So each guess costs the square of the rate at which gravity then drifts.
struct GyroscopeCheck {
    /// Seconds, for each of the three stages that average it out.
    private static let memory = 0.8
    /// In rad/s: the least turning that says anything, and the most drift that a right guess leaves.
    private static let (turning, mostDrift) = (0.1, 0.12)
    /// In rad/s: the drift that a manoeuvre explains. It is more where gravity barely moves in the
    /// device, and less in the motion that can show a scale.
    private static let (drift, steadyDrift, fineDrift) = (0.035, 0.08, 0.01)
    /// The share by which a scale must be off.
    private static let tolerance = 0.06

    private var ballot = AxesBallot()
    private var isSuspect = false
    /// The logarithm of the odds that the scale is off, and that of the scale which is asked for.
    private var (evidence, logarithm) = (0.0, 0.0)
    /// What the readings need, if anything.
    private(set) var axes: Matrix3?
    private(set) var scale: Double?
    private(set) var isConfirmed = false

    /// Whether other axes would fit nearly as well.
    var isAmbiguous: Bool { ballot.lead < 0.7 }

    /// Returns whether all seems well; nil if the strides cannot tell.
    mutating func judge(_ strides: [Stride]) -> Bool? {
        let rates = Average(strides.lazy.map(\.rate))
        let variance = 3 * rates.noise * rates.noise
        let without = Self.cost(of: Matrix3(diagonal: .zero), strides)
        guard max(variance, without) > Self.turning * Self.turning, !Self.isClipped(strides) else {
            return nil
        }
        let plain = Self.cost(of: .identity, strides)
        let isClose = Self.ratio(plain, 0, Self.fineDrift) < 2
        let asIs = isClose ? plain : Self.costWithBias(strides, without: plain)
        // A steady turn cannot tell a scale from a bias.
        if axes == nil, variance > rates.mean.squared, Self.ratio(without, 0, Self.fineDrift) > 30,
            let best = Self.bestScale(strides, plain, without)
        {
            weigh(scale: best.logarithm, odds: log(Self.ratio(asIs, best.cost, Self.fineDrift)))
            if isConfirmed || Self.ratio(asIs, best.cost, Self.drift) > 2 { return isConfirmed }
        }
        if isSuspect || Self.ratio(asIs, 0, Self.drift) > 4 { weighAxes(strides, asIs, without) }
        return axes == nil && evidence == 0
    }

    private mutating func weigh(scale new: Double, odds: Double) {
        let gain = abs(new) > Self.tolerance ? odds - 0.1 : -0.7
        if gain > 0 {
            if new * logarithm < 0 { evidence = 0 }
            logarithm += (new - logarithm) * gain / (evidence + gain)
        }
        evidence = min(max(evidence + gain, 0), 10)
        isConfirmed = evidence == 0
        let isNew = scale.map { abs(log($0) - logarithm) > Self.tolerance / 2 } ?? true
        if isConfirmed { scale = nil } else if evidence > 1.5 && isNew { scale = exp(logarithm) }
    }

    private mutating func weighAxes(_ strides: [Stride], _ asIs: Double, _ without: Double) {
        var (votes, best) = (ballot, asIs)
        for (index, matrix) in AxesBallot.candidates.enumerated() {
            let cost = index == 0 ? asIs : Self.cost(of: matrix, strides)
            votes.add(cost + Self.drift * Self.drift, for: index)
            best = min(best, cost)
        }
        guard best < Self.mostDrift * Self.mostDrift else { return }
        ballot = votes
        isSuspect =
            isSuspect || Self.ratio(asIs, best, Self.steadyDrift) > 7
            || Self.ratio(asIs, best, Self.drift) > 4 && Self.ratio(without, best, Self.drift) > 3
        axes = isSuspect && ballot.winner != 0 ? AxesBallot.candidates[ballot.winner] : nil
        if axes != nil { (scale, evidence, isConfirmed) = (nil, 0, false) }
    }

    /// The factor with which the readings explain nearly all of gravity's movement, if there is one.
    private static func bestScale(_ strides: [Stride], _ plain: Double, _ without: Double)
        -> (logarithm: Double, cost: Double)?
    {
        func cost(_ logarithm: Double) -> Double {
            self.cost(of: Matrix3.identity * exp(logarithm), strides)
        }
        var best = (logarithm: 0.0, cost: plain)
        if plain < without * tolerance * tolerance / 4 { return best }
        // Degrees that are taken for radians are 57 times too many.
        for rung in -14...14 where ratio(without, plain, fineDrift) < 4 {
            let next = (logarithm: 0.3 * Double(rung), cost: cost(0.3 * Double(rung)))
            if next.cost < best.cost { best = next }
        }
        for step in stride(from: 0.15, to: 0, by: -0.11) {
            best.logarithm += vertex(step, at: best.cost) { cost(best.logarithm + $0) }
            best.cost = cost(best.logarithm)
        }
        return ratio(without, best.cost, fineDrift) > 15 ? best : nil
    }

    /// The cost of the readings as they are, but for the bias that suits them best.
    private static func costWithBias(_ strides: [Stride], without plain: Double) -> Double {
        var best = (bias: Vector3.zero, cost: plain)
        for round in 0..<6 {
            let axis = Vector3(
                round % 3 == 0 ? 1 : 0, round % 3 == 1 ? 1 : 0, round % 3 == 2 ? 1 : 0)
            func cost(_ change: Double) -> Double {
                let bias = best.bias + axis * change
                return self.cost(of: .identity, strides, bias: bias) + 0.02 * bias.squared
            }
            let change = vertex(0.04, at: best.cost, cost)
            if case let next = cost(change), next < best.cost {
                best = (best.bias + axis * change, next)
            }
        }
        return best.cost
    }

    /// Where the parabola through three costs is least, within two steps of the middle one.
    private static func vertex(_ step: Double, at middle: Double, _ cost: (Double) -> Double)
        -> Double
    {
        let (below, above) = (cost(-step), cost(step))
        return step
            * min(max((below - above) / max(2 * (below + above) - 4 * middle, 1e-30), -2), 2)
    }

    /// Whether a fast rate keeps to one extreme.
    private static func isClipped(_ strides: [Stride]) -> Bool {
        let peaks = strides.lazy.map { max(abs($0.rate.x), abs($0.rate.y), abs($0.rate.z)) }
        guard let peak = peaks.max(), peak > 2 else { return false }
        return peaks.count { $0 > peak * (1 - 1e-6) } > 1
    }

    private static func ratio(_ a: Double, _ b: Double, _ drift: Double) -> Double {
        (a + drift * drift) / (b + drift * drift)
    }

    private static func cost(of matrix: Matrix3, _ strides: [Stride], bias: Vector3 = .zero)
        -> Double
    {
        var attitude = Quaternion.identity
        var means = (Vector3.zero, Vector3.zero, Vector3.zero)
        var (time, squares, count) = (0.0, 0.0, 0.0)
        for stride in strides {
            let half = Quaternion(small: (matrix * stride.rate - bias) * (stride.duration / 2))
            let middle = attitude * half
            (attitude, time) = (middle * half, time + stride.duration)
            let force = middle.rotate(stride.force) * (1 / standardGravity)
            means.0 += (force - means.0) * (stride.duration / min(time, memory))
            guard time > memory else {
                (means.1, means.2) = (means.0, means.0)
                continue
            }
            means.1 += (means.0 - means.1) * (stride.duration / memory)
            means.2 += (means.1 - means.2) * (stride.duration / memory)
            (squares, count) = (squares + (means.1 - means.2).squared, count + 1)
        }
        // Turns that are far too fast scatter gravity so evenly that it seems to stand still.
        let lost = max(0.7 - means.2.length, 0)
        let cost = squares / (count * memory * memory) + lost * lost
        return cost.isFinite ? cost : 1
    }
}
