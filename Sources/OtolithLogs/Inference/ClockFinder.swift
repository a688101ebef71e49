import OtolithModel

/// Works out which column is the time and in what unit, or else the rate.
struct ClockFinder {
    let sensor: Triplet
    let settings: LogSettings
    let logger: Logger?
    /// The name of the accelerometer's time column, which its sister files are likely to share.
    var preferred: String?
    /// The unit of that column, where this one must have the same.
    var preferredUnit: Unit?

    private var table: Table { sensor.table }
    /// From one column of numbers to the next. Prose has words between them.
    private var step: Int { table.head.dialect.isProse ? 2 : 1 }

    func find() throws(OtolithError) -> Clock {
        let choice = settings.columnChoice
        if let name = choice.places["t"] {
            let chosen = candidate(try table.column(name, option: "columns"))
            guard !chosen.values.isEmpty else { throw noTimes(among: [chosen]) }
            if !chosen.standsStill { return try clock(from: chosen) }
        }
        let all = choice.omitted.contains(.time) ? [] : candidates()
        let usable = all.filter {
            $0.runsForward && !($0.label.has(.other) && $0.repeats)
                || logger?.isPlain == true && !$0.values.isEmpty && !$0.standsStill
        }
        if let best = usable.max(by: { merit($0).lexicographicallyPrecedes(merit($1)) }) {
            return try clock(from: best)
        }
        guard let (rate, reason) = statedRate else { throw noTimes(among: all) }
        let counter = table.labels.indices.lazy.filter { table.labels[$0].has(.counter) }.map(
            candidate
        )
        .first { $0.countsRows && !choice.omitted.contains(.time) }
        var clock = Clock(
            source: .rows(period: 1e9 / rate), period: 1e9 / rate,
            finding: Finding(
                "time",
                "\(counter.map { table.name($0.column) } ?? "rows") counted at \(rate.plain) Hz",
                reason))
        if let counter {
            clock.source = .ticks(
                column: counter.column, point: table.point(of: counter.column), tick: 1e9 / rate,
                origin: 0)
        }
        return clock
    }

    /// Such a row belongs to another sensor, and may share its time with this one's.
    private var hasRowsWithoutSensor: Bool {
        table.cells(sensor.columns[0]).contains { $0.withBytes(\.isAbsent) }
    }

    private func candidates() -> [ClockCandidate] {
        table.timeColumns.filter { !sensor.columns.contains($0) }.prefix(32).map(candidate)
    }

    private func candidate(_ column: Int) -> ClockCandidate {
        let label = column < table.labels.count ? table.labels[column] : Label("")
        let point = table.point(of: column)
        // Rows of other sensors, whose cells for this one are empty, have no say in its rate.
        let own = table.cells(sensor.columns[0]).map {
            logger?.isPlain == true || !$0.withBytes(\.isAbsent)
        }
        func cells(_ column: Int) -> [String] {
            own.contains(true)
                ? zip(table.cells(column), own).filter(\.1).map(\.0) : table.cells(column)
        }
        let texts = cells(column)
        var found = ClockCandidate(
            column: column, label: label,
            values: texts.compactMap { $0.withBytes { Double(loose: $0, point: point) } }.filter {
                abs($0) < 1e30
            },
            rowCount: texts.count)
        let clocks = texts.compactMap { $0.withBytes(ClockText.init) }
        if clocks.count > found.values.count {
            found.values = clocks.map { seconds($0.nanoseconds - clocks[0].nanoseconds) }
            (found.isText, found.isTimeOfDay) = (true, !clocks[0].hasDate)
        } else if label.unit(of: .time) == .second, column + step < table.labels.count,
            table.labels[column + step].unit(of: .time) == .nanosecond,
            table.labels[column + step].words == label.words,
            found.values.allSatisfy({ $0 == $0.rounded() })
        {
            found.values = zip(found.values, cells(column + step)).map {
                $0 + (Double($1) ?? 0) / 1e9
            }
            found.isSplit = true
        }
        found.orient()
        return found
    }

    /// Compared from the left; more is better.
    private func merit(_ candidate: ClockCandidate) -> [Int] {
        let (label, column) = (candidate.label, candidate.column)
        let name = column < table.names.count ? table.names[column] : ""
        let isOwn = label.sensor == sensor.quantity
        // Side by side, each sensor has its own time, named alike, to its left.
        let repeats = table.labels.count { $0.isTime && $0.words == label.words } > 1
        let isFraction =
            column >= step && label.unit(of: .time) == .nanosecond
            && self.candidate(column - step).isSplit
        return [
            isFraction || label.has(.other) || label.sensor != nil && !isOwn ? 0 : 1,
            candidate.isReversed ? 0 : 1, name == preferred ? 1 : 0,
            candidate.repeats && !isOwn ? 0 : 1, isOwn ? 1 : 0,
            label.has(.device) || label.words.contains("realtime") ? 1 : 0,
            label.words.contains("elapsed") ? 0 : 1,
            repeats && column < sensor.columns[0] ? column : 0, -column,
        ]
    }

