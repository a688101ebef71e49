import Glibc
import OtolithModel

/// How a table's rows get their times.
struct Clock {
    enum Source {
        /// Row after row, in nanoseconds.
        case rows(period: Double)
        /// A number times a power of ten is nanoseconds, exactly.
        case decimal(column: Int, point: UInt8, power: Int)
        /// A number less `origin`, times `tick`, is nanoseconds.
        case ticks(column: Int, point: UInt8, tick: Double, origin: Double)
        /// Seconds in one column and nanoseconds in the next, as ROS has them.
        case split(column: Int, nanoseconds: Int)
        case text(column: Int)
    }

    var source: Source
    /// Where the source's columns are, if in a file of their own with a row for each of the table's.
    var table: Table?
    /// The usual time from one row to the next, in nanoseconds; nil if one row is all there is.
    var period: Double?
    /// That of a column of numbers.
    var unit: Unit?
    /// Whether the clock is so coarse that rows must be spread over each of its steps.
    var isCoarse = false
    /// Rows that follow each other within these nanoseconds share a step of a coarse clock.
    var nearness: Int64 = 0
    /// Whether the newest row comes first.
    var isReversed = false
    /// Whether the times start again at midnight.
    var isTimeOfDay = false
    var finding: Finding
    /// Thrown unless the gyroscope bears the unit out.
    var doubt: OtolithError?
    var notes: [String] = []
}

extension Clock.Source {
    /// `first` is the column's first number.
    init(column: Int, point: UInt8, unit: Unit, first: Double) {
        let tick = unit.factor * 1e9
        let power = log10(tick).rounded()
        if abs(first * tick) > 4e18 {
            // Whole gigaseconds, so that the other files of the log get the same origin.
            let origin = (first * tick / 1e18).rounded(.down) * 1e18 / tick
            self = .ticks(column: column, point: point, tick: tick, origin: origin)
        } else if abs(tick / pow(10, power) - 1) < 1e-12, let power = Int(exactly: power) {
            self = .decimal(column: column, point: point, power: power)
        } else {
            self = .ticks(column: column, point: point, tick: tick, origin: 0)
        }
    }

    var hasColumn: Bool { if case .rows = self { false } else { true } }

    var columns: [Int] {
        switch self {
        case .rows: []
        case .decimal(let column, _, _), .ticks(let column, _, _, _), .text(let column): [column]
        case .split(let column, let nanoseconds): [column, nanoseconds]
        }
    }

    /// `Row.noTime` where the time is missing or absurd; nil where the cell is text.
    @inline(__always)
    func time(in cells: borrowing Cells, row: Int) -> Int64? {
        let time: Int64?
        switch self {
        case .rows(let period):
            time = Int64(exactly: (Double(row) * period).rounded())
        case .decimal(let column, let point, let power):
            let cell = cells[column]
            guard let number = Numeral(cell, point: point) ?? Numeral(loose: cell, point: point)
            else { return Self.missing(cell) }
            time = number.scaled(byTenTo: power)
        case .ticks(let column, let point, let tick, let origin):
            guard let value = Double(loose: cells[column], point: point) else {
                return Self.missing(cells[column])
            }
            time = Int64(exactly: ((value - origin) * tick).rounded())
        case .split(let column, let nanoseconds):
            guard let whole = Numeral(cells[column]), let part = Numeral(cells[nanoseconds]) else {
                return Self.missing(cells[column])
            }
            time = whole.scaled(byTenTo: 9).flatMap { whole in
                part.scaled(byTenTo: 0).map { whole &+ $0 }
            }
        case .text(let column):
            guard let text = ClockText(cells[column]) else { return Self.missing(cells[column]) }
            time = text.nanoseconds
        }
        guard let time, time.magnitude <= Row.timeLimit else { return Row.noTime }
        return time
    }

    private static func missing(_ cell: Bytes) -> Int64? {
        cell.isAbsent || Double(cell: cell) != nil ? Row.noTime : nil
    }
}
