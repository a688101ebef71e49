import Glibc

extension Calibration {
    private static let fewestMagReadings = 100
    /// More readings than this are thinned out evenly.
    private static let mostMagReadings = 4000
    /// In µT. The earth's field is 22 to 67, and a case can weaken or gather it.
    private static let plausibleField = 12.0...120.0
    /// As a share of the field: more scatter than this is a disturbance.
    private static let largestMagScatter = 0.05
    /// Each of `directions` must have a reading within this many degrees.
    private static let coverageAngle = 35.0

    /// The six faces and eight corners of a cube.
    private static let directions =
        Vector3.axes
        + [1.0, -1].flatMap { x in
            [1.0, -1].flatMap { y in [1.0, -1].map { z in Vector3(x, y, z).normalized } }
        }

    /// Finds `hardIron` and `softIron` from readings in µT and the chip's axes, taken while the
    /// device was turned to face every way.
    ///
    /// `accel` may hold the accelerometer's reading for each of them. A magnetometer whose axes are
    /// not the accelerometer's, as on the MPU-9250, is then turned to match.
    /// - Returns: The scatter of the field's strength that remains, in µT.
    @discardableResult
    public mutating func fitMag(_ mag: [Vector3], accel: [Vector3]? = nil) throws(OtolithError)
        -> Double
    {
        if let accel, accel.count != mag.count {
            throw OtolithError(
                .invalid, "mag has \(mag.count) readings and accel \(accel.count). Give as many.")
        }
        let (points, centre, size) = Self.normalize(mag)
        guard points.count >= Self.fewestMagReadings else {
            throw OtolithError(
                .data,
                "There are \(points.count) different readings of the field, and "
                    + "\(Self.fewestMagReadings) are needed. Turn the device for longer.")
        }
        let (fit, scatter) = try Self.fitField(points)
        let gain = cbrt(fit.shape.determinant)
        let field = size / gain
        guard Self.plausibleField.contains(field) else {
            throw OtolithError(
                .data,
                "The field is \(field.fixed(1)) µT, but the earth's is 22 to 67. Give readings "
                    + "in µT, turn the device every way, and keep away from magnets.")
        }
        var found = self
        found.hardIron = (centre + fit.centre * size).rounded(decimals: 3)
        found.softIron = fit.shape * (1 / gain)
        let turn = accel.map { found.alignment(of: mag, with: $0) } ?? .identity
        let rows = turn * fit.shape * (1 / gain)
        found.softIron = Matrix3(
            rows: rows.x.rounded(decimals: 5), rows.y.rounded(decimals: 5),
            rows.z.rounded(decimals: 5))
        do { try found.check() } catch { throw OtolithError(.data, error.message) }
        self = found
        return scatter * field
    }

    /// The share of all directions that the field has come from, from 0 to 1.
    package static func coverage(of mag: [Vector3]) -> Double {
        let (points, _, size) = normalize(mag)
        // Noise about one spot comes from every direction too.
        guard size > plausibleField.lowerBound / 2, let sphere = Ellipsoid.sphere(through: points)
        else { return 0 }
        return 1 - Double(unvisited(by: points.map(sphere.unit)).count) / Double(directions.count)
    }

    /// The readings about their mean and at about length 1, without repeats.
    private static func normalize(_ mag: [Vector3]) -> ([Vector3], centre: Vector3, size: Double) {
        let sound = mag.sound
        let fresh = sound.indices.filter { $0 == 0 || sound[$0] != sound[$0 - 1] }.map { sound[$0] }
        let kept = stride(from: 0, to: fresh.count, by: fresh.count / mostMagReadings + 1)
            .map { fresh[$0] }
        // Medians, so that one wild reading cannot set the scale.
        let centre = Vector3(kept.map(\.x).median, kept.map(\.y).median, kept.map(\.z).median)
        let distances = kept.map { ($0 - centre).length }.sorted()
        let size = distances.isEmpty ? 0 : distances[distances.count * 9 / 10]
        let points = kept.map { ($0 - centre) * (1 / size) }.filter { $0.length < 2.5 }
        return (points, centre, size)
    }

    /// Fits, drops the outliers, and fits again. The scatter is a share of the field.
    private static func fitField(_ all: [Vector3]) throws(OtolithError) -> (Ellipsoid, Double) {
        var points = all
        var fit = Ellipsoid.sphere(through: points)
        let gaps = fit.map { unvisited(by: all.map($0.unit)) } ?? directions
        for isSkewed in [false, true, true] {
            guard let last = fit else { break }
            let limit = max(6 * all.map { abs(last.error($0)) }.median, 0.01)
            points = all.filter { abs(last.error($0)) <= limit }
            fit = last.refined(to: points, isSkewed: isSkewed)
        }
        let missing = fit.map { unvisited(by: points.map($0.unit)) } ?? gaps
        guard missing.isEmpty else {
            let names = missing.prefix(4).map(\.directionName).joined(separator: ", ")
            throw OtolithError(
                .data,
                "The field never came from \(missing.count) of \(directions.count) directions "
                    + "(\(names)). Turn the device to face every way, upside down too.")
        }
        let squares = points.reduce(0) { $0 + pow(fit?.error($1) ?? .infinity, 2) }
        let scatter = (squares / Double(points.count)).squareRoot()
        guard let fit, fit.shape.determinant > 0, scatter < largestMagScatter,
            10 * points.count > 9 * all.count
        else {
            throw OtolithError(
                .data,
                "The field changed while the device was turned. Move away from magnets, motors "
                    + "and steel furniture, and turn it on one spot.")
        }
        return (fit, scatter)
    }

    private static func unvisited(by fields: [Vector3]) -> [Vector3] {
        let nearness = cos(radians(coverageAngle))
        return directions.filter { direction in
            !fields.contains { $0.dot(direction) > nearness * $0.length }
        }
    }

    /// The field dips at one angle to gravity however the device is turned, but only in the right
    /// axes. Of the 24 square turns, one must hold that angle far better than no turn does.
    private func alignment(of fields: [Vector3], with forces: [Vector3]) -> Matrix3 {
        let (mag, accel) = (mag, accel)
        let pairs = stride(from: 0, to: fields.count, by: fields.count / 500 + 1)
            .map { (mag.apply(fields[$0]).normalized, accel.apply(forces[$0]).normalized) }
            .filter { $0.isFinite && $1.isFinite }
        func wobble(_ turn: Matrix3) -> Double {
            Average(pairs.map { Vector3((turn * $0).dot($1), 0, 0) }).noise
        }
        let best = Matrix3.squareTurns.min { wobble($0) < wobble($1) } ?? .identity
        return wobble(best) < wobble(.identity) / 2 ? best : .identity
    }
}

extension Matrix3 {
    /// The 24 rotations that take axes to axes.
    package static var squareTurns: [Matrix3] {
        Vector3.axes.flatMap { x in
            Vector3.axes.filter { $0.dot(x) == 0 }.map { Matrix3(rows: x, $0, x.cross($0)) }
        }
    }
}

extension [Double] {
    fileprivate var median: Double { isEmpty ? 0 : sorted()[count / 2] }
}
