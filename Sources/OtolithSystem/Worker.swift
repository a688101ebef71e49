import Glibc
import OtolithModel
import OtolithShims

/// A thread of the library's own. It blocks signals, so that the host's handlers never run on it
/// and a dead socket cannot raise SIGPIPE. Dispatch and tasks would not survive a fork or dlclose.
package struct Worker: Sendable {
    private final class Job {
        let name: String
        let body: () -> Void

        init(name: String, body: @escaping () -> Void) {
            self.name = name
            self.body = body
        }
    }

    private let thread: pthread_t

    /// `name` shows in debuggers and `top`; the kernel keeps 15 bytes of it.
    package init(name: String, _ body: @escaping @Sendable () -> Void) throws(OtolithError) {
        var blocked = sigset_t()
        var before = sigset_t()
        sigfillset(&blocked)
        for fault in [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP] { sigdelset(&blocked, fault) }
        pthread_sigmask(SIG_SETMASK, &blocked, &before)
        defer { pthread_sigmask(SIG_SETMASK, &before, nil) }

        let job = Unmanaged.passRetained(Job(name: name, body: body))
        var thread = pthread_t()
        let failure = pthread_create(
            &thread, nil,
            { pointer in
                guard let pointer else { return nil }
                let job = Unmanaged<Job>.fromOpaque(pointer).takeRetainedValue()
                otolith_shim_name_thread(job.name)
                job.body()
                return nil
            }, job.toOpaque())
        guard failure == 0 else {
            job.release()
            throw OtolithError(errno: failure, "Cannot start a thread")
        }
        self.thread = thread
    }

    package var isCurrent: Bool { pthread_equal(thread, pthread_self()) != 0 }

    /// Waits for the thread to end, or on the thread itself lets it end alone. Call it once.
    package func join() {
        if isCurrent { detach() } else { pthread_join(thread, nil) }
    }

    /// Lets the thread end alone, in place of `join`.
    package func detach() { pthread_detach(thread) }
}
