import OtolithKernels

/// Four numbers that the processor works on at once: a vector whose fourth is zero, a quaternion
/// as x, y, z, w, or four neighbours in a longer vector.
struct Lanes: Linear {
    private var n: SIMD4<Scalar>

    @inline(__always) init() { n = SIMD4(0, 0, 0, 0) }

    @inline(__always) init(_ x: Scalar, _ y: Scalar, _ z: Scalar, _ w: Scalar) {
        n = SIMD4(x, y, z, w)
    }

    @inline(__always) init(_ v: Vector3) { self.init(v.x, v.y, v.z, 0) }

    @inline(__always) init(_ q: Quaternion) { self.init(q.x, q.y, q.z, q.w) }

    @inline(__always) var x: Scalar { n.x }
    @inline(__always) var y: Scalar { n.y }
    @inline(__always) var z: Scalar { n.z }
    @inline(__always) var w: Scalar { n.w }

    @inline(__always) var vector: Vector3 { Vector3(x, y, z) }

    @inline(__always) var quaternion: Quaternion { Quaternion(w: w, x: x, y: y, z: z) }

    @inline(__always) static func + (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_add(&a.n, &b.n)
        return a
    }

    @inline(__always) static func - (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_subtract(&a.n, &b.n)
        return a
    }

    @inline(__always) static func * (a: Lanes, b: Lanes) -> Lanes {
        var (a, b) = (a, b)
        otolith_lanes_multiply(&a.n, &b.n)
        return a
    }

    @inline(__always) static func * (a: Lanes, b: Scalar) -> Lanes { a * Lanes(b, b, b, b) }

    @inline(__always) static func += (a: inout Lanes, b: Lanes) { a = a + b }

    @inline(__always) static func -= (a: inout Lanes, b: Lanes) { a = a - b }

    @inline(__always) var total: Scalar { (x + z) + (y + w) }

    /// The squared length, in every lane.
    @inline(__always) private var squareds: Lanes {
        let squares = self * self
        let pairs = squares + Lanes(squares.y, squares.x, squares.w, squares.z)
        return pairs + Lanes(pairs.z, pairs.w, pairs.x, pairs.y)
    }

    @inline(__always) var squared: Scalar { squareds.x }

    /// Whether the square of every lane is below `limit`, which is quicker to tell than a length.
    @inline(__always) func squaresAre(below limit: Scalar) -> Bool {
        var squares = self * self
        return otolith_lanes_are_below(&squares.n, limit)
    }

    @inline(__always) var normalized: Lanes { self * (1 / squared.squareRoot()) }

    @inline(__always) private var yzx: Lanes { Lanes(y, z, x, w) }

    @inline(__always) func cross(_ other: Lanes) -> Lanes { (self * other.yzx - yzx * other).yzx }

    /// Copies a 4×4 tile of a matrix, transposed. The strides are those between rows.
    @inline(always) static func transpose(
        from source: UnsafeMutablePointer<Lanes>, stride step: Int,
        to target: UnsafeMutablePointer<Lanes>,
        stride: Int
    ) {
        let (a, b, c, d) = (source[0], source[step], source[2 &* step], source[3 &* step])
        target[0] = Lanes(a.x, b.x, c.x, d.x)
        target[stride] = Lanes(a.y, b.y, c.y, d.y)
        target[2 &* stride] = Lanes(a.z, b.z, c.z, d.z)
        target[3 &* stride] = Lanes(a.w, b.w, c.w, d.w)
    }

    /// `v`, turned by this unit quaternion.
    @inline(__always) func rotate(_ v: Lanes) -> Lanes {
        let twice = cross(v + v)
        return (v + twice * w) + cross(twice)
    }

    /// The quaternion product. The signs go with `b`, so that a running attitude waits less.
    @inline(__always) func composed(with b: Lanes) -> Lanes {
        let byX = Lanes(w, z, y, x) * (Lanes(1, 1, -1, -1) * b.x)
        let byY = Lanes(z, w, x, y) * (Lanes(-1, 1, 1, -1) * b.y)
        let byZ = Lanes(y, x, w, z) * (Lanes(1, -1, 1, -1) * b.z)
        return (self * b.w + byX) + (byY + byZ)
    }

    /// The quaternion that turns about `angle` by its length, by a series wherever that is good to
    /// 1e-8.
    @inline(__always) static func rotation(by angle: Lanes) -> Lanes {
        let square = angle.squareds
        guard _fastPath(square.x < 0.08) else {
            return Lanes(Quaternion(rotation: angle.vector))
        }
        let second = Lanes(-1 / 48, -1 / 48, -1 / 48, -1 / 8) * square
        let fourth = Lanes(1 / 3840, 1 / 3840, 1 / 3840, 1 / 384) * (square * square)
        return (angle + Lanes(0, 0, 0, 1)) * ((Lanes(0.5, 0.5, 0.5, 1) + second) + fourth)
    }
}

/// A 3×3 matrix by columns.
struct Columns {
    var x = Lanes(1, 0, 0, 0)
    var y = Lanes(0, 1, 0, 0)
    var z = Lanes(0, 0, 1, 0)

    @inline(__always) init() {}

    /// The identity less `m`.
    @inline(__always) init(complementOf m: Matrix3) {
        x -= Lanes(m.x.x, m.y.x, m.z.x, 0)
        y -= Lanes(m.x.y, m.y.y, m.z.y, 0)
        z -= Lanes(m.x.z, m.y.z, m.z.z, 0)
    }

    /// The matrix of a unit quaternion.
    @inline(__always) init(rotation q: Lanes) {
        let a = Lanes(q.w, q.z, q.y, q.x) * Lanes(2, 2, -2, 0)
        let b = Lanes(q.z, q.w, q.x, q.y) * Lanes(-2, 2, 2, 0)
        let c = Lanes(q.y, q.x, q.w, q.z) * Lanes(2, -2, 2, 0)
        x += b * q.z - c * q.y
        y += c * q.x - a * q.z
        z += a * q.y - b * q.x
    }

    @inline(__always) static func * (m: Columns, v: Lanes) -> Lanes {
        m.x * v.x + m.y * v.y + m.z * v.z
    }
}
