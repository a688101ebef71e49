/// What a mount matrix or a soft-iron correction needs of a matrix.
extension Matrix3: LosslessStringConvertible {
    /// Reads the form that sysfs and udev use: `0, 1, 0; -1, 0, 0; 0, 0, 1`.
    public init?(_ text: String) {
        let rows = text.split(separator: ";", omittingEmptySubsequences: false).map(Vector3.parse)
        guard rows.count == 3, let x = rows[0], let y = rows[1], let z = rows[2] else { return nil }
        self.init(rows: x, y, z)
    }

    public var description: String { [x, y, z].map(\.listed).joined(separator: "; ") }

    /// Whether it keeps three dimensions, at about their size, as any real mounting does.
    package var isUsable: Bool {
        (0.1...10).contains(abs(determinant)) && max(x.length, y.length, z.length) < 10
    }

    package var transposed: Matrix3 {
        Matrix3(rows: Vector3(x.x, y.x, z.x), Vector3(x.y, y.y, z.y), Vector3(x.z, y.z, z.z))
    }

    /// Not finite for a singular matrix.
    package var inverse: Matrix3 {
        Matrix3(rows: y.cross(z), z.cross(x), x.cross(y)).transposed * (1 / determinant)
    }

    /// The nearest matrix that only turns or mirrors, by Higham's iteration.
    var orthonormalized: Matrix3 {
        (0..<8).reduce(self) { m, _ in (m + m.inverse.transposed) * 0.5 }
    }

    /// The 24 rotations that take axes to axes, with the identity first.
    package static let squareTurns: [Matrix3] = Vector3.axes.flatMap { x in
        Vector3.axes.filter { $0.dot(x) == 0 }.map { Matrix3(rows: x, $0, x.cross($0)) }
    }

    /// Reads `y,-x,z`, or a matrix that only turns or mirrors.
    package init?(axes text: String) {
        var bytes = text.withoutPadding.utf8.makeIterator()
        guard let matrix = Matrix3(axes: { bytes.next() ?? 0 }) ?? Matrix3(text),
            matrix.keepsLengths
        else { return nil }
        self = matrix
    }

    /// As `init(axes:)` reads it.
    package var axesText: String {
        guard [x, y, z].allSatisfy(Vector3.axes.contains) else { return description }
        return [x, y, z].map { String($0.directionName.drop { $0 == "+" }) }.joined(separator: ",")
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

    func lies(in range: ClosedRange<Double>) -> Bool {
        range.contains(x) && range.contains(y) && range.contains(z)
    }

    /// As `parse` reads it.
    package var listed: String { [x, y, z].map(\.plain).joined(separator: ", ") }
}
