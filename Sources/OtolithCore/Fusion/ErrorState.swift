/// The sensors' errors that the filter learns.
struct SensorErrors {
    /// For each axis of the gyroscope: how much of the x, y and z readings is error, and the bias
    /// in rad/s.
    var gyro = (Lanes.zero, Lanes.zero, Lanes.zero)
    /// The accelerometer's bias in m/s², and the seconds by which it leads the gyroscope.
    var accel = Lanes.zero

    @inline(__always) init() {}

    @inline(__always) init(gyro: Lanes, accel: Lanes) {
        self.gyro = (gyro, gyro, gyro)
        self.accel = accel
    }

    /// The reading of a gyroscope that does not turn, to first order in its other errors.
    @inline(__always) var gyroBias: Vector3 {
        let offset = Lanes(gyro.0.w, gyro.1.w, gyro.2.w, 1)
        return Vector3((gyro.0 * offset).total, (gyro.1 * offset).total, (gyro.2 * offset).total)
    }

    @inline(__always) func combined(with other: Self, by combine: (Lanes, Lanes) -> Lanes) -> Self {
        var result = self
        result.gyro.0 = combine(gyro.0, other.gyro.0)
        result.gyro.1 = combine(gyro.1, other.gyro.1)
        result.gyro.2 = combine(gyro.2, other.gyro.2)
        result.accel = combine(accel, other.accel)
        return result
    }
}

/// What must be added to the estimate to reach the truth: 24 numbers, in six groups of lanes.
struct ErrorState {
    static let tilt = 0
    static let velocity = 2
    /// That of the x axis; the other axes follow at intervals of 4.
    static let gyroBias = 7
    static let position = 20

    /// The tilt about x and y in rad, and the mean velocity of the last block along them in m/s.
    var motion = Lanes.zero
    var sensors = SensorErrors()
    /// The position along x and y in m. Only the smoother has it.
    var place = Lanes.zero

    @inline(__always) init() {}

    @inline(__always) subscript(index: Int) -> Double {
        get { withUnsafePointer(to: self) { Self.numbers($0)[index] } }
        set { withUnsafeMutablePointer(to: &self) { Self.numbers($0)[index] = newValue } }
    }

    @inline(__always) func combined(with other: Self, by combine: (Lanes, Lanes) -> Lanes) -> Self {
        var result = self
        result.motion = combine(motion, other.motion)
        result.sensors = sensors.combined(with: other.sensors, by: combine)
        result.place = combine(place, other.place)
        return result
    }

    @inline(__always) mutating func add(_ other: ErrorState, times factor: Double) {
        self = combined(with: other) { $0 + $1 * factor }
    }

    func dot(_ other: ErrorState) -> Double {
        var sum = Lanes.zero
        _ = combined(with: other) { a, b in
            sum += a * b
            return a
        }
        return sum.total
    }

    @inline(__always)
    private static func numbers(_ state: UnsafePointer<Self>) -> UnsafeMutablePointer<Double> {
        UnsafeMutableRawPointer(mutating: state).assumingMemoryBound(to: Double.self)
    }
}

/// How the errors of one step grow into those of the next.
struct Transition {
    /// The tilt loses these shares of the gyroscope's errors.
    var tiltX = (Lanes.zero, Lanes.zero, Lanes.zero)
    var tiltY = (Lanes.zero, Lanes.zero, Lanes.zero)
    /// The velocity loses these shares of the accelerometer's errors.
    var velocityX = Lanes.zero
    var velocityY = Lanes.zero
    /// The velocity in m/s that gravity adds for each radian of tilt.
    var lift = 0.0

    /// What the four errors of motion gain, given each error by its index.
    @inline(__always) func change(_ error: (Int) -> Lanes) -> (Lanes, Lanes, Lanes, Lanes) {
        @inline(__always) func weigh(_ shares: Lanes, from first: Int) -> Lanes {
            (error(first) * shares.x + error(first + 1) * shares.y)
                + (error(first + 2) * shares.z + error(first + 3) * shares.w)
        }
        return (
            .zero - (weigh(tiltX.0, from: 4) + weigh(tiltX.1, from: 8) + weigh(tiltX.2, from: 12)),
            .zero - (weigh(tiltY.0, from: 4) + weigh(tiltY.1, from: 8) + weigh(tiltY.2, from: 12)),
            error(1) * lift - weigh(velocityX, from: 16),
            error(0) * -lift - weigh(velocityY, from: 16)
        )
    }

    /// Multiplies by the transition.
    func advance(_ state: inout ErrorState) {
        let (a, b, c, d) = change { [state] in Lanes(repeating: state[$0]) }
        state.motion += Lanes(a.x, b.x, c.x, d.x)
    }

    /// Multiplies by its transpose.
    func retreat(_ state: inout ErrorState) {
        let m = state.motion
        state.motion += Lanes(-m.w * lift, m.z * lift, 0, 0)
        state.sensors.gyro.0 -= tiltX.0 * m.x + tiltY.0 * m.y
        state.sensors.gyro.1 -= tiltX.1 * m.x + tiltY.1 * m.y
        state.sensors.gyro.2 -= tiltX.2 * m.x + tiltY.2 * m.y
        state.sensors.accel -= velocityX * m.z + velocityY * m.w
    }
}

/// A measurement of a weighted sum of three errors, whose indices are evenly spaced.
struct Evidence {
    let first: Int
    let spacing: Int
    let weights: Vector3
    var value: Double
    var variance: Double

    /// Of the error at `index`, plus `next` times the one after it.
    @inline(__always) init(of index: Int, next: Double = 0, value: Double, variance: Double) {
        (first, spacing, weights) = (index, 1, Vector3(1, next, 0))
        (self.value, self.variance) = (value, variance)
    }

    @inline(__always) init(ofBiasAlong axis: Vector3, value: Double, variance: Double) {
        (first, spacing, weights) = (ErrorState.gyroBias, 4, axis)
        (self.value, self.variance) = (value, variance)
    }

    @inline(__always) func predicted(by state: ErrorState) -> Double {
        weights.dot(Vector3(state[first], state[first + spacing], state[first + 2 * spacing]))
    }
}
