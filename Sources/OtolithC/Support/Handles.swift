import Otolith
import OtolithHeader
import OtolithShims

/// The objects that C holds. A handle is a number that is never used twice, so a stale or wrong
/// one gives an error, and a destroy on one thread cannot pull an object from under another.
enum Handles {
    nonisolated(unsafe) private static var objects: [UInt: AnyObject] = [:]
    /// Far from the small numbers that a confused caller might pass.
    nonisolated(unsafe) private static var last: UInt = 0x0707_0000

    /// Makes an object, and writes its handle to `result`; on failure writes NULL.
    static func create(
        _ result: UnsafeMutablePointer<OpaquePointer?>?, _ make: () throws -> AnyObject
    )
        throws
    {
        let result = try required(result, "for the result")
        result.pointee = nil
        let object = try make()
        result.pointee = locked {
            last &+= 1
            objects[last] = object
            return OpaquePointer(bitPattern: last)
        }
    }

    /// The object behind the argument called `name`.
    static func object<Object: AnyObject>(_ handle: OpaquePointer?, _ name: StaticString)
        throws(OtolithError) -> Object
    {
        let key = UInt(bitPattern: try required(handle, name))
        guard let object = locked({ objects[key] }), type(of: object) == Object.self else {
            throw OtolithError(
                .invalid, "The argument \(name) is not a live \(name). Was it already destroyed?")
        }
        return unsafeDowncast(object, to: Object.self)
    }

    /// Ends the handle. Nil if it is not a live handle of this type.
    static func remove<Object: AnyObject>(_ handle: OpaquePointer?, as: Object.Type) -> Object? {
        let key = UInt(bitPattern: handle)
        let object: AnyObject? = locked {
            guard let object = objects[key], type(of: object) == Object.self else { return nil }
            return objects.removeValue(forKey: key)
        }
        return object.map { unsafeDowncast($0, to: Object.self) }
    }

    private static func locked<Value>(_ body: () -> Value) -> Value {
        otolith_shim_global_lock()
        defer { otolith_shim_global_unlock() }
        return body()
    }
}

/// The host's `user_data`. Its release hook runs when the last reference to this goes.
final class UserData: @unchecked Sendable {
    let pointer: UnsafeMutableRawPointer?
    private let release: otolith_release?

    init(_ pointer: UnsafeMutableRawPointer?, release: otolith_release?) {
        self.pointer = pointer
        self.release = release
    }

    deinit { release?(pointer) }
}
