import Glibc
import OtolithModel
import OtolithShims

/// A descriptor that polls as readable between `signal` and `clear`.
package final class Wakeup: Sendable {
    package let descriptor: Int32

    package init() throws(OtolithError) {
        let descriptor = otolith_shim_eventfd()
        guard descriptor >= 0 else { throw OtolithError(errno: errno, "Cannot make a descriptor") }
        self.descriptor = descriptor
    }

    deinit { close(descriptor) }

    package func signal() {
        var count: UInt64 = 1
        _ = uncancellable { write(descriptor, &count, MemoryLayout<UInt64>.size) }
    }

    package func clear() {
        var count: UInt64 = 0
        _ = read(descriptor, &count, MemoryLayout<UInt64>.size)
    }
}
