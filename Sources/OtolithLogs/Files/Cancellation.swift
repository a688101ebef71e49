import Glibc
import OtolithModel
import OtolithSystem

/// Lets any thread end a wait for a pipe, and a long read of a file.
final class Cancellation {
    enum Outcome { case ready, timedOut, cancelled }

    /// Called on the reading thread before each read of a pipe.
    var beforeWaiting: (() -> Void)?
    private let wakeup: Wakeup

    init() throws(OtolithError) { wakeup = try Wakeup() }

    var isRaised: Bool { wait(for: -1, until: 0) == .cancelled }

    func raise() { wakeup.signal() }

    /// Waits until `file` can be read, or until the monotonic `deadline`.
    func wait(for file: Int32, until deadline: Int64?) -> Outcome {
        withUnsafeTemporaryAllocation(of: pollfd.self, capacity: 2) { watched in
            watched[0] = pollfd(fd: wakeup.descriptor, events: Int16(POLLIN), revents: 0)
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
