import OtolithModel

/// Which columns of which files are read, and how.
struct Plan {
    /// One sensor's place and scale.
    struct Part {
        let triplet: Triplet
        var quantity: Quantity
        var clock: Clock
        /// Turns the file's numbers into Otolith's units and sign.
        var factor = 1.0
        /// Nanoseconds to add, for a clock with another epoch.
        var offset: Int64 = 0
        /// Whether it is read from the accelerometer's rows, at the accelerometer's times.
        var ridesAlong = false

        var channel: ColumnTriple { ColumnTriple(triplet, as: quantity, factor: factor) }

        var track: Track { Track(triplet.table, channels: [channel], clock: clock, offset: offset) }
    }

    /// The accelerometer comes first.
    var parts: [Part]
    var logger: Logger?
    var findings: [Finding] = []
    var notes: [String] = []
    /// The gyroscope's unit, if the start of the log could not confirm it.
    var unconfirmedGyroUnit: Unit?

    var lead: Part { parts[0] }

    /// Starts reading from the first row.
    func open() -> TrackMerger {
        let together = [lead] + parts.filter(\.ridesAlong)
        return TrackMerger(
            lead: Track(
                lead.triplet.table, channels: together.map(\.channel), clock: lead.clock,
                keepsEmptyRows: logger?.isPlain == true),
            followers: parts.dropFirst().filter { !$0.ridesAlong }.map { ($0.quantity, $0.track) },
            addsGravity: parts.contains { $0.quantity == .gravity })
    }

    mutating func find(_ subject: String, _ conclusion: String, because reason: String) {
        findings.append(Finding(subject, conclusion, reason))
    }
}
