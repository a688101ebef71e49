typealias Five<T> = (T, T, T, T, T)
typealias Six<T> = (T, T, T, T, T, T)
typealias Four<T> = (T, T, T, T)

/// Without the position, and with it.
typealias LiveCovariance = Covariance<Five<Five<Four<Lanes>>>>
typealias FullCovariance = Covariance<Six<Six<Four<Lanes>>>>

/// The covariance of an `ErrorState`, and the two halves of a Kalman filter that act on it.
///
/// `Storage` is the room for its numbers, which lie row after row.
struct Covariance<Storage: BitwiseCopyable & Sendable> {
    private var storage: Storage

    /// The groups of lanes in a row, and the numbers in it.
    @inline(__always) private static var groups: Int {
        MemoryLayout<Storage>.size > 8 * 20 * 20 ? 6 : 5
    }
    @inline(__always) private static var size: Int { 4 * groups }

    @inline(__always) private init(zero: Storage, sensors variances: SensorErrors) {
        storage = zero
        var diagonal = ErrorState()
        diagonal.sensors = variances
        add(diagonal)
    }

    @inline(__always) subscript(row: Int, column: Int) -> Double {
        mutating get { withNumbers { $0[row &* Self.size &+ column] } }
        set { withNumbers { $0[row &* Self.size &+ column] = newValue } }
    }

    @inline(__always) mutating func row(_ index: Int) -> ErrorState {
        withLanes { p in
            let lanes = p + index &* Self.groups
            var row = ErrorState()
            (row.motion, row.sensors.accel) = (lanes[0], lanes[4])
            row.sensors.gyro = (lanes[1], lanes[2], lanes[3])
            if Self.groups > 5 { row.place = lanes[5] }
            return row
        }
    }

    @inline(__always) var tiltVariance: Double { mutating get { self[0, 0] + self[1, 1] } }

    @inline(__always) var velocityVariance: Double { mutating get { self[2, 2] + self[3, 3] } }

    @inline(__always) var biasVariance: Double {
        mutating get { self[7, 7] + self[11, 11] + self[15, 15] }
    }

    /// Of the gyroscope's bias along a unit vector.
    @inline(__always) mutating func biasVariance(along u: Vector3) -> Double {
        let (x, y, z) = (ErrorState.gyroBias, ErrorState.gyroBias + 4, ErrorState.gyroBias + 8)
        let own = self[x, x] * u.x.squared + self[y, y] * u.y.squared + self[z, z] * u.z.squared
        let shared = self[x, y] * u.x * u.y + self[x, z] * u.x * u.z + self[y, z] * u.y * u.z
        return max(own + 2 * shared, 0)
    }

    @inline(__always) var sensorVariances: SensorErrors {
        mutating get {
            var variances = SensorErrors()
            variances.gyro = (diagonal(from: 4), diagonal(from: 8), diagonal(from: 12))
            variances.accel = diagonal(from: 16)
            return variances
        }
    }

    @inline(__always) private mutating func diagonal(from i: Int) -> Lanes {
        Lanes(self[i, i], self[i + 1, i + 1], self[i + 2, i + 2], self[i + 3, i + 3])
    }

    @inline(__always) mutating func add(_ diagonal: ErrorState) {
        add(diagonal.motion, from: 0)
        add(diagonal.sensors.gyro.0, from: 4)
        add(diagonal.sensors.gyro.1, from: 8)
        add(diagonal.sensors.gyro.2, from: 12)
        add(diagonal.sensors.accel, from: 16)
    }

    @inline(__always) private mutating func add(_ variances: Lanes, from i: Int) {
        self[i, i] += variances.x
        self[i + 1, i + 1] += variances.y
        self[i + 2, i + 2] += variances.z
        self[i + 3, i + 3] += variances.w
    }

    /// Forgets all about the pair of errors from `first` on.
    mutating func reset(pair first: Int, variance: Double) {
        for index in first..<first + 2 {
            for other in 0..<Self.size { (self[index, other], self[other, index]) = (0, 0) }
            self[index, index] = variance
        }
    }

    /// Adds `factor` times one error to another.
    mutating func shear(_ target: Int, by source: Int, times factor: Double) {
        for other in 0..<Self.size { self[target, other] += factor * self[source, other] }
        for other in 0..<Self.size { self[other, target] += factor * self[other, source] }
    }

