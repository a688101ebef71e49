import OtolithModel

/// The cells of one line, without their quotes and padding.
struct Cells: ~Copyable {
    /// The most columns that a file may have.
    static var limit: Int { 2048 }

    private let cells = UnsafeMutablePointer<Bytes>.allocate(capacity: limit + 1)
    /// Up to the last cell that is not empty.
    private(set) var count = 0
    /// With the empty cells at the end. More than `limit` means that there were too many.
    private(set) var width = 0
    /// Whether the line ended inside quotes.
    private(set) var isOpen = false

    deinit { cells.deallocate() }

    @inline(__always)
    subscript(index: Int) -> Bytes { index < width ? cells[index] : Bytes(start: nil, count: 0) }

    static func tooMany(in file: InputFile, line: Int) -> OtolithError {
        OtolithError(
            .data,
            "\(file.name), line \(line): there are more columns than the limit of \(limit). "
                + "Export only the time and the sensors.")
    }

    @inline(__always)
    mutating func split(_ line: Bytes, _ dialect: Dialect) {
        let (end, delimiter) = (line.count, dialect.delimiter)
        var (index, found, filled) = (0, 0, 0)
        isOpen = false
        if dialect.hasArrows, let arrow = Dialect.arrow(in: line) {
            cells[0] = line.part(0, arrow)
            (index, found, filled) = (arrow + 4, 1, 1)
        }
        while found <= Self.limit {
            while index < end, line[index].isBlank, line[index] != delimiter || delimiter == .space
            {
                index &+= 1
            }
            var (start, stop) = (index, -1)
            if index < end, line[index] == .quote, let closing = closingQuote(line, after: index) {
                (start, stop, index) = (index + 1, closing, closing)
                while start < stop, line[start].isBlank { start += 1 }
            }
            if delimiter == .space {
                while index < end, !line[index].isBlank { index &+= 1 }
            } else {
                while index < end, line[index] != delimiter { index &+= 1 }
            }
            if stop < 0 { stop = index }
            while stop > start, line[stop &- 1].isBlank { stop &-= 1 }
            cells[found] = line.part(start, stop)
            found &+= 1
            if stop > start { filled = found }
            if index >= end { break }
            index &+= 1
        }
        (count, width) = (filled, found)
    }

    private mutating func closingQuote(_ line: Bytes, after opening: Int) -> Int? {
        var index = opening + 1
        while let quote = line.find(.quote, from: index) {
            guard quote + 1 < line.count, line[quote + 1] == .quote else { return quote }
            index = quote + 2
        }
        isOpen = true
        return nil
    }
}