    private func clock(from candidate: ClockCandidate) throws(OtolithError) -> Clock {
        let column = candidate.column
        let name = table.name(column)
        var clock = Clock(
            source: candidate.isSplit
                ? .split(column: column, nanoseconds: column + step) : .text(column: column),
            period: candidate.period.map { $0 * 1e9 },
            isCoarse: candidate.repeats && logger?.isPlain != true,
            isTimeOfDay: candidate.isTimeOfDay,
            finding: Finding(
                "time", name,
                candidate.isSplit
                    ? "seconds, with nanoseconds beside them" : "it reads like a clock"))
        if !candidate.isText, !candidate.isSplit {
            let (unit, reason) = try unit(of: candidate, for: &clock)
            clock.source = .init(
                column: column, point: table.point(of: column), unit: unit,
                first: candidate.values.quantile(0.5) ?? 0)
            (clock.unit, clock.period) = (unit, candidate.period.map { $0 * unit.factor * 1e9 })
            clock.finding = Finding("time", "\(name) in \(unit.name)", reason)
        }
        let unit = clock.unit?.factor ?? 1
        if !hasRowsWithoutSensor, let period = candidate.batchPeriod(unit: unit) {
            if !clock.isCoarse { clock.period = period * unit * 1e9 }
            (clock.isCoarse, clock.nearness) = (true, Int64(period * unit * 1e9 / 4))
        }
        if candidate.isReversed {
            clock.isReversed = true
            clock.notes.append(
                "\(table.file.name): its newest row is first, so it was read backwards.")
        }
        if clock.isCoarse {
            clock.notes.append(
                "\(table.file.name): rows that share a time in \(name) were spread evenly.")
        }
        if let rate = settings.rate, let period = clock.period, abs(period * rate / 1e9 - 1) > 0.05
        {
            clock.notes.append(
                "\(table.file.name): the times in \(name) give \((1e9 / period).fixed(1)) Hz and were used in "
                    + "place of the rate. To ignore them, set \(flag("columns", "t=none")).")
        }
        return clock
    }

    private func unit(of candidate: ClockCandidate, for clock: inout Clock) throws(OtolithError)
        -> (
            Unit, String
        )
    {
        if let unit = settings.unit(of: .time) { return (unit, "the time_unit setting") }
        let step = candidate.period ?? 0.01
        if let unit = candidate.label.unit(of: .time) {
            // From a row in 15 minutes to a million a second.
            if candidate.rowCount < 8 || (1e-6...900).contains(step * unit.factor) {
                return (unit, "its name")
            }
            throw OtolithError(
                .data,
                "\(table.file.name): \(table.name(candidate.column)) goes up by \(step) a row, which cannot be "
                    + "\(unit.name). Set \(flag("time_unit", "s|ms|us|ns")).")
        }
        if let logger, let unit = logger.units[.time],
            !logger.isPlain || step < 4 || candidate.rowCount < 8
        {
            return (unit, "the rule of \(logger.name)")
        }
        let name = table.name(candidate.column)
        if name == preferred?.quoted, let preferredUnit {
            return (preferredUnit, "the accelerometer's column of that name")
        }
        let units = [Unit.second, .millisecond, .microsecond, .nanosecond]
        func rate(_ unit: Unit) -> Double { 1 / (step * unit.factor) }
        let first = candidate.values.quantile(0.5) ?? 0
        // From 2001 to 2096.
        if let unit = units.first(where: {
            (1e9...4e9).contains(first * $0.factor) && (0.05...50_000).contains(rate($0))
        }) {
            return (unit, "that makes it a date")
        }
        if let (stated, reason) = statedRate {
            if let unit = units.first(where: { (0.7...1.4).contains(rate($0) / stated) }) {
                return (unit, "that agrees with \(reason)")
            }
            if settings.rate != nil && step >= 1 || candidate.countsRows {
                return (
                    Unit("steps of \((1 / (step * stated)).plain) s", 1 / (step * stated)), reason
                )
            }
        }
        if step < 1e-5, (2e4...1e6).contains(first) {
            return (.day, "that makes it a spreadsheet's date")
        }
        // Units are a thousand apart, and nearly all logs run between 2.5 Hz and 2.5 kHz.
        let unit = step < 1 ? .second : units.first { rate($0) > 2.5 } ?? .nanosecond
        let stepText =
            "\(table.file.name): \(name) has no unit, and goes up by \(step.fixed(step < 10 ? 4 : 0)) a row"
        if rate(unit) >= 800 && (unit == .millisecond || unit == .microsecond) || rate(unit) < 0.05
        {
            clock.doubt = OtolithError(
                .data,
                "\(stepText), which fits more than one. Set \(flag("time_unit", "s|ms|us|ns")), or "
                    + "\(flag("rate", "HZ")) if it counts samples.")
        }
        if unit != .second {
            clock.notes.append(
                "\(stepText); taken as \(unit.name), which gives \(rate(unit).fixed(1)) Hz. \(flag("time_unit")) overrides."
            )
        }
        return (unit, "that gives a likely rate")
    }

    /// From the settings, or from a line such as "Sample rate: 50.0Hz" above the rows.
    private var statedRate: (Double, String)? {
        if let rate = settings.rate { return (rate, "the rate setting") }
        if let rate = table.rate { return (rate, "the line above the rows") }
        let found = table.preamble.compactMap { line in
            StatedRate.hertz(in: line).map { ($0, line) }
        }
        guard let (rate, line) = found.first, found.allSatisfy({ $0.0 == rate }) else { return nil }
        return (rate, "the line \(line.quoted)")
    }

    private func noTimes(among rejected: [ClockCandidate]) -> OtolithError {
        let cause = rejected.first.map {
            "no usable times: \(table.name($0.column)) does not count up from \((table.cells($0.column).first ?? "").quoted)"
        }
        let units =
            sensor.unit == nil && settings.accelUnit == nil && logger == nil
            ? " It states no units either: they will be inferred, unless you set \(flag("accel_unit")) and \(flag("gyro_unit"))."
            : ""
        return OtolithError(
            .data,
            "\(table.file.name) has \(cause ?? "no times"). Set \(flag("rate", "HZ")), or name the time's column in "
                + "\(flag("columns", "t=NAME")).\(units)")
    }
}
