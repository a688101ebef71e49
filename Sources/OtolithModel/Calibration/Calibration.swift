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
    public func apply(to sample: Sample) -> Sample { corrections.apply(to: sample) }

    package var corrections: Corrections {
        var all = Corrections()
        (all.accel, all.gyro, all.mag) = (accel, gyro, mag)
        let mount = matrix ?? .identity
        return all.followed(by: Corrections(mount * (sign ?? .normal).factor, mount, mount))
    }

    package var accel: Correction {
        Correction(Matrix3(diagonal: accelScale ?? Vector3(1, 1, 1)), offset: accelOffset ?? .zero)
    }

    package var gyro: Correction { Correction(.identity, offset: gyroBias ?? .zero) }

    package var mag: Correction { Correction(softIron ?? .identity, offset: hardIron ?? .zero) }
}

extension Corrections {
    /// What undoes these.
    var inverse: Corrections {
        func undo(_ c: Correction) -> Correction { Correction(c.matrix.inverse, offset: c.shift) }
        var all = Corrections()
        (all.accel, all.gyro, all.mag) = (undo(accel), undo(gyro), undo(mag))
        return all
    }
}
