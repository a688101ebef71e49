import Glibc
import OtolithModel

/// How large the lasting part of an accelerometer's readings is, in the file's own unit. Motion
/// averages out over a second, and gravity does not.
struct GravitySize {
    /// The median length of a reading.
    let length: Double
    /// The median length of the mean over a second.
    private let lasting: Double
    /// The middle half of the lengths, as a share of their median.
    private let spread: Double
    /// Each second whose readings keep to one side: their mean length, and its standard deviation.
    private let stretches: [(length: Double, deviation: Double)]
    /// Whether there are five seconds or more. A swing or two can keep near one length.
    private let isLong: Bool
    let isWhole: Bool

    /// Fewer readings can have one length by chance.
    private static let shortestStretch = 8

    /// Nil without readings. `window` is the number of readings in a second.
    init?(_ readings: [Vector3], window: Int) {
        let usable = readings.filter { $0.length > 0 && $0.length < 1e30 }
        let lengths = usable.map(\.length).sorted()
        guard let length = lengths.quantile(0.5) else { return nil }
        self.length = length
        lasting = usable.windows(of: window).map(\.mean.length).quantile(0.5) ?? length
        stretches = usable.windows(of: max(window, Self.shortestStretch)).compactMap { readings in
            let (lengths, count) = (readings.map(\.length), Double(readings.count))
            let mean = lengths.reduce(0, +) / count
            let variance = lengths.reduce(0) { $0 + ($1 - mean) * ($1 - mean) } / count
            return readings.mean.length > 0.5 * mean ? (mean, variance.squareRoot()) : nil
        }
        isLong = usable.count >= 5 * max(window, Self.shortestStretch)
        spread = (lengths[lengths.count * 3 / 4] - lengths[lengths.count / 4]) / length
        isWhole = usable.allSatisfy {
            $0.x == $0.x.rounded() && $0.y == $0.y.rounded() && $0.z == $0.z.rounded()
        }
    }

    func inG(_ unit: Unit) -> Double { length * unit.factor / standardGravity }

    var isSteady: Bool { spread < 0.3 }

    /// Whether the readings are steadily one g long in this unit.
    func isClearly(_ unit: Unit) -> Bool { (0.85...1.15).contains(inG(unit)) && isSteady }

    /// Whether the readings could hold gravity in this unit, under lively motion.
    func fits(_ unit: Unit) -> Bool {
        isClearly(unit)
            || (0.6...1.7).contains(lasting * unit.factor / standardGravity)
                && lasting > 0.5 * length
    }

    /// Whether motion alone cannot explain the readings. Swinging and circling can last for as much
    /// as one g, but short of a centrifuge they do not hold it steady.
    func provesGravity(in unit: Unit) -> Bool {
        let g = standardGravity / unit.factor
        return isLong && isClearly(unit) && lasting > 0.5 * length
            || stretches.contains { hypot($0.length - g, $0.deviation) < 0.1 * g }
    }

    /// A value for `accel_unit` that makes the readings one g long.
    var likelyScale: String {
        isWhole && (0.9...1.1).contains(inG(countUnit))
            ? countUnit.name : "g/\(length.fixed(length < 100 ? 2 : 0))"
    }

    /// The scale of a chip's raw counts: nearly always a power of two for each g.
    var countUnit: Unit {
        let counts = exp2(log2(length).rounded())
        return Unit("g/\(counts.plain)", standardGravity / counts)
    }
}

extension [Vector3] {
    /// Runs of `size` readings that overlap by half; one run if there are fewer.
    fileprivate func windows(of size: Int) -> [ArraySlice<Vector3>] {
        let size = Swift.min(Swift.max(size, 1), count)
        return stride(from: 0, through: count - size, by: Swift.max(size / 2, 1)).map {
            self[$0..<$0 + size]
        }
    }
}

extension ArraySlice<Vector3> {
    fileprivate var mean: Vector3 { reduce(.zero, +) * (1 / Double(count)) }
}
