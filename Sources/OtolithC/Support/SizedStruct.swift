import Otolith
import OtolithHeader

/// A struct in the caller's memory whose first field is its size. The caller may have been built
/// against an earlier header or a later one, so only the fields that both know are touched.
protocol SizedStruct {
    init()
    static var leastSize: Int { get }
}

extension otolith_device_motion: SizedStruct {
    static var leastSize: Int { FIRST_SIZE_OF_DEVICE_MOTION }
}

extension otolith_device_motions: SizedStruct {
    static var leastSize: Int { FIRST_SIZE_OF_DEVICE_MOTIONS }
}

extension otolith_state: SizedStruct {
    static var leastSize: Int { FIRST_SIZE_OF_STATE }
}

extension otolith_calibration: SizedStruct {
    static var leastSize: Int { FIRST_SIZE_OF_CALIBRATION }
}

extension SizedStruct {
    /// A copy of the argument called `name`, with zero in the fields that the caller lacks.
    init(copying source: UnsafePointer<Self>?, _ name: StaticString) throws(OtolithError) {
        let source = try required(source, name)
        let size = try Self.sharedSize(of: source, name)
        self.init()
        withUnsafeMutablePointer(to: &self) {
            UnsafeMutableRawPointer($0).copyMemory(from: source, byteCount: size)
        }
    }

    /// Fills in the argument called `name`, all but its size.
    func fill(_ target: UnsafeMutablePointer<Self>?, _ name: StaticString) throws(OtolithError) {
        let target = try required(target, name)
        let (start, end) = (MemoryLayout<Int>.size, try Self.sharedSize(of: target, name))
        withUnsafePointer(to: self) {
            (UnsafeMutableRawPointer(target) + start)
                .copyMemory(from: UnsafeRawPointer($0) + start, byteCount: end - start)
        }
    }

    private static func sharedSize(of pointer: UnsafeRawPointer, _ name: StaticString)
        throws(OtolithError) -> Int
    {
        // More than this is a field that was never set.
        let mostSize = 4096
        let size = pointer.load(as: Int.self)
        guard (leastSize...mostSize).contains(size) else {
            throw OtolithError(
                .invalid, "The size field of \(name) is \(size). Set it to the struct's sizeof.")
        }
        return min(size, MemoryLayout<Self>.size)
    }
}
