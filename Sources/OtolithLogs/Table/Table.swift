import OtolithModel

/// Rows of a file that have the same columns. Most files hold one table; a file that has each
/// sensor on rows of its own holds several.
struct Table {
    /// A row belongs to the table only if this cell has this text.
    struct Filter: Equatable {
        let column: Int
        let text: String
        /// Whether the cell need only start with the text.
        var isPrefix = false

        func passes(_ cell: Bytes) -> Bool {
            // Text that is not ASCII may be in Latin-1.
            guard cell.allSatisfy({ $0 < 0x80 }) else { return passes(bytes: cell.text.utf8) }
            return passes(bytes: cell)
        }

        private func passes(bytes: some Sequence<UInt8>) -> Bool {
            isPrefix ? bytes.starts(with: text.utf8) : bytes.elementsEqual(text.utf8)
        }
    }

    /// How many rows are kept to study.
    static let sampleSize = 1000

    let head: Head
    /// Empty for a file without a header.
    private(set) var names: [String]
    private(set) var labels: [Label]
    /// The lines above the rows.
    let preamble: [String]
    let firstLine: Int
    private(set) var filters: [Filter] = []
    private(set) var rows: [(line: Int, cells: [String])] = []
    /// Names the sensor of columns that are called only x, y and z.
    private(set) var title: Label
    /// Rows a second, where the line above the rows gives it as a bare number.
    var rate: Double?
    /// What a user should hear about how the table was made out.
    var notes: [String] = []

    var file: InputFile { head.file }

    /// The number of cells in an ordinary row, or of names if that is more.
    private(set) var width = 0

    /// `start` is the index of the first row among the head's lines.
    init(_ head: Head, names: [String], start: Int, filters: [Filter] = []) {
        (self.head, self.names, labels) = (head, names, names.map(Label.init))
        preamble = head.lines.prefix(min(start, 200)).map(\.text)
        firstLine =
            start < head.lines.count ? head.lines[start].number : (head.lines.last?.number ?? 0) + 1
        title = head.file.title
        self.filters = filters
        gatherRows()
    }

    func narrowed(to filter: Filter, asTitle: Bool = false) -> Table {
        var table = self
        table.filters.append(filter)
        if asTitle { table.title = Label(filter.text) }
        table.gatherRows()
        return table
    }

    mutating func rename(_ names: [String]) {
        (self.names, labels, width) = (names, names.map(Label.init), max(width, names.count))
    }

    func cells(_ column: Int) -> [String] {
        rows.map { column < $0.cells.count ? $0.cells[column] : "" }
    }

    /// The column's numbers, leaving out its other cells.
    func numbers(_ column: Int) -> [Double] {
        let point = point(of: column)
        return cells(column).compactMap { $0.withBytes { Double(loose: $0, point: point) } }
    }

    /// The columns that are named like a time, or read like a clock.
    var timeColumns: [Int] {
        (0..<width).filter { column in
            column < labels.count && labels[column].isTime
                || rows[rows.count / 2].cells.dropFirst(column).first?.withBytes(ClockText.init)
                    != nil
        }
    }

    func name(_ column: Int) -> String {
        column < names.count && !names[column].isEmpty
            ? names[column].quoted : "column \(column + 1)"
    }

    /// A column by its name, in any case, or by its number from 1.
    func column(_ name: String, option: String) throws(OtolithError) -> Int {
        if let found = names.firstIndex(where: { $0.lowercased() == name.lowercased() }) {
            return found
        }
        if let number = Int(name), number >= 1, number <= width { return number - 1 }
        throw OtolithError(
            .data,
            "\(file.name) has no column \(name.quoted); it has \(columnList). Correct \(flag(option))."
        )
    }

    var columnList: String {
        guard !names.isEmpty else { return "\(width) columns without names" }
        return names.indices.prefix(16).map(name).joined(separator: ", ")
            + (names.count > 16 ? ", ..." : "")
    }

    /// The column's decimal mark. Some apps write times with a point and readings with a comma.
    func point(of column: Int) -> UInt8 {
        let usual = head.dialect.point
        let other: UInt8 = usual == .point ? .comma : .point
        let cells = cells(column)
        guard cells.contains(where: { $0.utf8.contains(other) }) else { return usual }
        func count(_ point: UInt8) -> Int {
            cells.count { $0.withBytes { Double(loose: $0, point: point) } != nil }
        }
        return count(other) > count(usual) ? other : usual
    }

    private mutating func gatherRows() {
        rows = []
        for line in head.lines where line.number >= firstLine && rows.count < Self.sampleSize {
            guard !line.bytes.withUnsafeBufferPointer({ $0.isComment }) else { continue }
            let cells = head.cells(line)
            if filters.allSatisfy({
                $0.column < cells.count && cells[$0.column].withBytes($0.passes)
            }) {
                rows.append((line.number, cells))
            }
        }
        width = max(names.count, rows.map(\.cells.count).quantile(0.9) ?? 0)
    }
}

extension Array where Element: Comparable {
    func quantile(_ share: Double) -> Element? {
        isEmpty ? nil : sorted()[Int((Double(count - 1) * share).rounded())]
    }
}
