/// What a mount matrix or a soft-iron correction needs of a matrix.
extension Matrix3: LosslessStringConvertible {
    /// Reads the form that sysfs and udev use: `0, 1, 0; -1, 0, 0; 0, 0, 1`.
    public init?(_ text: String) {
        let rows = text.split(separator: ";", omittingEmptySubsequences: false).map(Vector3.parse)
        guard rows.count == 3, let x = rows[0], let y = rows[1], let z = rows[2] else { return nil }
        self.init(rows: x, y, z)
    }

    package init(diagonal d: Vector3) {
        self.init(rows: Vector3(d.x, 0, 0), Vector3(0, d.y, 0), Vector3(0, 0, d.z))
    }

    public var description: String { [x, y, z].map(\.listed).joined(separator: "; ") }

    package var determinant: Double { x.dot(y.cross(z)) }

    /// Whether it keeps three dimensions, at about their size, as any real mounting does.
    package var isUsable: Bool {
        (0.1...10).contains(abs(determinant)) && [x, y, z].allSatisfy { $0.length < 10 }
    }

    package var transposed: Matrix3 {
        Matrix3(rows: Vector3(x.x, y.x, z.x), Vector3(x.y, y.y, z.y), Vector3(x.z, y.z, z.z))
    }

    /// Not finite for a singular matrix.
    package var inverse: Matrix3 {
        Matrix3(rows: y.cross(z), z.cross(x), x.cross(y)).transposed * (1 / determinant)
    }

    package static func * (a: Matrix3, b: Matrix3) -> Matrix3 {
        let columns = b.transposed
        return Matrix3(rows: columns * a.x, columns * a.y, columns * a.z)
    }

    package static func * (m: Matrix3, factor: Double) -> Matrix3 {
        Matrix3(rows: m.x * factor, m.y * factor, m.z * factor)
    }
}

extension Vector3 {
    /// Reads three finite numbers with commas between them.
    static func parse(_ text: Substring) -> Vector3? {
        let parts = text.split(separator: ",", omittingEmptySubsequences: false)
            .map { Double($0.withoutPadding) ?? .nan }
        guard parts.count == 3, parts.allSatisfy(\.isFinite) else { return nil }
        return Vector3(parts[0], parts[1], parts[2])
    }

    /// As `parse` reads it.
    package var listed: String { [x, y, z].map(\.plain).joined(separator: ", ") }
}
