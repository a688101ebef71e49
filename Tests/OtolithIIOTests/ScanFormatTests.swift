import XCTest

@testable import OtolithIIO

final class ScanFormatTests: XCTestCase {
    func testDecodesEveryLayoutWithJunkAroundTheValue() throws {
        for storage in [8, 16, 24, 32, 64] {
            for bits in [1, 7, 8, 12, 16, 20, 31, 32, 64] where bits <= storage {
                for shift in [0, (storage - bits) / 2, storage - bits] {
                    for variant in 0..<4 {
                        try check(storage, bits, shift, signed: variant < 2, big: variant % 2 == 0)
                    }
                }
            }
        }
    }

    private func check(_ storage: Int, _ bits: Int, _ shift: Int, signed: Bool, big: Bool) throws {
        let format = try XCTUnwrap(
            ScanFormat(
                storageBits: storage, bits: bits, shift: shift, isSigned: signed, isBigEndian: big))
        let ones = UInt64.max >> (64 - bits)
        let half = pow(2, Double(bits - 1))
        let cases: [(UInt64, Double)] = [
            (0, 0), (ones, signed ? -1 : 2 * half - 1), (ones >> 1, half - 1),
            (1 << (bits - 1), signed ? -half : half),
        ]
        for (pattern, expected) in cases {
            let word = pattern << shift | ~(ones << shift)
            let little = (0..<storage / 8).map { UInt8(truncatingIfNeeded: word >> (8 * $0)) }
            let bytes = big ? little.reversed() : little
            XCTAssertEqual(format.counts(at: bytes), expected, "\(format)")
        }
    }

    func testRefusesLayoutsThatDoNotFit() {
        for (storage, bits, shift) in [
            (0, 0, 0), (12, 12, 0), (16, 17, 0), (16, 12, 5), (128, 8, 0),
        ] {
            XCTAssertNil(
                ScanFormat(
                    storageBits: storage, bits: bits, shift: shift, isSigned: true,
                    isBigEndian: true))
        }
    }
}
