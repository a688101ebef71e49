import Glibc

/// What the detectors are told for each reading of the accelerometer.
package struct Observation: Sendable {
    /// Seconds since the first sample.
    package var time: Double
    /// The reading in g, with gravity's sign: at rest it equals `motion.gravity`.
    package var accel: Vector3
    /// The latest reading of the gyroscope in rad/s, bias included; nil without one.
    package var gyro: Vector3?
    /// The latest reading of the accelerometer in a laptop's base, like `accel`; nil without one.
    package var base: Vector3?
    package var motion: DeviceMotion
    /// Seconds for which a sensor that is not known to be coarse has repeated one value.
    package var repeating: Double

    package init(
        time: Double, accel: Vector3, gyro: Vector3?, base: Vector3?, motion: DeviceMotion,
        repeating: Double
    ) {
        self.time = time
        self.accel = accel
        self.gyro = gyro
        self.base = base
        self.motion = motion
        self.repeating = repeating
    }
}

/// A state machine over observations. After a stall the pipeline makes a new one.
package protocol Detector {
    associatedtype Report

    var report: Report { get }
    /// Returns whether `report` has changed enough for an event.
    mutating func update(_ observation: Observation) -> Bool
}

/// Lets a value through once it has lasted.
struct Hold<Value: Equatable> {
    private(set) var settled: Value
    private(set) var candidate: Value
    private var since = 0.0

    init(_ value: Value) {
        settled = value
        candidate = value
    }

    /// Returns whether `settled` changed.
    @discardableResult mutating func update(_ value: Value, at time: Double, for duration: Double)
        -> Bool
    {
        if value != candidate { (candidate, since) = (value, time) }
        guard candidate != settled, time - since >= duration else { return false }
        settled = candidate
        return true
    }
}

/// A first-order low-pass filter on uneven steps. It starts as a plain mean, so that the first
/// reading counts for no more than the others.
struct LowPass {
    /// The time constant, in seconds.
    let span: Double
    private(set) var value = Vector3.zero
    private var count = 0.0
    private var last = 0.0

    init(span: Double) { self.span = span }

    @discardableResult
    mutating func update(_ input: Vector3, at time: Double) -> Vector3 {
        count += 1
        let step = time - last
        value += (input - value) * max(step / (span + step), 1 / count)
        last = time
        return value
    }
}

/// In degrees, from 0 to 180.
func angleBetween(_ a: Vector3, _ b: Vector3) -> Double {
    degrees(atan2(a.cross(b).length, a.dot(b)))
}
