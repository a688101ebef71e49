/// What an accelerometer at rest reads on the axis that points up.
public enum AccelSign: String, CaseIterable, Sendable {
    /// +1 g, as in the kernel's documentation and Android.
    case normal
    /// −1 g, as on HID sensor hubs and after a matrix from udev's hardware database.
    case inverted

    package var factor: Double { self == .normal ? 1 : -1 }
}

/// How a sensor is mounted, and the errors of its readings. A part that is nil is not known.
///
/// The corrections apply in the chip's axes, which are the accelerometer's own, before the mounting:
///
///     accel = sign · matrix · (accelScale ∘ (reading − accelOffset))
///     gyro  = matrix · (reading − gyroBias)
///     mag   = matrix · softIron · (reading − hardIron)
public struct Calibration: Hashable, Sendable {
    /// From the chip's axes to the device's.
    public var matrix: Matrix3?
    public var sign: AccelSign?
    /// In m/s².
    public var accelOffset: Vector3?
    public var accelScale: Vector3?
    /// In rad/s.
    public var gyroBias: Vector3?
    /// In µT.
    public var hardIron: Vector3?
    public var softIron: Matrix3?

    public init() {}

    /// `sample`, which is in the chip's axes, corrected and in the device's axes.
    public func apply(to sample: Sample) -> Sample {
        let mount = matrix ?? .identity
        return Sample(
            time: sample.time,
            accel: sample.accel.map(accel.followed(by: mount * (sign ?? .normal).factor).apply),
            gyro: sample.gyro.map(gyro.followed(by: mount).apply),
            mag: sample.mag.map(mag.followed(by: mount).apply), speed: sample.speed)
    }

    package var accel: Correction {
        Correction(offset: accelOffset, matrix: accelScale.map(Matrix3.init(diagonal:)))
    }

    package var gyro: Correction { Correction(offset: gyroBias, matrix: nil) }

    package var mag: Correction { Correction(offset: hardIron, matrix: softIron) }
}

/// An offset to take away, and then a matrix.
package struct Correction: Equatable, Sendable {
    package let offset: Vector3
    package let matrix: Matrix3

    package init(offset: Vector3?, matrix: Matrix3?) {
        self.offset = offset ?? .zero
        self.matrix = matrix ?? .identity
    }

    package func apply(_ reading: Vector3) -> Vector3 { matrix * (reading - offset) }

    package func preceded(by first: Matrix3) -> Correction {
        Correction(offset: first.inverse * offset, matrix: matrix * first)
    }

    package func followed(by next: Matrix3) -> Correction {
        Correction(offset: offset, matrix: next * matrix)
    }
}
