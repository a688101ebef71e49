/// Puts scans on the monotonic clock.
///
/// A device's timestamps say best how far apart its scans were, but they may be on the wall clock,
/// on another machine's, or nonsense. So only their differences are used, and only while those keep
/// step with the times of arrival. No scan is ever dated later than it arrived.
struct ScanClock {
    /// How long the timestamps are watched before each verdict, in nanoseconds.
    private static let window: Int64 = 250_000_000
    /// The lag behind arrival that good timestamps get below in every window.
    private static let tolerance: Int64 = 10_000_000
    /// A longer lag or step is a jump of the clock, not a late reader.
    private static let longestLag: Int64 = 1_000_000_000
    /// The followed time gains one part in this many, so a slower clock cannot fall behind.
    private static let drift: Int64 = 1000

    private var lastStamp: Int64?
    /// The latest scan's time according to the timestamps.
    private var followed: Int64 = 0
    private var isTrusted = false
    private var windowEnd: Int64 = 0
    private var leastLag = Int64.max

    mutating func time(stamp: Int64?, arrival: Int64) -> Int64 {
        defer { lastStamp = stamp }
        guard let stamp, let lastStamp, (1...Self.longestLag).contains(stamp &- lastStamp),
            arrival - followed < Self.longestLag
        else {
            startWindow(at: arrival, trusting: false)
            return arrival
        }
        let step = stamp &- lastStamp
        followed = min(followed + step + step / Self.drift, arrival)
        let lag = arrival - followed
        leastLag = min(leastLag, lag)
        if arrival >= windowEnd {
            startWindow(at: arrival, trusting: (isTrusted ? leastLag : lag) < Self.tolerance)
        }
        return isTrusted ? followed : arrival
    }

    private mutating func startWindow(at arrival: Int64, trusting: Bool) {
        isTrusted = trusting
        if !trusting { followed = arrival }
        windowEnd = arrival + Self.window
        leastLag = .max
    }
}
