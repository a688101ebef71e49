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

    @inlinable public init(time: Int64, accel: Vector3?, gyro: Vector3? = nil, mag: Vector3? = nil)
    {
        self.time = time
        self.accel = accel
        self.gyro = gyro
        self.mag = mag
    }
}
