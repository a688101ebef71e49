import Foundation
import OtolithModel
import XCTest

/// A device that rocks about two axes, with exact readings for writing in any logger's shape.
struct Wobble {
    let index: Int
    let t: Double
    let accel: Vector3
    let gyro: Vector3
    let mag: Vector3

    init(index: Int = 0, at t: Double) {
        let (roll, pitch) = (0.8 * sin(2 * t), 0.5 * sin(3 * t + 1))
        let inner = Quaternion(rotation: Vector3(roll, 0, 0))
        let attitude = Quaternion(rotation: Vector3(0, pitch, 0)) * inner
        (self.index, self.t) = (index, t)
        accel = attitude.inverse.rotate(Vector3(0, 0, standardGravity))
        mag = attitude.inverse.rotate(Vector3(0, 30, -40))
        gyro =
            Vector3(1.6 * cos(2 * t), 0, 0)
            + inner.inverse.rotate(Vector3(0, 1.5 * cos(3 * t + 1), 0))
    }

    /// The lines of a file: `header`, then `row` for each sample of three seconds.
    static func text(
        _ header: String, rate: Double = 25, from start: Double = 0, _ row: (Wobble) -> String
    ) -> String {
        let rows = (0..<Int(3 * rate)).map { row(Wobble(index: $0, at: start + Double($0) / rate)) }
        return (header.isEmpty ? rows : [header] + rows).joined(separator: "\n") + "\n"
    }

    var s: String { t.fixed(4) }
    var ms: Int { Int((t * 1e3).rounded()) }
    var us: Int { Int((t * 1e6).rounded()) }
    /// Two digits of seconds, and milliseconds.
    var clock: String { "0" + t.fixed(3) }

    /// In m/s², g, rad/s, deg/s and µT.
    var a: String { cells(accel) }
    var g: String { cells(accel * (1 / standardGravity)) }
    var w: String { cells(gyro) }
    var dps: String { cells(gyro * degrees(1)) }
    var m: String { cells(mag) }

    func cells(_ v: Vector3, decimals: Int = 5) -> String {
        [v.x, v.y, v.z].map { $0.fixed(decimals) }.joined(separator: ",")
    }
}

extension String {
    func swapping(_ old: String, _ new: String) -> String {
        replacingOccurrences(of: old, with: new)
    }
}

/// Checks every sample against the motion that the file was written from.
func assertWobbles(
    _ reading: @autoclosure () throws -> Reading, gyro: Bool = true, mag: Bool = false,
    count: Int = 75,
    _ name: String = "", file: StaticString = #filePath, line: UInt = #line
) {
    let samples: [Sample]
    do { samples = try reading().samples } catch {
        return XCTFail("\(name): \(error)", file: file, line: line)
    }
    XCTAssertEqual(samples.count, count, name, file: file, line: line)
    func isNear(_ value: Vector3?, _ wanted: Vector3?, within tolerance: Double) -> Bool {
        value.flatMap { value in wanted.map { (value - $0).length < tolerance } }
            ?? (value == wanted)
    }
    for sample in samples {
        let truth = Wobble(at: seconds(sample.time - samples[0].time))
        guard isNear(sample.accel, truth.accel, within: 0.05),
            isNear(sample.gyro, gyro ? truth.gyro : nil, within: 0.1),
            isNear(sample.mag, mag ? truth.mag : nil, within: 2)
        else { return XCTFail("\(name): \(sample) is not \(truth)", file: file, line: line) }
    }
}
