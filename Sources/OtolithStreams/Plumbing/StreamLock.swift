import Glibc

/// A pthread mutex, which Thread Sanitizer understands.
///
/// State guarded by one is marked `@exclusivity(unchecked)` on the paths that every value takes:
/// Swift's run-time access check would cost as much again as the lock.
@usableFromInline package struct StreamLock: ~Copyable, @unchecked Sendable {
    private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)

    @usableFromInline package init(recursive: Bool = false) {
        var attributes = pthread_mutexattr_t()
        pthread_mutexattr_init(&attributes)
        if recursive { pthread_mutexattr_settype(&attributes, Int32(PTHREAD_MUTEX_RECURSIVE)) }
        pthread_mutex_init(mutex, &attributes)
        pthread_mutexattr_destroy(&attributes)
    }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    @usableFromInline func lock() { pthread_mutex_lock(mutex) }

    @usableFromInline func tryLock() -> Bool { pthread_mutex_trylock(mutex) == 0 }

    @usableFromInline func unlock() { pthread_mutex_unlock(mutex) }

    @inlinable @inline(__always) package func withLock<Value>(_ body: () -> Value) -> Value {
        lock()
        defer { unlock() }
        return body()
    }

    /// Lets go of the held lock while `body` runs.
    @inlinable @inline(__always) func withoutLock<Value>(_ body: () -> Value) -> Value {
        unlock()
        defer { lock() }
        return body()
    }

    /// Runs `body`, which returns what it displaced. That is released outside the lock: its `deinit`
    /// may come back for the same lock.
    @inlinable @inline(__always) func replace<Value>(_ body: () -> Value) {
        withExtendedLifetime(withLock(body)) {}
    }
}

@usableFromInline func currentThread() -> UInt { UInt(pthread_self()) }