    /// P ← F P Fᵀ. F differs from the identity in four rows, so this changes four rows, mirrors
    /// them, and changes the corner where they cross once more.
    @inline(__always) mutating func propagate(_ transition: Transition) {
        let n = Self.groups
        withLanes { p in
            @inline(__always) func changed(_ group: Int) -> Four<Lanes> {
                let (a, b, c, d) = transition.change { p[$0 &* n &+ group] }
                return (
                    p[group] + a, p[group &+ n] + b, p[group &+ 2 * n] + c, p[group &+ 3 * n] + d
                )
            }
            @inline(__always) func store(_ block: Four<Lanes>, at index: Int) {
                (p[index], p[index &+ n], p[index &+ 2 * n], p[index &+ 3 * n]) = block
            }
            for group in 0..<n {
                let block = changed(group)
                store(block, at: group)
                store(Self.transposed(block), at: group &* 4 &* n)
            }
            let a = changed(0)
            let b = Self.transposed(a)
            store(
                ((a.0 + b.0) * 0.5, (a.1 + b.1) * 0.5, (a.2 + b.2) * 0.5, (a.3 + b.3) * 0.5), at: 0)
        }
    }

    /// Improves `state` by one measurement. Returns the gain, and the innovation over its variance.
    @discardableResult @inline(always)
    mutating func observe(_ evidence: Evidence, state: inout ErrorState)
        -> (gain: ErrorState, surprise: Double)
    {
        var spread = row(evidence.first).combined(with: state) { row, _ in row * evidence.weights.x
        }
        spread.add(row(evidence.first &+ evidence.spacing), times: evidence.weights.y)
        spread.add(row(evidence.first &+ 2 &* evidence.spacing), times: evidence.weights.z)
        let weight = 1 / (max(evidence.predicted(by: spread), 0) + evidence.variance)
        let surprise = (evidence.value - evidence.predicted(by: state)) * weight
        state.add(spread, times: surprise)

        // With the weight split between both factors, the product is exactly symmetric.
        let root = weight.squareRoot()
        let half = spread.combined(with: spread) { lanes, _ in lanes * root }
        withLanes { p in
            withUnsafePointer(to: half) { stored in
                let factors = UnsafeRawPointer(stored).assumingMemoryBound(to: Double.self)
                for index in 0..<Self.size {
                    let (row, factor) = (p + index &* Self.groups, factors[index])
                    row[0] -= half.motion * factor
                    row[1] -= half.sensors.gyro.0 * factor
                    row[2] -= half.sensors.gyro.1 * factor
                    row[3] -= half.sensors.gyro.2 * factor
                    row[4] -= half.sensors.accel * factor
                    if Self.groups > 5 { row[5] -= half.place * factor }
                }
            }
        }
        return (spread.combined(with: spread) { lanes, _ in lanes * weight }, surprise)
    }

    @inline(__always)
    private static func transposed(_ m: Four<Lanes>) -> Four<Lanes> {
        (
            Lanes(m.0.x, m.1.x, m.2.x, m.3.x), Lanes(m.0.y, m.1.y, m.2.y, m.3.y),
            Lanes(m.0.z, m.1.z, m.2.z, m.3.z), Lanes(m.0.w, m.1.w, m.2.w, m.3.w)
        )
    }

    @inline(__always) private mutating func withLanes<T>(_ body: (UnsafeMutablePointer<Lanes>) -> T)
        -> T
    {
        withUnsafeMutablePointer(to: &storage) {
            body(UnsafeMutableRawPointer($0).assumingMemoryBound(to: Lanes.self))
        }
    }

    @inline(__always) private mutating func withNumbers<T>(
        _ body: (UnsafeMutablePointer<Double>) -> T
    ) -> T {
        withLanes { body(UnsafeMutableRawPointer($0).assumingMemoryBound(to: Double.self)) }
    }
}

extension LiveCovariance {
    @inline(__always) init(sensors variances: SensorErrors) {
        let lanes: Four<Lanes> = (.zero, .zero, .zero, .zero)
        let row = (lanes, lanes, lanes, lanes, lanes)
        self.init(zero: (row, row, row, row, row), sensors: variances)
    }
}

extension FullCovariance {
    @inline(__always) init(sensors variances: SensorErrors) {
        let lanes: Four<Lanes> = (.zero, .zero, .zero, .zero)
        let row = (lanes, lanes, lanes, lanes, lanes, lanes)
        self.init(zero: (row, row, row, row, row, row), sensors: variances)
    }
}
