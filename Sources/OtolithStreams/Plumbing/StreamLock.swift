import Glibc
import Synchronization

/// A mutex that costs two inlined atomic operations unless a thread has to wait for it.
///
/// A pthread mutex takes 70 instructions even with no contention, and Thread Sanitizer reports
/// false races on the standard library's. State on the paths that every value takes is marked
/// `@exclusivity(unchecked)` for a like reason: the lock already does that check's job.
@usableFromInline package struct StreamLock: ~Copyable, @unchecked Sendable {
    @usableFromInline enum State {
        @inlinable static var free: UInt8 { 0 }
        @inlinable static var held: UInt8 { 1 }
        @inlinable static var awaited: UInt8 { 2 }
    }

    /// Where threads sleep. Few locks ever need one, so it is made by the first that has to wait.
    @usableFromInline final class Room: @unchecked Sendable {
        let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
        let freed = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)

        init() {
            pthread_mutex_init(mutex, nil)
            pthread_cond_init(freed, nil)
        }

        deinit {
            pthread_cond_destroy(freed)
            pthread_mutex_destroy(mutex)
            freed.deallocate()
            mutex.deallocate()
        }
    }

    @usableFromInline let state = Atomic(State.free)
    @usableFromInline let room = Atomic<Unmanaged<Room>?>(nil)

    @inlinable package init() {}

    @inlinable deinit { room.load(ordering: .sequentiallyConsistent)?.release() }

    @inlinable @inline(__always) func tryLock() -> Bool {
        state.compareExchange(
            expected: State.free, desired: State.held, ordering: .sequentiallyConsistent
        ).exchanged
    }

    @inlinable @inline(__always) func lock() {
        if !tryLock() { wait() }
    }

    @inlinable @inline(__always) func unlock() {
        if state.exchange(State.free, ordering: .sequentiallyConsistent) == State.awaited { wake() }
    }

    @usableFromInline func wait() {
        let room = openRoom()
        pthread_mutex_lock(room.mutex)
        while state.exchange(State.awaited, ordering: .sequentiallyConsistent) != State.free {
            pthread_cond_wait(room.freed, room.mutex)
        }
        pthread_mutex_unlock(room.mutex)
    }

    @usableFromInline func wake() {
        let room = openRoom()
        pthread_mutex_lock(room.mutex)
        pthread_cond_signal(room.freed)
        pthread_mutex_unlock(room.mutex)
    }

    private func openRoom() -> Room {
        if let open = room.load(ordering: .sequentiallyConsistent) {
            return open.takeUnretainedValue()
        }
        let made = Unmanaged.passRetained(Room())
        let (isOurs, other) = room.compareExchange(
            expected: nil, desired: made, ordering: .sequentiallyConsistent)
        if !isOurs { made.release() }
        return (other ?? made).takeUnretainedValue()
    }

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

    /// Runs `body`, which returns what it displaced. That is released outside the lock, because
    /// its `deinit` may come back for the same lock.
    @inlinable @inline(__always) package func replace<Value>(_ body: () -> Value) {
        withExtendedLifetime(withLock(body)) {}
    }
}

/// A lock that the thread which holds it may take again.
@usableFromInline struct Turn: ~Copyable {
    @usableFromInline let lock = StreamLock()
    @usableFromInline let holder = Atomic<UInt>(0)

    @usableFromInline init() {}

    @inlinable @inline(__always) func take<Value>(_ body: () -> Value) -> Value {
        let thread = currentThread()
        let isNested = holder.load(ordering: .relaxed) == thread
        if !isNested {
            lock.lock()
            holder.store(thread, ordering: .relaxed)
        }
        defer { if !isNested { leave() } }
        return body()
    }

    /// Runs `body` only if nobody holds the turn, not even this thread.
    func takeIfFree(_ body: () -> Void) -> Bool {
        guard lock.tryLock() else { return false }
        holder.store(currentThread(), ordering: .relaxed)
        body()
        leave()
        return true
    }

    @inlinable @inline(__always) func leave() {
        holder.store(0, ordering: .relaxed)
        lock.unlock()
    }
}

@usableFromInline func currentThread() -> UInt { UInt(pthread_self()) }
