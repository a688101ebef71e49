/// The rate that polling really reaches, since some drivers sleep in every read.
struct PollPace {
    /// In Hz.
    let wanted: Double
    private(set) var rate: Double
    /// The quickest of the latest polls, in seconds: a busy machine slows only some of them.
    private var quickest = Double.infinity
    private var count = 0

    init(wanted: Double) { (self.wanted, rate) = (wanted, wanted) }

    var isSlow: Bool { rate < wanted }

    /// Whether a poll of this many seconds keeps the rate far from the one that is wanted.
    func isTooLong(_ duration: Double) -> Bool { duration * wanted > 1.5 }

    /// Returns whether the rate has changed.
    @discardableResult mutating func expect(_ duration: Double) -> Bool {
        let new = isTooLong(duration) ? 1 / duration : wanted
        guard !(0.7...1.4).contains(new / rate) else { return false }
        rate = new
        return true
    }

    /// Takes one poll, and now and then returns the duration to expect.
    mutating func add(_ duration: Double) -> Double? {
        (quickest, count) = (min(quickest, duration), count + 1)
        guard count >= 5 else { return nil }
        defer { (quickest, count) = (.infinity, 0) }
        return quickest
    }
}
