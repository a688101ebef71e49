import OtolithCore
import OtolithHeader

/// An `otolith_fusion` holds a `Fusion`, and in its last word a mark that it has been started.
/// The table of handles would cost more than the filter itself.
private enum Storage {
    typealias Filter = UnsafeMutablePointer<Fusion>

    static let mark: UInt64 = 0x4F74_6F46_7573_6531
    static let markOffset = MemoryLayout<otolith_fusion>.size - 8

    @inline(__always) static func isAligned(_ storage: UnsafeRawPointer) -> Bool {
        Int(bitPattern: storage) & (MemoryLayout<otolith_fusion>.alignment - 1) == 0
    }

    @inline(__always) static func started(_ storage: UnsafeRawPointer?) -> Filter? {
        guard let storage, isAligned(storage),
            storage.load(fromByteOffset: markOffset, as: UInt64.self) == mark
        else { return nil }
        return UnsafeMutableRawPointer(mutating: storage).assumingMemoryBound(to: Fusion.self)
    }

    static func fusion(in storage: UnsafeRawPointer?) throws(OtolithError) -> Filter {
        guard let fusion = started(try required(storage, "fusion")) else {
            throw OtolithError(
                .state, "The filter has not been started. Call otolith_fusion_init first.")
        }
        return fusion
    }

    @inline(never) static func complain(about storage: UnsafeRawPointer?) -> Int32 {
        reporting { _ = try fusion(in: storage) }
    }
}

extension MotionArrays {
    fileprivate init(_ motions: UnsafePointer<otolith_device_motions>?) throws(OtolithError) {
        let m = try otolith_device_motions(copying: motions, "motions")
        self.init()
        (gravity, userAcceleration, attitude) = (m.gravity, m.user_acceleration, m.attitude)
        (rotationRate, gyroBias, heading) = (m.rotation_rate, m.gyro_bias, m.heading)
        (tiltError, flags) = (m.tilt_error, m.flags)
    }
}

@_cdecl("otolith_fusion_init") @implementation
public func otolith_fusion_init(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ accelRange: Double, _ gyroRange: Double
) -> Int32 {
    reporting {
        let storage = UnsafeMutableRawPointer(try required(fusion, "fusion"))
        guard Storage.isAligned(storage) else {
            throw OtolithError(
                .invalid, "The filter is misaligned. Put it at a multiple of 16 bytes.")
        }
        guard !(accelRange <= 0 || gyroRange <= 0) else {
            throw OtolithError(
                .invalid,
                "The ranges \(accelRange) and \(gyroRange) are not both positive. "
                    + "Give NaN or infinity for one that is not known.")
        }
        storage.initializeMemory(as: UInt8.self, repeating: 0, count: Storage.markOffset)
        storage.initializeMemory(
            as: Fusion.self, to: Fusion(accelRange: accelRange, gyroRange: gyroRange))
        storage.storeBytes(of: Storage.mark, toByteOffset: Storage.markOffset, as: UInt64.self)
    }
}

@_cdecl("otolith_fusion_update") @implementation
public func otolith_fusion_update(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ time: Int64, _ accel: UnsafePointer<Double>?,
    _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?
) -> Int32 {
    guard let filter = Storage.started(fusion) else { return Storage.complain(about: fusion) }
    filter.pointee.update(time: time, accel: accel, gyro: gyro, mag: mag)
    return 0
}

@_cdecl("otolith_fusion_get_device_motion") @implementation
public func otolith_fusion_get_device_motion(
    _ fusion: UnsafePointer<otolith_fusion>?, _ motion: UnsafeMutablePointer<otolith_device_motion>?
) -> Int32 {
    reporting {
        try otolith_device_motion(Storage.fusion(in: fusion).pointee.deviceMotionInPlace()).fill(
            motion, "motion")
    }
}

@_cdecl("otolith_fusion_update_many") @implementation
public func otolith_fusion_update_many(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ count: Int, _ times: UnsafePointer<Int64>?,
    _ accel: UnsafePointer<Double>?, _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?,
    _ motions: UnsafePointer<otolith_device_motions>?
) -> Int32 {
    reporting {
        let samples = try SampleArrays(
            count: checked(rows: count), times: required(times, "times"), accel: accel, gyro: gyro,
            mag: mag)
        let (filter, motions) = try (Storage.fusion(in: fusion), MotionArrays(motions))
        filter.pointee.update(samples, into: motions)
    }
}

@_cdecl("otolith_fusion_smooth") @implementation
public func otolith_fusion_smooth(
    _ fusion: UnsafePointer<otolith_fusion>?, _ count: Int, _ times: UnsafePointer<Int64>?,
    _ accel: UnsafePointer<Double>?, _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?,
    _ motions: UnsafePointer<otolith_device_motions>?
) -> Int32 {
    reporting {
        let samples = try SampleArrays(
            count: checked(rows: count), times: required(times, "times"), accel: accel, gyro: gyro,
            mag: mag)
        try Storage.fusion(in: fusion).pointee.smooth(samples, into: MotionArrays(motions))
    }
}
