import OtolithModel

/// The readings on one line of a table.
struct Row {
    /// Stands for a time that is missing.
    static var noTime: Int64 { .min }
    /// Times stay within this either way, so that their differences cannot overflow.
    static var timeLimit: Int64 { 1 << 62 - 1 }

    var time = noTime
    var line = 0
    var accel, gravity, gyro, mag: Vector3?
    var speed: Double?

    var isEmpty: Bool {
        accel == nil && gravity == nil && gyro == nil && mag == nil && speed == nil
    }

    /// A speed stands for a vector that has it three times.
    @inline(__always)
    subscript(quantity: Quantity) -> Vector3? {
        get {
            switch quantity {
            case .accel: accel
            case .gyro: gyro
            case .mag: mag
            case .speed: speed.map { Vector3($0, $0, $0) }
            case .gravity, .time: gravity
            }
        }
        set {
            switch quantity {
            case .accel: accel = newValue
            case .gyro: gyro = newValue
            case .mag: mag = newValue
            case .speed: speed = newValue?.isFinite == true ? newValue?.x : nil
            case .gravity, .time: gravity = newValue
            }
        }
    }
}

/// Three columns, and how their numbers become a vector.
struct ColumnTriple {
    let quantity: Quantity
    let factor: Double
    let x, y, z: (column: Int, point: UInt8)

    init(_ triplet: Triplet, as quantity: Quantity? = nil, factor: Double = 1) {
        let places = triplet.columns.map { ($0, triplet.table.point(of: $0)) }
        (self.quantity, self.factor) = (quantity ?? triplet.quantity, factor)
        (x, y, z) = (places[0], places[1], places[2])
    }
}

/// Parses a table's rows in the order of the file, and counts those that it cannot use.
struct RowReader: ~Copyable {
    private var lines: LineReader
    private var cells = Cells()
    private var joiner: RoundJoiner?
    private let quick: QuickRow?
    private let dialect: Dialect
    private let firstLine: Int
    private let filters: [Table.Filter]
    private let channels: [ColumnTriple]
    private let clock: Clock.Source
    /// A row needs this many cells, and may have no more than `width`.
    private let needed: Int
    private let width: Int
    /// How many decimals the last needed cell always has, if it always has the same.
    private let lastDecimals: Int?
    private let keepsEmptyRows: Bool
    private var count = 0
    private var (skipped, damaged) = (LineTally(), LineTally())

    init(_ table: Table, channels: [ColumnTriple], clock: Clock.Source, keepsEmptyRows: Bool) {
        lines = LineReader(table.file)
        (dialect, firstLine, width) = (table.head.dialect, table.firstLine, table.width)
        (filters, joiner) = (table.filters, dialect.round.map(RoundJoiner.init))
        (self.channels, self.clock, self.keepsEmptyRows) = (channels, clock, keepsEmptyRows)
        let last =
            (channels.flatMap { [$0.x.column, $0.y.column, $0.z.column] } + clock.columns).max()
            ?? 0
        needed = last + 1
        quick = QuickRow(table, channels: channels, clock: clock, needed: last + 1)
        let decimals = table.cells(last).dropLast().map { $0.withBytes(\.fractionLength) }
        let usual = decimals.quantile(0.05)
        lastDecimals = decimals.count >= 8 && usual == decimals.quantile(0.95) ? usual : nil
    }

    /// How many rows have been read or skipped.
    var position: Int { count + skipped.count }

    var notes: [String] {
        [
            skipped.note(lines.file, "skipped", "that held text, or too few or too many cells"),
            damaged.note(lines.file, "read", "with a missing or unreadable value as NaN"),
        ].compactMap { $0 }
    }

    /// Sets the time, the line and every channel of `row`; false at the end. Rows are filled in
    /// place, because copying them costs as much as parsing them.
    mutating func read(into row: inout Row) throws(OtolithError) -> Bool {
        while let line = try lines.next() {
            guard lines.number >= firstLine, !line.isComment else { continue }
            row.line = lines.number
            if lines.wasComplete, quick?.parse(line, channels: channels, into: &row) == true {
                if !clock.hasColumn { row.time = clock.time(in: cells, row: count) ?? Row.noTime }
                count &+= 1
                return true
            }
            if try readCells(of: line, into: &row) { return true }
        }
        return false
    }

    private mutating func readCells(of line: Bytes, into row: inout Row) throws(OtolithError)
        -> Bool
    {
        if let outcome = joiner?.add(line, number: lines.number, cells: &cells) {
            if outcome == .skipped { skipped.add(line: row.line) }
            guard outcome == .finished, let round = joiner else { return false }
            row.line = round.firstLine
            // Swift 6.0's library, which the ARM build uses, would lose the error's type.
            return try round.row.withUnsafeBufferPointer { line in
                cells.split(line, dialect)
                return Result { () throws(OtolithError) in try takeCells(into: &row) }
            }.get()
        }
        cells.split(line, dialect)
        if cells.isOpen { try splitQuotedLines() }
        return try takeCells(into: &row)
    }

    private mutating func takeCells(into row: inout Row) throws(OtolithError) -> Bool {
        guard cells.width <= Cells.limit else {
            throw Cells.tooMany(in: lines.file, line: row.line)
        }
        guard cells.count > 0, passesFilters() else { return false }
        guard cells.width >= needed, cells.count <= width, lines.wasComplete || !isCutShort,
            let parsed = parse(line: row.line)
        else {
            skipped.add(line: row.line)
            return false
        }
        count &+= 1
        row = parsed
        return keepsEmptyRows || !row.isEmpty
    }

    private mutating func splitQuotedLines() throws(OtolithError) {
        cells.split(try lines.joinQuotedLines() ?? lines.current, dialect)
    }

    private func passesFilters() -> Bool {
        for filter in filters where !filter.passes(cells[filter.column]) {
            return false
        }
        return true
    }

    /// For a last line without a line end.
    private var isCutShort: Bool {
        (dialect.isProse ? cells.count : cells.width) == needed
            && cells[needed - 1].fractionLength < lastDecimals ?? 0
    }

    /// Nil for a line that is no row of readings.
    @inline(__always)
    private mutating func parse(line: Int) -> Row? {
        guard let time = clock.time(in: cells, row: count) else { return nil }
        var row = Row(time: time, line: line)
        var (numbers, isDamaged) = (0, false)
        for channel in channels {
            let (x, y, z) = (number(channel.x), number(channel.y), number(channel.z))
            if let x, let y, let z {
                row[channel.quantity] = Vector3(x, y, z) * channel.factor
                numbers &+= 3
            } else if !(cells[channel.x.column].isAbsent && cells[channel.y.column].isAbsent
                && cells[channel.z.column].isAbsent)
            {
                row[channel.quantity] = Vector3(x ?? .nan, y ?? .nan, z ?? .nan) * channel.factor
                numbers += x == nil && y == nil && z == nil ? 0 : 1
                isDamaged = true
            }
        }
        guard numbers > 0 || !isDamaged || (time != Row.noTime && clock.hasColumn)
        else { return nil }
        if isDamaged { damaged.add(line: line) }
        return row
    }

    @inline(__always)
    private func number(_ place: (column: Int, point: UInt8)) -> Double? {
        let cell = cells[place.column]
        return Numeral(cell, point: place.point)?.value ?? Double(loose: cell, point: place.point)
    }
}

extension Bytes {
    /// The length of what follows the decimal mark, with the mark.
    fileprivate var fractionLength: Int {
        lastIndex { $0 == .point || $0 == .comma }.map { count - $0 } ?? 0
    }
}
