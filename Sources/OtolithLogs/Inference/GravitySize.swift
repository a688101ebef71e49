import Glibc
import OtolithCore

/// How large the lasting part of an accelerometer's readings is, in the file's own unit. Motion
/// averages out over a second, and gravity does not.
struct GravitySize {
    /// The median length of a reading.
    let length: Double
    /// The median length of the mean over a second.
    private let lasting: Double
    /// The middle half of the lengths, as a share of their median.
    private let spread: Double
    let isWhole: Bool

    /// Nil without readings. `window` is the number of readings in a second.
    init?(_ readings: [Vector3], window: Int) {
        let usable = readings.filter { $0.length > 0 && $0.length < 1e30 }
        let lengths = usable.map(\.length).sorted()
        guard let length = lengths.quantile(0.5) else { return nil }
        let size = min(max(window, 1), usable.count)
        let means = stride(from: 0, through: usable.count - size, by: max(size / 2, 1)).map {
            usable[$0..<$0 + size].reduce(.zero, +).length / Double(size)
        }
        self.length = length
        lasting = means.quantile(0.5) ?? length
        spread = (lengths[lengths.count * 3 / 4] - lengths[lengths.count / 4]) / length
        isWhole = usable.allSatisfy {
            $0.x == $0.x.rounded() && $0.y == $0.y.rounded() && $0.z == $0.z.rounded()
        }
    }

    func inG(_ unit: Unit) -> Double { length * unit.factor / standardGravity }

    /// Whether the readings are steadily one g long in this unit.
    func isClearly(_ unit: Unit) -> Bool { (0.85...1.15).contains(inG(unit)) && spread < 0.3 }

    /// Whether the readings could hold gravity in this unit, under lively motion.
    func fits(_ unit: Unit) -> Bool {
        isClearly(unit)
            || (0.6...1.7).contains(lasting * unit.factor / standardGravity)
                && lasting > 0.5 * length
    }

    /// The scale of a chip's raw counts: nearly always a power of two for each g.
    var countUnit: Unit {
        let counts = exp2(log2(length).rounded())
        return Unit("g/\(counts.plain)", standardGravity / counts)
    }
}
