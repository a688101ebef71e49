/// How one channel lies in a scan: the kernel's `be:s12/16>>4`.
struct ScanFormat: Equatable {
    let size: Int
    private let bits: Int
    private let shift: Int
    private let isSigned: Bool
    private let isBigEndian: Bool

    init?(storageBits: Int, bits: Int, shift: Int, isSigned: Bool, isBigEndian: Bool) {
        guard (8...64).contains(storageBits), storageBits % 8 == 0,
            (1...storageBits).contains(bits), (0...storageBits - bits).contains(shift)
        else { return nil }
        size = storageBits / 8
        self.bits = bits
        self.shift = shift
        self.isSigned = isSigned
        self.isBigEndian = isBigEndian
    }

    /// The counts from the middle of the range to its end.
    var halfSpan: Double { Double(UInt64(1) << (bits - 1)) }

    /// The `size` bytes at `start`, without the junk around the value.
    func integer(at start: UnsafeRawPointer) -> Int64 {
        var word: UInt64 = 0
        for index in 0..<size {
            let byte = start.load(
                fromByteOffset: isBigEndian ? index : size - 1 - index, as: UInt8.self)
            word = word << 8 | UInt64(byte)
        }
        word <<= 64 - bits - shift
        return isSigned
            ? Int64(bitPattern: word) >> (64 - bits) : Int64(bitPattern: word >> (64 - bits))
    }

    func counts(at start: UnsafeRawPointer) -> Double {
        let value = integer(at: start)
        return isSigned ? Double(value) : Double(UInt64(bitPattern: value))
    }
}
