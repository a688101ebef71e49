/// The gyroscope's errors: the true rate is (1 − `scale`)(reading − `bias`). A derivative with
/// respect to them has the same shape.
package struct GyroErrors {
    /// In rad/s.
    package var bias = Vector3.zero
    /// Errors of scale on the diagonal, and of skew off it.
    var scale = Matrix3(rows: .zero, .zero, .zero)

    @inline(__always) package init() {}

    /// Whether a working sensor could have these errors.
    @inline(__always) package var isSound: Bool {
        bias.squared < Tuning.Sound.gyroBias.squared
            && scale.x.squared + scale.y.squared + scale.z.squared < Tuning.Sound.gyroScale.squared
    }

    /// Its twelve numbers in order.
    @inline(__always) var lanes: (Lanes, Lanes, Lanes) {
        unsafeBitCast(self, to: (Lanes, Lanes, Lanes).self)
    }

    @inline(__always) func dot(_ other: GyroErrors) -> Scalar {
        let (a, b) = (lanes, other.lanes)
        return (a.0 * b.0 + a.1 * b.1 + a.2 * b.2).total
    }
}

/// The accelerometer's errors, or a derivative with respect to them.
package struct AccelErrors {
    /// In m/s².
    var bias = Vector3.zero
    /// The seconds by which it leads the gyroscope.
    var lead: Scalar = 0

    @inline(__always) init() {}

    /// Whether a working sensor could have these errors.
    @inline(__always) var isSound: Bool {
        bias.squared < Tuning.Sound.accelBias.squared && abs(lead) < Tuning.Sound.accelLead
    }

    /// Its four numbers in order.
    @inline(__always) var lanes: Lanes { unsafeBitCast(self, to: Lanes.self) }

    @inline(__always) func dot(_ other: AccelErrors) -> Scalar { (lanes * other.lanes).total }

    @inline(__always) func mean(with other: AccelErrors) -> AccelErrors {
        unsafeBitCast((lanes + other.lanes) * 0.5, to: AccelErrors.self)
    }
}
