/// Lets a thread sleep until a time, unless it is told to stop first.
package final class StopSignal: @unchecked Sendable {
    private let lock = Lock()
    private var raised = false

    package init() {}

    package var isRaised: Bool { lock.withLock { raised } }

    package func raise() {
        lock.withLock {
            raised = true
            lock.notifyAll()
        }
    }

    /// Sleeps until the monotonic `deadline`. False if the signal was raised.
    package func sleep(until deadline: Int64) -> Bool {
        lock.withLock {
            while !raised && lock.wait(until: deadline) {}
            return !raised
        }
    }
}
