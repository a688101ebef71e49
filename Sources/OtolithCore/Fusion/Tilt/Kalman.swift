/// A measurement z = H x + noise, whose row H has at most three terms.
package struct Measurement {
    /// The terms are the states `first`, `first + spacing` and `first + 2 * spacing`.
    package let first: Int
    package var spacing = 1
    package let weights: Vector3
    var value: Scalar = 0
    /// Of the measurement noise.
    package var variance: Scalar

    /// H x.
    @inline(__always) func predicted(by x: StateVector) -> Scalar {
        weights.dot(Vector3(x[first], x[first &+ spacing], x[first &+ 2 &* spacing]))
    }

    /// That the pair of states from `first` on is zero, as two measurements whose noises are
    /// independent.
    @inline(__always) package static func zero(pair first: Int, noise: Spread) -> (Self, Self) {
        let shared = -noise.xy / noise.yy
        return (
            Measurement(first: first, weights: Vector3(0, 1, 0), variance: noise.yy),
            Measurement(
                first: first, weights: Vector3(1, shared, 0),
                variance: max(noise.xx + shared * noise.xy, noise.xx * Tuning.conditioning))
        )
    }
}

/// The variances Q that a block adds to the states.
package struct ProcessNoise {
    package var tilt: Scalar
    package var velocity: Scalar
    /// What the cruise gains, the stray velocity loses.
    package var cruise: Spread
    package var position: Scalar
    package var gyroBias: Scalar

    @inline(__always) package init(
        tilt: Scalar = 0, velocity: Scalar = 0, cruise: Spread = Spread(), position: Scalar = 0,
        gyroBias: Scalar = 0
    ) {
        (self.tilt, self.velocity, self.cruise) = (tilt, velocity, cruise)
        (self.position, self.gyroBias) = (position, gyroBias)
    }
}

/// The standard deviations of the sensors' errors before any sample.
package struct SensorPrior {
    package var gyroBias, gyroScale, gyroSkew, accelBias, accelLead: Scalar

    package init(
        gyroBias: Scalar, gyroScale: Scalar, gyroSkew: Scalar, accelBias: Scalar, accelLead: Scalar
    ) {
        (self.gyroBias, self.gyroScale, self.gyroSkew) = (gyroBias, gyroScale, gyroSkew)
        (self.accelBias, self.accelLead) = (accelBias, accelLead)
    }

    package func variance(of state: Int) -> Scalar {
        if state < State.gyroScale { return gyroBias.squared }
        if state < State.accelBias {
            return ((state - State.gyroScale) % 4 == 0 ? gyroScale : gyroSkew).squared
        }
        return (state < State.accelLead ? accelBias : accelLead).squared
    }
}

