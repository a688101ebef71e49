/// A 3×3 matrix, by rows.
public struct Matrix3: Hashable, Sendable {
    public var x: Vector3
    public var y: Vector3
    public var z: Vector3

    @inlinable @inline(__always) public init(rows x: Vector3, _ y: Vector3, _ z: Vector3) {
        self.x = x
        self.y = y
        self.z = z
    }

    @inlinable @inline(__always) public static var identity: Matrix3 {
        Matrix3(rows: Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1))
    }

    @inlinable @inline(__always) public static func * (m: Matrix3, v: Vector3) -> Vector3 {
        Vector3(m.x.dot(v), m.y.dot(v), m.z.dot(v))
    }
}
