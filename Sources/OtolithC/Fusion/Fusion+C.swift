import OtolithHeader
import OtolithModel

/// An `otolith_fusion` holds a `Fusion`, and in its last word a mark that it has been started.
/// The table of handles would cost more than the filter itself.
private enum Storage {
    typealias Filter = UnsafeMutablePointer<Fusion>

    /// The last digit counts the layouts of `Fusion`, so that stored bytes of another are refused.
    static let mark: UInt64 = 0x4F74_6F46_7573_6534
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
                .state,
                "The filter has not been started by this version of the library. Call "
                    + "otolith_fusion_init first.")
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

@_cdecl("otolith_fusion_set_forward") @implementation
public func otolith_fusion_set_forward(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ forward: UnsafePointer<Double>?
) -> Int32 {
    reporting {
        let filter = try Storage.fusion(in: fusion)
        let forward = try required(Vector3(in: forward), "forward")
        guard forward.hasDirection else {
            throw OtolithError(
                .invalid,
                "forward is (\(forward.x), \(forward.y), \(forward.z)), which is no direction. "
                    + "Give one such as (0, 1, 0).")
        }
        filter.pointee.forward = forward
    }
}

@_cdecl("otolith_fusion_resume") @implementation
public func otolith_fusion_resume(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ motion: UnsafePointer<otolith_device_motion>?
) -> Int32 {
    reporting {
        let filter = try Storage.fusion(in: fusion)
        let motion = try DeviceMotion(otolith_device_motion(copying: motion, "motion"))
        guard filter.pointee.resume(from: motion) else {
            throw OtolithError(
                .invalid,
                "No filter gives this motion. Hand in one from otolith_fusion_get_device_motion, "
                    + "unchanged.")
        }
    }
}

@_cdecl("otolith_fusion_update_speed") @implementation
public func otolith_fusion_update_speed(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ speed: Double
) -> Int32 {
    guard let filter = Storage.started(fusion) else { return Storage.complain(about: fusion) }
    filter.pointee.update(speed: speed)
    return 0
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
    otolith_fusion_update_many_with_speed(fusion, count, times, accel, gyro, mag, nil, motions)
}

@_cdecl("otolith_fusion_update_many_with_speed") @implementation
public func otolith_fusion_update_many_with_speed(
    _ fusion: UnsafeMutablePointer<otolith_fusion>?, _ count: Int, _ times: UnsafePointer<Int64>?,
    _ accel: UnsafePointer<Double>?, _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?,
    _ speed: UnsafePointer<Double>?, _ motions: UnsafePointer<otolith_device_motions>?
) -> Int32 {
    reporting {
        let samples = try SampleArrays(
            count: checked(rows: count), times: required(times, "times"), accel: accel, gyro: gyro,
            mag: mag, speed: speed)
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
    otolith_fusion_smooth_with_speed(fusion, count, times, accel, gyro, mag, nil, motions)
}

@_cdecl("otolith_fusion_smooth_with_speed") @implementation
public func otolith_fusion_smooth_with_speed(
    _ fusion: UnsafePointer<otolith_fusion>?, _ count: Int, _ times: UnsafePointer<Int64>?,
    _ accel: UnsafePointer<Double>?, _ gyro: UnsafePointer<Double>?, _ mag: UnsafePointer<Double>?,
    _ speed: UnsafePointer<Double>?, _ motions: UnsafePointer<otolith_device_motions>?
) -> Int32 {
    guard hasMemory(Handles.headroom) else { return reportNoMemory() }
    return reporting {
        let samples = try SampleArrays(
            count: checked(rows: count), times: required(times, "times"), accel: accel, gyro: gyro,
            mag: mag, speed: speed)
        let (filter, motions) = try (Storage.fusion(in: fusion), MotionArrays(motions))
        try filter.pointee.smooth(samples, into: motions)
    }
}
