import OtolithModel

/// Brings every sensor onto the accelerometer's times: one sample for each of its rows.
struct TrackMerger {
    private let lead: Track
    private let followers: [SideTrack]
    private let addsGravity: Bool

    init(lead: Track, followers: [(Quantity, Track)], addsGravity: Bool) {
        (self.lead, self.addsGravity) = (lead, addsGravity)
        self.followers = followers.map { SideTrack($0, $1, leadPeriod: lead.period) }
    }

    var files: [InputFile] { [lead.file] + followers.map(\.track.file) }

    var notes: [String] { lead.notes + followers.flatMap(\.notes) }

    /// Hands over the next `limit` samples, and returns how many there were.
    @inline(__always)
    func read(limit: Int, _ take: (Sample) -> Void) throws(OtolithError) -> Int {
        var row = Row()
        for count in 0..<limit {
            guard try lead.read(into: &row) else { return count }
            for follower in followers { row[follower.quantity] = try follower.value(at: row.time) }
            if addsGravity {
                row.accel = row.accel.flatMap { accel in row.gravity.map { accel + $0 } }
            }
            take(
                Sample(
                    time: row.time, accel: row.accel, gyro: row.gyro, mag: row.mag, speed: row.speed
                ))
        }
        return limit
    }
}

/// A sensor with rows and times of its own.
private final class SideTrack {
    let quantity: Quantity
    let track: Track
    /// Picking from a much faster gyroscope would alias; its mean keeps the angle turned.
    private let averages: Bool
    private let leadPeriod: Int64
    private var before: (time: Int64, value: Vector3)?
    private var after: (time: Int64, value: Vector3)?
    private var (asked, missed) = (0, 0)

    init(_ quantity: Quantity, _ track: Track, leadPeriod: Int64) {
        (self.quantity, self.track, self.leadPeriod) = (quantity, track, leadPeriod)
        averages = quantity == .speed || quantity == .gyro && track.period * 3 < leadPeriod * 2
    }

    var notes: [String] {
        // Sensors never start and stop at quite the same time.
        guard missed * 20 > asked else { return track.notes }
        return track.notes + [
            "\(track.file.name): \(missed) of \(asked) samples have no \(quantity.noun) reading near their time."
        ]
    }

    func value(at time: Int64) throws(OtolithError) -> Vector3? {
        if asked == 0 { try advance() }
        asked += 1
        var (sum, count) = (Vector3.zero, 0.0)
        while let reading = after, reading.time <= time {
            if time - reading.time <= 2 * leadPeriod {
                (sum, count) = (sum + reading.value, count + 1)
            }
            before = reading
            try advance()
        }
        if averages, count > 0 { return sum * (1 / count) }
        // The filter takes a speed at any rate, so none is made up.
        if quantity == .speed { return nil }
        let reach = max(2 * track.period, 20_000_000)
        if let before, let after, before.time < time, after.time - before.time <= 3 * reach {
            let share = Double(time - before.time) / Double(after.time - before.time)
            return before.value + (after.value - before.value) * share
        }
        if let before, time - before.time <= reach { return before.value }
        if let after, after.time - time <= reach { return after.value }
        missed += 1
        return nil
    }

    private func advance() throws(OtolithError) {
        after = nil
        while after == nil, let row = try track.next() {
            after = row[quantity].map { (row.time, $0) }
        }
    }
}
