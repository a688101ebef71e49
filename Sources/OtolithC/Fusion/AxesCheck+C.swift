import Otolith
import OtolithHeader

@_cdecl("otolith_check_axes") @implementation
public func otolith_check_axes(
    _ config: OpaquePointer?, _ count: Int, _ times: UnsafePointer<Int64>?,
    _ accel: UnsafePointer<Double>?, _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?,
    _ buffer: UnsafeMutablePointer<CChar>?, _ size: Int
) -> Int32 {
    reporting {
        let times = try required(times, "times")
        let samples = try SampleArrays(
            count: checked(rows: count), times: times, accel: accel, gyro: gyro, mag: mag,
            speed: nil)
        var corrector = try Config.read(config, source: nil).configuration.corrector(for: .push)
        var check = AxesCheck()
        check.adopt(corrector.inForce)
        for row in 0..<samples.count where check.wants(times[row]) {
            _ = corrector.correct(samples[row]).withView { check.add($0) }
        }
        check.finish()
        return try hand(lines: check.complaints, to: buffer, size: size)
    }
}
