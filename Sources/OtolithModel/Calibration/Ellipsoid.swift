/// The offset and the scales that put points on the unit sphere.
struct Ellipsoid {
    private static let iterations = 30

    var centre = Vector3.zero
    var shape = Matrix3.identity

    func unit(_ point: Vector3) -> Vector3 { shape * (point - centre) }

    /// How far `point` is from the surface, as a share of the radius.
    func error(_ point: Vector3) -> Double { unit(point).length - 1 }

    /// The sphere that fits best algebraically, which needs no starting guess.
    static func sphere(through points: [Vector3]) -> Ellipsoid? {
        var system = LeastSquares(unknowns: 4)
        for p in points { system.add([2 * p.x, 2 * p.y, 2 * p.z, 1], equals: p.dot(p)) }
        guard let s = system.solve() else { return nil }
        let centre = Vector3(s[0], s[1], s[2])
        let radius = (s[3] + centre.dot(centre)).squareRoot()
        return Ellipsoid(centre: centre, shape: Matrix3.identity * (1 / radius))
    }

    /// Minimises the squared `error` of the points by Gauss–Newton steps. Points should be about 1
    /// from the centre.
    func refined(to points: [Vector3]) -> Ellipsoid? {
        var fit = self
        for _ in 0..<Self.iterations {
            var system = LeastSquares(unknowns: 6)
            for point in points {
                let (d, n) = (point - fit.centre, fit.unit(point).normalized)
                let pull = fit.shape * n
                system.add(
                    [-pull.x, -pull.y, -pull.z, n.x * d.x, n.y * d.y, n.z * d.z],
                    equals: -fit.error(point))
            }
            guard let step = system.solve() else { return nil }
            fit.centre += Vector3(step[0], step[1], step[2])
            fit.shape = fit.shape + Matrix3(diagonal: Vector3(step[3], step[4], step[5]))
            if step.allSatisfy({ abs($0) < 1e-8 }) { return fit }
        }
        return nil
    }
}
