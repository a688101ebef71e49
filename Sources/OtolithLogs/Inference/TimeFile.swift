import OtolithModel

extension Planner {
    /// The table's own clock, or else that of a file beside it that has a time for each of its rows.
    func clock(by finder: ClockFinder) throws(OtolithError) -> Clock {
        do { return try finder.find() } catch {
            let own = finder.sensor.table
            guard settings.columnChoice.places["t"] == nil,
                let file = timeFile(for: finder.sensor),
                let times = try? Head(file, settings: settings, dialect: own.head.dialect).column()
            else { throw error }
            let counts = (try own.countRows(), try times.countRows())
            guard abs(counts.0 - counts.1) <= 1 else {
                throw OtolithError(
                    .data,
                    "\(own.file.name) has \(counts.0) rows and no times, and \(file.name) has \(counts.1). "
                        + "Give files of one length, or set \(flag("rate", "HZ")).")
            }
            let nothing = Triplet(
                table: times, columns: [times.width], quantity: finder.sensor.quantity, reason: "")
            var clock = try ClockFinder(sensor: nothing, settings: settings, logger: nil).find()
            clock.table = times
            clock.finding = Finding(
                "time", "\(clock.finding.conclusion) of \(file.name)", clock.finding.reason)
            return clock
        }
    }

    /// One that is named for this sensor's times comes before one that is named for times alone.
    private func timeFile(for sensor: Triplet) -> InputFile? {
        let own = sensor.table
        return files.map(\.file).filter { file in
            let title = file.title
            return file !== own.file && file.size != nil && own.file.size != nil
                && file.folder == own.file.folder && title.has(.time)
                && (title.sensor == nil || title.isTerse || title.sensor == sensor.quantity)
        }.min { a, b in
            func strangeness(_ title: Label) -> Int {
                title.words.count { !own.title.words.contains($0) }
                    - (title.sensor == sensor.quantity ? 2 : 0)
            }
            return strangeness(a.title) < strangeness(b.title)
        }
    }
}

extension Head {
    /// The file as a table whose last column is a time.
    fileprivate func column() -> Table? {
        let start = lines.prefix(100).firstIndex { line in
            numbers(in: line) > 0 || cells(line).contains { $0.withBytes(ClockText.init) != nil }
        }
        guard let start, case let width = cells(lines[start]).count, width <= 2 else { return nil }
        var names = start > 0 ? self.names(lines[start - 1], width: width) : []
        if names.count != width { names = Array(repeating: "", count: width) }
        if !names.contains(where: { Label($0).isTime }) {
            names[width - 1] = "time " + names[width - 1]
        }
        return Table(self, names: names, start: start)
    }
}

extension Table {
    fileprivate func countRows() throws(OtolithError) -> Int {
        var lines = LineReader(file)
        var count = 0
        while let line = try lines.next() {
            if lines.number >= firstLine, !line.isEmpty, !line.isComment { count += 1 }
        }
        return count
    }
}
