/// What the sensors read at one instant, in device axes. A sensor with no new reading is nil.
public struct Sample: Hashable, Sendable {
    /// Nanoseconds on any clock that does not run backwards.
    public var time: Int64
    /// In m/s², with +9.81 on the axis that points up.
    public var accel: Vector3?
    /// In rad/s.
    public var gyro: Vector3?
    /// In µT.
    public var mag: Vector3?
    /// In m/s along the forward axis; negative in reverse.
    public var speed: Double?

    @inlinable public init(time: Int64, accel: Vector3?, gyro: Vector3? = nil, mag: Vector3? = nil)
    {
        self.time = time
        self.accel = accel
        self.gyro = gyro
        self.mag = mag
    }

    @inlinable public init(
        time: Int64, accel: Vector3?, gyro: Vector3? = nil, mag: Vector3? = nil, speed: Double?
    ) {
        self.init(time: time, accel: accel, gyro: gyro, mag: mag)
        self.speed = speed
    }
}

extension Sample {
    typealias Reading = UnsafePointer<Scalar>?

    /// Gives `body` the accelerometer, the gyroscope and the magnetometer as three numbers each.
    @inline(__always) func withReadings<T>(_ body: (Reading, Reading, Reading) -> T) -> T {
        withUnsafePointer(to: (accel ?? .zero, gyro ?? .zero, mag ?? .zero)) {
            let numbers = UnsafePointer(UnsafeRawPointer($0).scalars)
            return body(
                accel == nil ? nil : numbers, gyro == nil ? nil : numbers + 3,
                mag == nil ? nil : numbers + 6)
        }
    }
}
