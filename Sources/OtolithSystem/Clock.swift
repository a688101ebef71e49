import Glibc

/// Nanoseconds on CLOCK_MONOTONIC.
@inlinable package func monotonicNow() -> Int64 { now(on: CLOCK_MONOTONIC) }

@inlinable package func now(on clock: clockid_t) -> Int64 {
    var time = timespec()
    // It writes one timespec, so no push need pay for a stack canary.
    _ = _withUnprotectedUnsafeMutablePointer(to: &time) { clock_gettime(clock, $0) }
    return Int64(time.tv_sec) &* 1_000_000_000 &+ Int64(time.tv_nsec)
}

extension timespec {
    package init(nanoseconds: Int64) {
        let (whole, part) = max(nanoseconds, 0).quotientAndRemainder(dividingBy: 1_000_000_000)
        self.init(tv_sec: time_t(clamping: whole), tv_nsec: Int(part))
    }
}
