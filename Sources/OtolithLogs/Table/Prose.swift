import OtolithModel

/// Lines as a sketch prints them for people: "Rotation X: 0.01, Y: 0.02, Z: 0.03 rad/s". Their cells
/// are words and numbers in turn, and each number is named by the words around it.
extension Head {
    /// One table for each way in which lines begin.
    func tablesOfProse() -> [Table] {
        var kinds: [(filter: Table.Filter, names: [String], start: Int, count: Int)] = []
        for (index, line) in lines.enumerated().prefix(Table.sampleSize) where isRow(line) {
            let cells = cells(line)
            guard
                let column = stride(from: 0, to: cells.count, by: 2).first(where: {
                    cells[$0].contains(where: \.isLetter)
                })
            else { continue }
            let filter = Table.Filter(column: column, text: cells[column])
            if let known = kinds.firstIndex(where: { $0.filter == filter }) {
                // The first of its kind may have been cut short.
                if kinds[known].names.count < cells.count, kinds[known].count == 1 {
                    kinds[known].names = Self.names(ofProse: cells)
                }
                kinds[known].count += 1
            } else if kinds.count < 32 {
                kinds.append((filter, Self.names(ofProse: cells), index, 1))
            }
        }
        // A line that was garbled, or begun before the monitor was listening, is no kind.
        let most = kinds.map(\.count).max() ?? 0
        return kinds.filter { $0.count * 20 >= most && ($0.count > 1 || most == 1) }.map {
            Table(self, names: $0.names, start: $0.start, filters: [$0.filter])
        }
    }

    private static func names(ofProse cells: [String]) -> [String] {
        // The words before each number, and the unit after it.
        var (leads, units) = ([String](), [String]())
        for text in stride(from: 0, through: cells.count, by: 2).map({
            cells.dropFirst($0).first ?? ""
        }) {
            let bare = text.drop { " \t)]".contains($0) }
            let word = bare.prefix { !$0.isWhitespace && !",;|".contains($0) }
            let rest = bare.dropFirst(word.count)
            let isUnit =
                !leads.isEmpty && Label.isUnit(Unit.key(String(word)))
                && !(word + rest.withoutPadding.prefix(1)).contains { ":=".contains($0) }
            if !leads.isEmpty { units.append(isUnit ? " (\(word))" : "") }
            leads.append(String(isUnit ? rest : text[...]))
        }
        var names = zip(leads, units).map(+)
        var first = 0
        while first + 2 < names.count {
            let (own, others) = (Label(leads[first]), (1...2).map { Label(leads[first + $0]) })
            let isBare = { (label: Label) in label.words.isEmpty && label.axis == nil }
            let isList =
                own.axis == nil && own.sensor != nil && others.allSatisfy(isBare)
                && (first + 3 == names.count || !isBare(Label(leads[first + 3])))
            guard isList || own.axis == 0 && others.map(\.axis) == [1, 2] else {
                first += 1
                continue
            }
            var subject = leads[first]
            if !isList, let x = subject.lastIndex(where: { "xX".contains($0) }) {
                subject.remove(at: x)
            }
            for (offset, axis) in ["x", "y", "z"].enumerated() {
                names[first + offset] = "\(subject.withoutPadding) \(axis)\(units[first + 2])"
            }
            first += 3
        }
        return names.flatMap { ["", $0] } + [""]
    }
}
