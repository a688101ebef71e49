import Otolith

/// The argument called `name`, which must not be NULL.
@inline(__always)
func required<Pointer>(_ pointer: Pointer?, _ name: StaticString) throws(OtolithError) -> Pointer {
    guard let pointer else {
        throw OtolithError(.invalid, "The argument \(name) is NULL. Pass a valid pointer.")
    }
    return pointer
}

func requiredText(_ text: UnsafePointer<CChar>?, _ name: StaticString) throws(OtolithError)
    -> String
{
    String(cString: try required(text, name))
}

/// Writes `value` into a caller's struct whose first field holds its size. A caller built against
/// a later header keeps the fields that this library does not know.
func fill<Struct: BitwiseCopyable>(_ target: UnsafeMutablePointer<Struct>?, with value: Struct)
    throws(OtolithError)
{
    let target = UnsafeMutableRawPointer(try required(target, "to fill"))
    let (size, known) = (target.load(as: Int.self), MemoryLayout<Struct>.size)
    guard (known...4096).contains(size) else {
        throw OtolithError(
            .invalid, "The struct's size field is \(size). Set it to the struct's sizeof first.")
    }
    target.storeBytes(of: value, as: Struct.self)
    target.storeBytes(of: size, as: Int.self)
}

/// Like snprintf, but never cuts a character in two. Returns the whole length in bytes.
func copy(_ text: String, to buffer: UnsafeMutablePointer<CChar>, size: Int) -> Int {
    var text = text
    return text.withUTF8 { bytes in
        guard size > 0 else { return bytes.count }
        var count = min(bytes.count, size - 1)
        while count > 0 && count < bytes.count && UTF8.isContinuation(bytes[count]) { count -= 1 }
        for index in 0..<count { buffer[index] = CChar(truncatingIfNeeded: bytes[index]) }
        buffer[count] = 0
        return bytes.count
    }
}

extension Vector3 {
    /// From three doubles; nil from NULL.
    @inline(__always)
    init?(reading values: UnsafePointer<Double>?) {
        guard let values else { return nil }
        self.init(values[0], values[1], values[2])
    }
}
