import OtolithModel

/// Three columns that hold a sensor's x, y and z. A speed has its one column three times.
struct Triplet {
    let table: Table
    let columns: [Int]
    let quantity: Quantity
    /// As the header gives it.
    var unit: Unit?
    /// Lower is more likely to be the sensor that is wanted.
    var rank = 0
    /// Whether the name suggests that gravity was taken out.
    var isLinear = false
    /// The words that tell it from the same sensor of another device, such as "left".
    var owner: Set<String> = []
    var reason: String

    var names: String {
        columns.prefix(quantity == .speed ? 1 : 3).map(table.name).joined(separator: ", ")
    }

    var description: String { "\(names) of \(table.file.name)" }

    func sharesRows(with other: Triplet) -> Bool {
        table.file === other.table.file && table.filters == other.table.filters
    }
}

extension Table {
    /// Every sensor that the names reveal.
    var triplets: [Triplet] {
        let threes = threes
        var found = threes.compactMap { triplet($0, $1, isAlone: threes.count == 1) }
        // Beside another gyroscope, and with no accelerometer, the g of gx is gravity's.
        if found.map(\.quantity).filter({ $0 != .mag }) == [.gyro, .gyro], title.sensor != .gyro,
            let index = found.firstIndex(where: { labels[$0.columns[0]].words == ["g"] })
        {
            let (columns, label) = (found[index].columns, labels[found[index].columns[0]])
            found[index] = Triplet(
                table: self, columns: columns, quantity: .accel, unit: label.unit(of: .accel),
                rank: 60, reason: "other columns hold the gyroscope")
        }
        return found
    }

    /// Axes with a name such as "Rotation", which may be rates or angles.
    var rotations: [Triplet] {
        threes.filter { $1.sensor == nil && $1.has(.angular) && !$1.has(.other) }.map {
            Triplet(table: self, columns: $0.0, quantity: .gyro, reason: "the gyro_unit setting")
        }
    }

    private var threes: [([Int], Label)] {
        var groups: [(label: Label, columns: [Int: Int])] = []
        for (column, label) in labels.enumerated() {
            guard let place = label.axis ?? label.index else { continue }
            let found = groups.firstIndex {
                $0.columns[place] == nil && $0.label.words == label.words
                    && ($0.label.sensor == label.sensor || $0.label.sensor == nil && place == 2)
                    && ($0.label.axis == nil) == (label.axis == nil)
            }
            if found == nil { groups.append((label, [:])) }
            let index = found ?? groups.count - 1
            groups[index].columns[place] = column
            // In "x, y, z (m/s^2)" the unit is that of all three.
            if groups[index].label.sensor != label.sensor { groups[index].label = label }
        }
        return groups.compactMap { label, columns in
            let places = columns.keys.sorted()
            guard places == [0, 1, 2] || places == [1, 2, 3] else { return nil }
            return (places.compactMap { columns[$0] }, label)
        }
    }

    private func triplet(_ columns: [Int], _ label: Label, isAlone: Bool) -> Triplet? {
        guard !label.isSomethingElse else { return nil }
        let isBare = label.words.allSatisfy { ["value", "values", "data", "val"].contains($0) }
        let isUnknown =
            isAlone && label.sensor == nil && !title.isSomethingElse
            && label.words.allSatisfy { Vocabulary.meanings[$0] == nil }
        // The title speaks for bare axes, and for the only ones if their names say nothing, where
        // it does not contradict their unit.
        let titled = title.sensor.flatMap { sensor in
            let fits = label.sensor == nil || label.unit(of: sensor) != nil
            return (isBare || isUnknown) && fits && (!title.isTerse || !filters.isEmpty)
                ? sensor : nil
        }
        let isGuess = titled == nil && label.sensor == nil
        guard !isGuess || isBare && label.axis != nil && !title.isSomethingElse else { return nil }
        let quantity = titled ?? label.sensor ?? .accel
        var triplet = Triplet(
            table: self, columns: columns, quantity: quantity, unit: label.unit(of: quantity),
            reason: isGuess
                ? "the only axes"
                : titled == nil
                    ? "their names" : filters.isEmpty ? "the file's name" : "the rows' kind")
        triplet.isLinear =
            label.has(.linear) || titled != nil && title.has(.linear) || Logger.isLinear(self)
        let flaws = [label, title].flatMap(\.words).count { Vocabulary.meanings[$0] == .secondBest }
        triplet.rank =
            isGuess ? 100 : title.isSomethingElse && (isBare || title.sensor == nil) ? 50 : 0
        triplet.rank += 2 * flaws + (label.isTerse && titled == nil ? 1 : 0)
        triplet.rank += titled != nil && !isBare ? 20 : 0
        triplet.owner = Set(label.words.filter { Vocabulary.meanings[$0] == nil })
        return triplet
    }

    /// The sensors that the `columns` setting places in this table.
    func triplets(chosen choice: ColumnChoice) throws(OtolithError) -> [Triplet] {
        var triplets: [Triplet] = []
        for (quantity, keys) in ColumnChoice.sensors where choice.places[keys[0]] != nil {
            var columns: [Int] = []
            for key in keys {
                columns.append(try column(choice.places[key] ?? "", option: "columns"))
            }
            let unit = columns[0] < labels.count ? labels[columns[0]].unit(of: quantity) : nil
            triplets.append(
                Triplet(
                    table: self, columns: columns, quantity: quantity, unit: unit, rank: -1,
                    reason: "the columns setting"))
        }
        return triplets
    }
}
