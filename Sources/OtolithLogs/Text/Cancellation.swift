import Glibc
import OtolithCore
import OtolithShims
import OtolithSystem

/// Lets any thread end a wait for a pipe, and a long read of a file.
final class Cancellation: Sendable {
    enum Outcome { case ready, timedOut, cancelled }

    private let descriptor = otolith_shim_eventfd()

    init() throws(OtolithError) {
        guard descriptor >= 0 else { throw OtolithError(errno: errno, "Cannot start reading") }
    }

    deinit { if descriptor >= 0 { close(descriptor) } }

    var isRaised: Bool { wait(for: -1, until: 0) == .cancelled }

    func raise() {
        var one: UInt64 = 1
        _ = write(descriptor, &one, 8)
    }

    /// Waits until `file` can be read, or until the monotonic `deadline`.
    func wait(for file: Int32, until deadline: Int64?) -> Outcome {
        withUnsafeTemporaryAllocation(of: pollfd.self, capacity: 2) { watched in
            watched[0] = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
            watched[1] = pollfd(fd: file, events: Int16(POLLIN), revents: 0)
            while true {
                let left = deadline.map { Int32(clamping: max($0 - monotonicNow(), 0) / 1_000_000) }
                let count = poll(watched.baseAddress, 2, left ?? -1)
                if count < 0, errno == EINTR { continue }
                return watched[0].revents != 0 ? .cancelled : count == 0 ? .timedOut : .ready
            }
        }
    }
}
