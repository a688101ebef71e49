/// A detector's settings.
package protocol NumericSettings {
    /// Adds each number to `row`, in the order in which the descriptor and otolith_core.h name them.
    mutating func list(in row: inout SettingRow)
}

/// Up to eight settings as numbers, with the rules that they must obey.
package struct SettingRow {
    package struct Cell: Sendable {
        package var value = 0.0
        package fileprivate(set) var range = 0.0...0.0
        /// A bit for each cell that must be greater.
        fileprivate var ceilings: UInt8 = 0
        /// Whether it may be left unset, as NaN.
        package fileprivate(set) var isOptional = false

        package var isValid: Bool { range.contains(value) || isOptional && value.isNaN }
    }

    package private(set) var count = 0
    private var isSource = false
    package var cells: Eight<Cell>

    @inline(never) package init() {
        cells = Eight(repeating: Cell())
    }

    /// Makes the next `list` copy the cells into the settings.
    mutating func rewind() { (count, isSource) = (0, true) }

    /// The first two cells that are in the wrong order.
    package var conflict: (lesser: Int, greater: Int)? {
        for lesser in 0..<count {
            for greater in 0..<count where cells[lesser].ceilings &>> greater & 1 == 1 {
                if cells[lesser].value >= cells[greater].value { return (lesser, greater) }
            }
        }
        return nil
    }

    package var isValid: Bool {
        conflict == nil && (0..<count).allSatisfy { cells[$0].isValid }
    }

    /// Returns the index of the setting's cell.
    @discardableResult @inline(never)
    mutating func add(_ value: inout Double, in range: ClosedRange<Double>) -> Int {
        if isSource { value = cells[count].value }
        cells[count] = Cell(value: value, range: range)
        count += 1
        return count - 1
    }

    @discardableResult @inline(never)
    mutating func add(optional value: inout Double?, in range: ClosedRange<Double>) -> Int {
        var number = value ?? .nan
        let index = add(&number, in: range)
        (value, cells[index].isOptional) = (number.isNaN ? nil : number, true)
        return index
    }

    /// A duration of up to a day.
    @discardableResult
    mutating func add(seconds value: inout Double) -> Int { add(&value, in: 0...86400) }

    @inline(never) mutating func require(_ lesser: Int, below greater: Int) {
        cells[lesser].ceilings |= 1 &<< UInt8(truncatingIfNeeded: greater)
    }
}
