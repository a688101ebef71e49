import OtolithModel

/// What the columns of a table without a header show by their values alone.
extension Table {
    /// The columns that count up, and the other columns of numbers.
    private var shape: (clocks: [Int], readings: [Int]) {
        var (clocks, readings) = ([Int](), [Int]())
        for column in 0..<min(width, 64) {
            let values = numbers(column)
            guard values.count * 2 > rows.count else { continue }
            let steps = zip(values.dropFirst(), values).map(-)
            let (forward, back) = (steps.count { $0 > 0 }, steps.count { $0 < 0 })
            if forward > 0, back * 50 <= forward {
                clocks.append(column)
            } else {
                readings.append(column)
            }
        }
        // What never changes before the readings begin is a subject's or a device's number.
        while readings.count > 3, rows.count > 1, readings[0] + 1 < readings[1],
            Set(cells(readings[0])).count == 1
        {
            readings.removeFirst()
        }
        // A reading, too, may rise for a while.
        while readings.count < 3, let last = clocks.popLast() {
            readings = (readings + [last]).sorted()
        }
        return (clocks, readings)
    }

    /// Where the file's name or the rows' tag says which sensor it is, three numbers are its axes.
    func namedByShape() -> Table {
        guard names.isEmpty, title.sensor != nil, !title.isTerse, !title.isSomethingElse,
            [Meaning.accel, .gyro, .mag].count(where: title.has) <= 1
        else { return self }
        let (clocks, readings) = shape
        // An accuracy may follow, and in a tagged row a bias.
        guard
            readings.count == 3 || readings.count > 3 && !filters.isEmpty
                || readings.count == 4 && Set(cells(readings[3])).count <= 4
        else { return self }
        var (table, names) = (self, [String](repeating: "", count: width))
        for (column, name) in zip(readings, ["x", "y", "z"]) { names[column] = name }
        if let clock = clocks.max(by: { numbers($0).last ?? 0 < numbers($1).last ?? 0 }) {
            names[clock] = "time"
        }
        table.rename(names)
        if filters.isEmpty {
            let order = names.map { $0.isEmpty ? "-" : $0 }.joined(separator: ", ")
            table.notes.append(
                "\(file.name) has no header, so its columns were taken for \(order). \(flag("columns")) overrides."
            )
        }
        return table
    }

    /// As accelerometer, gyroscope and magnetometer. The first is as long as gravity, the last keeps
    /// its length too, and the gyroscope is the nearest of the others.
    private func inLikelyOrder(_ threes: [[Int]]) -> [[Int]] {
        let sizes = threes.map { columns in
            let (x, y, z) = (numbers(columns[0]), numbers(columns[1]), numbers(columns[2]))
            return GravitySize(zip(x, zip(y, z)).map { Vector3($0, $1.0, $1.1) }, window: 50)
        }
        let fitting = Planner.usualUnits.lazy.compactMap { unit in
            sizes.firstIndex { $0?.isClearly(unit) == true }
        }
        guard let accel = fitting.first else { return threes }
        let others = threes.indices.filter { $0 != accel }.sorted {
            abs(2 * ($0 - accel) - 1) < abs(2 * ($1 - accel) - 1)
        }
        guard let gyro = others.first(where: { sizes[$0]?.isSteady != true }) ?? others.first
        else { return threes }
        let rest = others.filter { $0 != gyro }
        let mag = rest.first { sizes[$0]?.isSteady == true } ?? rest.first
        return [accel, gyro, mag].compactMap { $0.map { threes[$0] } }
    }

    /// The likeliest value for the setting `columns`.
    var likelyColumns: String {
        let (clocks, readings) = shape
        var names = [String](repeating: "-", count: min(width, 64))
        let threes = stride(from: 0, to: readings.count - 2, by: 3).map {
            Array(readings[$0..<$0 + 3])
        }
        for (columns, sensor) in zip(inLikelyOrder(threes), ColumnChoice.sensors.prefix(3)) {
            for (column, key) in zip(columns, sensor.1) { names[column] = key }
        }
        // One that only counts the rows says nothing of their rate.
        let clock =
            clocks.first { column in
                zip(numbers(column).dropFirst(), numbers(column)).contains { $0 - $1 != 1 }
            }
            ?? names.indices.first { cells($0).last?.withBytes(ClockText.init) != nil }
        if let clock { names[clock] = "t" }
        while names.last == "-" { names.removeLast() }
        return names.joined(separator: ",")
    }
}