/// The state x and its covariance P, with the two halves of a Kalman filter.
package struct Kalman {
    /// What a measurement did. With S as its innovation's variance, the gain K is `root * scale`.
    package struct Update {
        /// P Hᵀ / √S. Its product with itself, which P loses, is exactly symmetric.
        package let root: StateVector
        /// 1 / √S.
        package let scale: Scalar
        package let innovation: Scalar
    }

    /// P by rows. It is kept exactly symmetric.
    private var rows = InlineArray<24, StateVector>(repeating: StateVector())
    package var state = StateVector()

    package init(prior: SensorPrior) {
        for index in State.gyroBias..<State.count { self[index, index] = prior.variance(of: index) }
    }

    @inline(__always) subscript(row: Int, column: Int) -> Scalar {
        mutating get { withRows { UnsafeRawPointer($0 + row).scalars[column] } }
        set { withRows { UnsafeRawPointer($0 + row).scalars[column] = newValue } }
    }

    @inline(__always) package mutating func row(_ index: Int) -> StateVector {
        withRows { $0[index] }
    }

    /// The sum of the variances of two states.
    @inline(__always) mutating func variance(pair first: Int) -> Scalar {
        self[first, first] + self[first &+ 1, first &+ 1]
    }

    /// Of the gyroscope's bias along a unit vector.
    @inline(always) mutating func biasVariance(along u: Vector3) -> Scalar {
        let (x, y, z) = (State.gyroBias, State.gyroBias + 1, State.gyroBias + 2)
        let own = self[x, x] * u.x.squared + self[y, y] * u.y.squared + self[z, z] * u.z.squared
        let shared = self[x, y] * u.x * u.y + self[x, z] * u.x * u.z + self[y, z] * u.y * u.z
        return (own + 2 * shared).positivePart
    }

    /// Forgets all about a pair of states, which become zero.
    package mutating func reset(pair first: Int, deviation: Scalar) {
        for index in first..<first + 2 {
            for other in 0..<State.count { (self[index, other], self[other, index]) = (0, 0) }
            (self[index, index], state[index]) = (deviation.squared, 0)
        }
    }

    /// Allows for the gyroscope's bias to be off by `error`.
    mutating func doubtBias(by error: Vector3) {
        var v = StateVector()
        v[triple: State.gyroBias] = error
        withRows { p in
            for row in State.gyroBias..<State.gyroScale { p[row].add(v, times: v[row]) }
        }
    }

    /// Allows for the cruise to be off by `error` m/s in any direction.
    package mutating func doubtCruise(by error: Scalar) {
        add(Spread(even: error.squared), State.cruise, State.cruise)
    }

    /// x ← F x + input, and P ← F (F P)ᵀ. F changes only the states of the motion, so the second
    /// product needs only their columns.
    @inline(__always) package mutating func predict(_ transition: Transition) {
        transition.advance(&state)
        Self.propagate(&rows, by: transition)
    }

    /// P ← P + Q.
    @inline(__always) package mutating func add(_ noise: ProcessNoise) {
        add(Spread(even: noise.tilt), State.tilt, State.tilt)
        add(Spread(even: noise.velocity) + noise.cruise, State.stray, State.stray)
        add(noise.cruise * -1, State.stray, State.cruise)
        add(noise.cruise * -1, State.cruise, State.stray)
        add(noise.cruise, State.cruise, State.cruise)
        add(Spread(even: noise.position), State.position, State.position)
        for index in State.gyroBias..<State.gyroScale { self[index, index] += noise.gyroBias }
    }

    /// Lets every error but the gyroscope's bias fall back towards its prior, of which it keeps
    /// the share `retention`: a step of a Gauss–Markov process.
    package mutating func age(retention: Scalar, towards prior: SensorPrior) {
        for row in 0..<State.count {
            let factor = row < State.gyroScale ? 1 : retention
            for column in 0..<State.count {
                self[row, column] *= column < State.gyroScale ? factor : factor * retention
            }
            guard row >= State.gyroScale else { continue }
            state[row] *= retention
            self[row, row] += (1 - retention.squared) * prior.variance(of: row)
        }
    }

    /// x ← x + K ν, and P ← P − K S Kᵀ.
    @discardableResult @inline(__always) package mutating func update(_ measurement: Measurement)
        -> Update
    {
        let update = innovate(measurement, cross: cross(measurement))
        var root = update.root
        Self.subtract(squaresOf: &root, count: 1, from: &rows)
        return update
    }

    /// The same for one measurement after another, in one pass over P.
    @discardableResult @inline(__always)
    package mutating func update(_ pair: (Measurement, Measurement)) -> (Update, Update) {
        let first = innovate(pair.0, cross: cross(pair.0))
        let second = innovate(
            pair.1, cross: cross(pair.1) - first.root * pair.1.predicted(by: first.root))
        var roots = (first.root, second.root)
        Self.subtract(squaresOf: &roots, count: 2, from: &rows)
        return (first, second)
    }

    // These two take pointers, since a closure this large would not be inlined, and so not be
    // compiled for the caller's instruction set.

    @inline(always) private static func propagate(
        _ covariance: UnsafeMutableRawPointer, by transition: Transition
    ) {
        let rows = covariance.assumingMemoryBound(to: StateVector.self)
        transition.apply(toRows: rows)
        var columns = InlineArray<24, MotionVector>(repeating: MotionVector())
        propagate(rows, by: transition, through: &columns)
    }

    @inline(always) private static func propagate(
        _ rows: UnsafeMutablePointer<StateVector>, by transition: Transition,
        through scratch: UnsafeMutableRawPointer
    ) {
        let columns = scratch.assumingMemoryBound(to: MotionVector.self)
        let (p, c) = (UnsafeRawPointer(rows).lanes, UnsafeRawPointer(columns).lanes)
        for tile in 0..<6 {
            Lanes.transpose(from: p + tile, stride: 6, to: c + 8 * tile, stride: 2)
            Lanes.transpose(from: p + 24 + tile, stride: 6, to: c + 8 * tile + 1, stride: 2)
        }
        transition.apply(toRows: columns)
        // The mean with its transpose makes the motion's own block exactly symmetric.
        for tile in 0..<2 {
            Lanes.transpose(from: c + tile, stride: 2, to: p + 24 * tile, stride: 6)
            Lanes.transpose(from: c + 8 + tile, stride: 2, to: p + 24 * tile + 1, stride: 6)
        }
        for row in 0..<State.gyroBias { rows[row].motion = (rows[row].motion + columns[row]) * 0.5 }
        for row in State.gyroBias..<State.count { rows[row].motion = columns[row] }
    }

    /// P ← P − r rᵀ, for one or two vectors r.
    @inline(always) private static func subtract(
        squaresOf roots: UnsafeRawPointer, count: Int, from covariance: UnsafeMutableRawPointer
    ) {
        let p = covariance.assumingMemoryBound(to: StateVector.self)
        let r = roots.assumingMemoryBound(to: StateVector.self)
        let (first, second, factors) = (r[0], r[count - 1], roots.scalars)
        for row in 0..<State.count {
            let rest = p[row] - first * factors[row]
            p[row] = count == 1 ? rest : rest - second * factors[State.count &+ row]
        }
    }

    /// P Hᵀ.
    @inline(always) private mutating func cross(_ m: Measurement) -> StateVector {
        row(m.first) * m.weights.x + row(m.first &+ m.spacing) * m.weights.y
            + row(m.first &+ 2 &* m.spacing) * m.weights.z
    }

    @inline(always) private mutating func innovate(_ measurement: Measurement, cross: StateVector)
        -> Update
    {
        let variance = measurement.predicted(by: cross).positivePart + measurement.variance
        let innovation = measurement.value - measurement.predicted(by: state)
        let scale = 1 / variance.squareRoot()
        let update = Update(root: cross * scale, scale: scale, innovation: innovation)
        state.add(update.root, times: innovation * scale)
        return update
    }

    @inline(__always) private mutating func add(_ block: Spread, _ row: Int, _ column: Int) {
        self[row, column] += block.xx
        self[row, column + 1] += block.xy
        self[row + 1, column] += block.xy
        self[row + 1, column + 1] += block.yy
    }

    @inline(__always) private mutating func withRows<T>(
        _ body: (UnsafeMutablePointer<StateVector>) -> T
    ) -> T {
        withUnsafeMutablePointer(to: &rows) {
            body(UnsafeMutableRawPointer($0).assumingMemoryBound(to: StateVector.self))
        }
    }
}
