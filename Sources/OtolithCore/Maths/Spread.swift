/// The covariance, or the mean square, of a horizontal vector: a symmetric 2×2 matrix.
package struct Spread: Linear {
    var xx: Scalar = 0
    var xy: Scalar = 0
    var yy: Scalar = 0

    @inline(__always) package init() {}

    @inline(__always) private init(_ xx: Scalar, _ xy: Scalar, _ yy: Scalar) {
        (self.xx, self.xy, self.yy) = (xx, xy, yy)
    }

    /// The same variance in every direction.
    @inline(__always) package init(even variance: Scalar) { self.init(variance, 0, variance) }

    /// The outer product of `v` with itself.
    @inline(__always) package init(along v: Vector3) { self.init(v.x * v.x, v.x * v.y, v.y * v.y) }

    /// The same, for the part of `v`'s squared length that is beyond `allowance`.
    @inline(__always) init(along v: Vector3, beyond allowance: Scalar) {
        let square = v.horizontalSquared
        self = square > allowance ? Spread(along: v) * (1 - allowance / square) : Spread()
    }

    @inline(__always) package var trace: Scalar { xx + yy }

    @inline(__always) func turned(by yaw: Yaw) -> Spread {
        let (mean, half) = (trace / 2, (xx - yy) / 2)
        let (cos, sin) = (yaw.cos.squared - yaw.sin.squared, 2 * yaw.cos * yaw.sin)
        let difference = cos * half - sin * xy
        return Spread(mean + difference, sin * half + cos * xy, mean - difference)
    }

    @inline(__always) package static func + (a: Spread, b: Spread) -> Spread {
        Spread(a.xx + b.xx, a.xy + b.xy, a.yy + b.yy)
    }

    @inline(__always) package static func - (a: Spread, b: Spread) -> Spread {
        Spread(a.xx - b.xx, a.xy - b.xy, a.yy - b.yy)
    }

    @inline(__always) package static func * (a: Spread, factor: Scalar) -> Spread {
        Spread(a.xx * factor, a.xy * factor, a.yy * factor)
    }
}

/// A rotation about the vertical.
package struct Yaw {
    var cos: Scalar = 1
    package var sin: Scalar = 0

    @inline(__always) init() {}

    @inline(__always) init(_ angle: Scalar) {
        let half = Quaternion(small: Vector3(0, 0, angle))
        (cos, sin) = (half.w.squared - half.z.squared, 2 * half.w * half.z)
    }

    @inline(__always) package func rotate(_ v: Vector3) -> Vector3 {
        Vector3(cos * v.x - sin * v.y, sin * v.x + cos * v.y, v.z)
    }
}
