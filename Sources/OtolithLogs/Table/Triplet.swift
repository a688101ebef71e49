import OtolithCore

/// Three columns that hold a sensor's x, y and z.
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

    var names: String { columns.map(table.name).joined(separator: ", ") }

    var description: String { "\(names) of \(table.file.name)" }

    func sharesRows(with other: Triplet) -> Bool {
        table.file === other.table.file && table.filters == other.table.filters
    }
}

extension Table {
    /// Every sensor that the names reveal.
    var triplets: [Triplet] {
        var groups: [(label: Label, columns: [Int: Int])] = []
        for (column, label) in labels.enumerated() {
            guard let place = label.axis ?? label.index else { continue }
            let found = groups.firstIndex {
                $0.columns[place] == nil && $0.label.words == label.words
                    && $0.label.sensor == label.sensor
                    && ($0.label.axis == nil) == (label.axis == nil)
            }
            if found == nil { groups.append((label, [:])) }
            groups[found ?? groups.count - 1].columns[place] = column
        }
        return groups.compactMap { label, columns in
            let places = columns.keys.sorted()
            guard places == [0, 1, 2] || places == [1, 2, 3] else { return nil }
            return triplet(places.compactMap { columns[$0] }, label)
        }
    }

    private func triplet(_ columns: [Int], _ label: Label) -> Triplet? {
        guard !label.isSomethingElse else { return nil }
        let isBare = label.words.allSatisfy { ["value", "values", "data", "val"].contains($0) }
        // The title speaks for bare axes, where it does not contradict their unit.
        let titled = title.sensor.flatMap { sensor in
            let fits = label.sensor == nil || label.unit(of: sensor) != nil
            return isBare && fits && (!title.isTerse || !filters.isEmpty) ? sensor : nil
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
        triplet.rank = isGuess ? 100 : isBare && title.isSomethingElse ? 50 : 0
        triplet.rank += 2 * flaws + (label.isTerse && titled == nil ? 1 : 0)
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

/// The `columns` setting: `t,ax,ay,az,-,gx,gy,gz` by position, or `t=Zeit,gyro=none` by name.
struct ColumnChoice {
    static let sensors: [(Quantity, [String])] = [
        (.accel, ["ax", "ay", "az"]), (.gyro, ["gx", "gy", "gz"]), (.mag, ["mx", "my", "mz"]),
    ]

    /// A name or a number for each of t, ax, ay and so on.
    private(set) var places: [String: String] = [:]
    /// What is not to be looked for.
    private(set) var omitted: Set<Quantity> = []

    init() {}

    init?(_ text: String) {
        let entries = text.split(separator: ",", omittingEmptySubsequences: false).map(\.trimmed)
        let isByName = text.contains("=")
        let omissible: [String: Quantity] = ["t": .time, "gyro": .gyro, "mag": .mag]
        for (index, entry) in entries.enumerated() where !["", "-", "_"].contains(entry) {
            guard let (key, value) = isByName ? LogSettings.pair(entry) : (entry, String(index + 1))
            else { return nil }
            if value == "none", let quantity = omissible[key] {
                omitted.insert(quantity)
                continue
            }
            guard key == "t" || Self.sensors.contains(where: { $0.1.contains(key) }),
                places.updateValue(value, forKey: key) == nil
            else { return nil }
        }
        for (quantity, keys) in Self.sensors + [(.time, ["t"])] {
            let given = keys.count { places[$0] != nil }
            guard given == 0 || given == keys.count else { return nil }
            if given == 0, !isByName { omitted.insert(quantity) }
        }
        guard !omitted.contains(.accel) else { return nil }
    }
}

extension StringProtocol {
    var trimmed: String { String(drop { $0 == " " }.reversed().drop { $0 == " " }.reversed()) }
}
