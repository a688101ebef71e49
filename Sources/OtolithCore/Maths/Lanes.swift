import OtolithKernels

/// Four numbers that the processor works on at once: a vector in x, y and z with a spare lane, or
/// a quaternion.
typealias Lanes = SIMD4<Double>

extension SIMD4<Double> {
    @inline(__always) init(_ v: Vector3, _ w: Double = 0) { self.init(v.x, v.y, v.z, w) }

    @inline(__always) init(_ q: Quaternion) { self.init(q.x, q.y, q.z, q.w) }

    @inline(__always) static func + (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_add(&a, &b)
        return a
    }

    @inline(__always) static func - (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_subtract(&a, &b)
        return a
    }

    @inline(__always) static func * (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_multiply(&a, &b)
        return a
    }

    @inline(__always) static func * (a: Lanes, b: Double) -> Lanes { a * Lanes(repeating: b) }
    @inline(__always) static func += (a: inout Lanes, b: Lanes) { a = a + b }
    @inline(__always) static func -= (a: inout Lanes, b: Lanes) { a = a - b }

    @inline(__always) var vector: Vector3 { Vector3(x, y, z) }

    @inline(__always) var quaternion: Quaternion { Quaternion(w: w, x: x, y: y, z: z) }

    @inline(__always) var total: Double { (x + z) + (y + w) }

    /// `total` in every lane.
    @inline(__always) var totals: Lanes {
        let pairs = self + Lanes(y, x, w, z)
        return pairs + Lanes(pairs.z, pairs.w, pairs.x, pairs.y)
    }

    @inline(__always) var yzx: Lanes { Lanes(y, z, x, w) }

    @inline(__always) func cross(_ other: Lanes) -> Lanes { (self * other.yzx - yzx * other).yzx }

    @inline(__always) func limited(from low: Lanes, to high: Lanes) -> Lanes {
        let raised = replacing(with: low, where: self .< low)
        return raised.replacing(with: high, where: raised .> high)
    }

    /// `v`, turned by this unit quaternion. Its w stays.
    @inline(__always) func rotate(_ v: Lanes) -> Lanes {
        let twice = cross(v + v)
        return (v + twice * w) + cross(twice)
    }

    /// The z axis, turned by the inverse of this unit quaternion.
    @inline(__always) var up: Vector3 {
        Vector3(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y))
    }

    /// The quaternion product. The signs go with `b`, so that a running attitude waits less.
    @inline(__always) func composed(with b: Lanes) -> Lanes {
        let byX = Lanes(w, z, y, x) * (Lanes(1, 1, -1, -1) * b.x)
        let byY = Lanes(z, w, x, y) * (Lanes(-1, 1, 1, -1) * b.y)
        let byZ = Lanes(y, x, w, z) * (Lanes(1, -1, 1, -1) * b.z)
        return (self * b.w + byX) + (byY + byZ)
    }
}

/// A 3×3 matrix by columns.
struct Columns {
    var x = Lanes(1, 0, 0, 0)
    var y = Lanes(0, 1, 0, 0)
    var z = Lanes(0, 0, 1, 0)

    @inline(__always) init() {}

    /// The matrix of a unit quaternion.
    @inline(__always) init(rotation q: Lanes) {
        let a = Lanes(q.w, q.z, q.y, q.x)
        let b = Lanes(q.z, q.w, q.x, q.y)
        let c = Lanes(q.y, q.x, q.w, q.z)
        let (p, r, s) = (a * Lanes(2, 2, -2, 0), b * Lanes(-2, 2, 2, 0), c * Lanes(2, -2, 2, 0))
        x += r * q.z - s * q.y
        y += s * q.x - p * q.z
        z += p * q.y - r * q.x
    }

    @inline(__always) static func * (m: Columns, v: Vector3) -> Lanes {
        m.x * v.x + m.y * v.y + m.z * v.z
    }
}
