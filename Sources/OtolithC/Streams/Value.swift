import Otolith
import OtolithHeader

/// What C's streams carry. Its unused numbers are zero.
typealias Value = otolith_value

extension Value {
    private static var capacity: Int { 4 }

    /// Does nothing once it is full.
    mutating func append(_ number: Double) {
        guard count < Self.capacity else { return }
        self[count] = number
        count += 1
    }

    init(time: Int64, reading source: UnsafePointer<Double>?, count: Int) throws(OtolithError) {
        try Self.check(count)
        self.init(time: time, count: count, numbers: (0, 0, 0, 0))
        for index in 0..<count { self[index] = try required(source, "numbers")[index] }
    }

    /// Takes the numbers that a callback left in `edited`.
    mutating func adopt(_ edited: Value) throws(OtolithError) {
        try Self.check(edited.count)
        count = edited.count
        for index in 0..<Self.capacity { self[index] = index < count ? edited[index] : 0 }
    }

    func joined(with other: Value) throws(OtolithError) -> Value {
        try Self.check(count + other.count)
        var joined = Value(
            time: max(time, other.time), count: count + other.count, numbers: numbers)
        for index in 0..<other.count { joined[count + index] = other[index] }
        return joined
    }

    func hasSameNumbers(as other: Value) -> Bool {
        count == other.count
            && (0..<count).allSatisfy { self[$0] == other[$0] || self[$0].isNaN && other[$0].isNaN }
    }

    private subscript(index: Int) -> Double {
        get { withUnsafeBytes(of: numbers) { $0.assumingMemoryBound(to: Double.self)[index] } }
        set {
            withUnsafeMutableBytes(of: &numbers) {
                $0.assumingMemoryBound(to: Double.self)[index] = newValue
            }
        }
    }

    private static func check(_ count: Int) throws(OtolithError) {
        guard (0...capacity).contains(count) else {
            throw OtolithError(
                .invalid,
                "A value cannot hold \(UInt(bitPattern: count)) numbers. Keep to four or fewer.")
        }
    }
}
