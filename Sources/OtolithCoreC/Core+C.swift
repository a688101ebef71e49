import OtolithCore
import OtolithCoreHeader

/// An `otolith_core` holds an `Engine`, and in its last word a mark that it has been started.
private enum CoreMemory {
    static var mark: UInt32 { 0x4F74_6F43 }
    static var markOffset: Int { MemoryLayout<otolith_core>.size - 4 }

    @inline(__always) static func isAligned(_ core: UnsafeRawPointer) -> Bool {
        Int(bitPattern: core) & (MemoryLayout<otolith_core>.alignment - 1) == 0
    }

    /// Zero if the core can be used.
    @inline(never) static func error(in core: UnsafeRawPointer?) -> Int {
        guard let core, isAligned(core) else { return OTOLITH_CORE_ERROR_POINTER }
        let isStarted = (core + markOffset).assumingMemoryBound(to: UInt32.self).pointee == mark
        return isStarted ? 0 : OTOLITH_CORE_ERROR_NOT_STARTED
    }

    /// The result of `body`, or an error.
    @inline(__always) static func using(_ core: UnsafeRawPointer?, _ body: (inout Engine) -> Int)
        -> Int32
    {
        let error = error(in: core)
        guard error == 0, let core else { return Int32(truncatingIfNeeded: error) }
        let engine = UnsafeMutableRawPointer(mutating: core).assumingMemoryBound(to: Engine.self)
        return Int32(truncatingIfNeeded: body(&engine.pointee))
    }
}

@c @implementation
public func otolith_core_init(
    _ core: UnsafeMutablePointer<otolith_core>?, _ settings: UnsafePointer<otolith_core_settings>?
) -> Int32 {
    guard let core = UnsafeMutableRawPointer(core), CoreMemory.isAligned(core),
        MemoryLayout<Engine>.size <= CoreMemory.markOffset
    else { return Int32(OTOLITH_CORE_ERROR_POINTER) }
    var given = settings?.pointee ?? .defaults
    var detectors = DetectorSettings()
    guard read(&given, into: &detectors) == nil else { return Int32(OTOLITH_CORE_ERROR_SETTING) }
    let engine = core.initializeMemory(
        as: Engine.self,
        to: Engine(
            detectors, stallTimeout: nanoseconds(upToADay: given.stall_timeout),
            accelRange: given.accel_range, gyroRange: given.gyro_range))
    engine.pointee.fusion.forward = Vector3(given.forward)
    configure(&engine.pointee.fusion, by: &given)
    engine.pointee.wanted = given.detect
    (core + CoreMemory.markOffset).initializeMemory(as: UInt32.self, to: CoreMemory.mark)
    return 0
}

@c @implementation
public func otolith_core_update(
    _ core: UnsafeMutablePointer<otolith_core>?, _ time: Int64, _ accel: UnsafePointer<Float>?,
    _ gyro: UnsafePointer<Float>?, _ mag: UnsafePointer<Float>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard engine.isInOrder(time) else { return OTOLITH_CORE_ERROR_TIME }
        let sample = SampleView(
            time: time, accel: accel, gyro: gyro, mag: Fusion.hasCompass ? mag : nil)
        guard engine.fusion.hasCorrections else {
            return Int(truncatingIfNeeded: engine.update(sample).bits)
        }
        return Int(
            truncatingIfNeeded: engine.fusion.corrected(sample).withView { engine.update($0).bits })
    }
}

@c @implementation @_optimize(speed)
public func otolith_core_fuse(
    _ core: UnsafeMutablePointer<otolith_core>?, _ time: Int64, _ accel: UnsafePointer<Float>?,
    _ gyro: UnsafePointer<Float>?, _ mag: UnsafePointer<Float>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        engine.fusion.update(
            time: time, accel: accel, gyro: gyro, mag: Fusion.hasCompass ? mag : nil)
        return 0
    }
}

@c @implementation
public func otolith_core_advance(_ core: UnsafeMutablePointer<otolith_core>?, _ time: Int64)
    -> Int32
{
    CoreMemory.using(core) { Int(truncatingIfNeeded: $0.update(.time(time)).bits) }
}

@c @implementation
public func otolith_core_update_speed(_ core: UnsafeMutablePointer<otolith_core>?, _ speed: Float)
    -> Int32
{
    CoreMemory.using(core) { engine in
        engine.fusion.update(speed: speed)
        return 0
    }
}

@c @implementation
public func otolith_core_update_base(
    _ core: UnsafeMutablePointer<otolith_core>?, _ time: Int64, _ accel: UnsafePointer<Float>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard let accel = Vector3(in: accel) else { return OTOLITH_CORE_ERROR_POINTER }
        _ = engine.update(.base(time: time, accel: accel))
        return 0
    }
}

@c @implementation
public func otolith_core_mark_level(_ core: UnsafeMutablePointer<otolith_core>?) -> Int32 {
    CoreMemory.using(core) { engine in
        guard case .running = engine.status else { return OTOLITH_CORE_ERROR_NO_POSE }
        _ = engine.update(.markLevel)
        return 0
    }
}

@c @implementation
public func otolith_core_zero_heading(_ core: UnsafeMutablePointer<otolith_core>?) -> Int32 {
    CoreMemory.using(core) { Int(truncatingIfNeeded: $0.update(.zeroHeading).bits) }
}

@c @implementation
public func otolith_core_save(
    _ core: UnsafePointer<otolith_core>?, _ saved: UnsafeMutablePointer<UInt8>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard let saved else { return OTOLITH_CORE_ERROR_POINTER }
        engine.learnt().store(to: saved)
        return 0
    }
}

@c @implementation
public func otolith_core_restore(
    _ core: UnsafeMutablePointer<otolith_core>?, _ saved: UnsafePointer<UInt8>?, _ size: Int
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard let saved else { return OTOLITH_CORE_ERROR_POINTER }
        guard let learnt = Learnt(bytes: saved, count: size) else {
            return OTOLITH_CORE_ERROR_SAVED
        }
        engine.restore(learnt)
        return 0
    }
}

@c @implementation
public func otolith_core_get_state(
    _ core: UnsafePointer<otolith_core>?, _ state: UnsafeMutablePointer<otolith_core_state>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard let state else { return OTOLITH_CORE_ERROR_POINTER }
        write(engine.status, engine.reports, to: state)
        return 0
    }
}

@c @implementation
public func otolith_core_get_device_motion(
    _ core: UnsafePointer<otolith_core>?,
    _ motion: UnsafeMutablePointer<otolith_core_device_motion>?
) -> Int32 {
    CoreMemory.using(core) { engine in
        guard let motion else { return OTOLITH_CORE_ERROR_POINTER }
        motion.pointee = otolith_core_device_motion(engine.fusion.deviceMotionInPlace())
        return 0
    }
}
