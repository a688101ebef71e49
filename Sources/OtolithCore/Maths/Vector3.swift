/// Three components along x, y and z.
public struct Vector3: Hashable, Sendable {
    public var x: Double
    public var y: Double
    public var z: Double

    @inlinable @inline(__always) public init(_ x: Double, _ y: Double, _ z: Double) {
        self.x = x
        self.y = y
        self.z = z
    }

    @inlinable @inline(__always) public static var zero: Vector3 { Vector3(0, 0, 0) }

    @inlinable @inline(__always) public var length: Double { dot(self).squareRoot() }

    @inlinable package var isFinite: Bool { x.isFinite && y.isFinite && z.isFinite }

    /// The same direction at length 1. Not finite for the zero vector.
    @inlinable @inline(__always) package var normalized: Vector3 { self * (1 / length) }

    @inlinable @inline(__always) public func dot(_ other: Vector3) -> Double {
        x * other.x + y * other.y + z * other.z
    }

    @inlinable @inline(__always) public func cross(_ other: Vector3) -> Vector3 {
        Vector3(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x)
    }

    @inlinable @inline(__always) public static func + (a: Vector3, b: Vector3) -> Vector3 {
        Vector3(a.x + b.x, a.y + b.y, a.z + b.z)
    }

    @inlinable @inline(__always) public static func - (a: Vector3, b: Vector3) -> Vector3 {
        Vector3(a.x - b.x, a.y - b.y, a.z - b.z)
    }

    @inlinable @inline(__always) public static func * (v: Vector3, factor: Double) -> Vector3 {
        Vector3(v.x * factor, v.y * factor, v.z * factor)
    }

    @inlinable @inline(__always) public static prefix func - (v: Vector3) -> Vector3 { v * -1 }

    @inlinable @inline(__always) package static func += (a: inout Vector3, b: Vector3) { a = a + b }
}

extension Vector3: Linear {
    @inlinable @inline(__always) package init(at numbers: UnsafePointer<Double>) {
        self.init(numbers[0], numbers[1], numbers[2])
    }

    /// The vector in a `row` of three numbers; nil without an array.
    @inlinable @inline(__always) package init?(in array: UnsafePointer<Double>?, row: Int = 0) {
        guard let array else { return nil }
        self.init(at: array + 3 &* row)
    }

    @inlinable @inline(__always)
    package func store(in array: UnsafeMutablePointer<Double>?, row: Int) {
        guard let cells = array?.advanced(by: 3 &* row) else { return }
        (cells[0], cells[1], cells[2]) = (x, y, z)
    }

    @inline(__always) package var squared: Double { dot(self) }

    /// The largest size of a component.
    @inline(__always) var peak: Double { max(max(abs(x), abs(y)), abs(z)) }

    @inline(__always) package var horizontalSquared: Double { x * x + y * y }

    /// Without z, which in the earth's axes points up.
    @inline(__always) var horizontal: Vector3 { Vector3(x, y, 0) }
}

extension Vector3 {
    /// The angle between two directions, from 0 to 180.
    @inline(never) package func degrees(to other: Vector3) -> Double {
        .angle(x: dot(other), y: cross(other).length) * (180 / .pi)
    }

    /// Whether it is about 1 g long, and so not an accelerometer's reading in m/s².
    package var couldBeGravity: Bool { (0.5...2).contains(length) }

    /// Whether it can be normalized.
    package var hasDirection: Bool { squared.isNormal }
}
