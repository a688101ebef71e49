/// One sensor's clock and range. Each sensor has its own, so they need not share timestamps.
struct Channel {
    /// Nanoseconds of silence after which a sensor is out.
    static let patience: Int64 = 500_000_000
    /// An interval of more than this many periods has lost a sample.
    private static let slack = 1.5
    /// The share of the range from which a reading counts as clipped.
    private static let margin = 0.98

    /// The time of the latest usable reading.
    private(set) var time: Int64 = 0
    /// The usual seconds between readings; 0 until two have come in a row.
    private(set) var period = 0.0
    /// A reading needs no closer look if its interval and its squared length are below these.
    private var usualInterval: UInt64 = 0
    private var usualSquare: Double
    private var hasSpoken = false

    /// The squared lengths of usable readings.
    private let squares: Range<Double>
    let range: Double?
    private let smallestRange: Double
    private var peak = 0.0
    private var visitsToPeak = 0.0

    /// Sensors' ranges are about `smallestRange` times a power of two. A reading whose length is
    /// outside `limits` is damaged.
    init(range: Double?, smallestRange: Double, limits: Range<Double>) {
        self.range = range.flatMap { $0 > 0 && $0 < limits.upperBound ? $0 : nil }
        self.smallestRange = smallestRange
        squares = limits.lowerBound.squared..<limits.upperBound.squared
        usualSquare = ((self.range ?? smallestRange) * Self.margin).squared
    }

    @inline(__always) func isHeard(at now: Int64) -> Bool {
        hasSpoken && UInt64(bitPattern: now &- time &+ Self.patience) <= UInt64(2 * Self.patience)
    }

    /// The seconds since the last reading, if there is nothing unusual about this one.
    @inline(__always) mutating func usualStep(to now: Int64, reading: Vector3) -> Double? {
        let (interval, square) = (now &- time, reading.squared)
        guard _fastPath(UInt64(bitPattern: interval) < usualInterval),
            _fastPath(square < usualSquare), _fastPath(square >= squares.lowerBound)
        else { return nil }
        time = now
        return Double(interval) * 1e-9
    }

    /// The seconds since the last reading; nil after a gap or a jump of the clock. A reading that
    /// is only a little out of order takes no time.
    mutating func step(to now: Int64) -> Double? {
        guard isHeard(at: now) else {
            (time, hasSpoken) = (now, true)
            learn(period: 0)
            return nil
        }
        let interval = max(now &- time, 0)
        time &+= interval
        if period == 0 { learn(period: seconds(interval)) }
        return seconds(interval)
    }

    @inline(__always) mutating func learn(period: Double) {
        self.period = period
        let interval = period * (Self.slack * 1e9)
        usualInterval = interval >= 0 && interval < 5e8 ? UInt64(interval) : UInt64(Self.patience)
    }

    func isUsable(_ reading: Vector3) -> Bool { squares.contains(reading.squared) }

    /// With no range given, a sensor clips if it keeps reading exactly its highest value so far,
    /// and that value is a customary range.
    mutating func isClipped(_ reading: Vector3) -> Bool {
        let size = max(abs(reading.x), abs(reading.y), abs(reading.z))
        if let range { return size >= range * Self.margin }
        let ratio = size / (smallestRange * Self.margin)
        // Some chips go 15% beyond their nominal range.
        guard ratio >= 1, ratio.significand < 1.2, size > peak * 0.999 else { return false }
        if size > peak * 1.001 { (peak, visitsToPeak) = (size, 0) }
        if size == peak { visitsToPeak += 1 }
        usualSquare = (peak * 0.999).squared
        return visitsToPeak >= 3
    }
}
