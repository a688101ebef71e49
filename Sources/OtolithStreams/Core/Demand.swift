extension Subscribers {
    /// How many values a subscriber will accept.
    ///
    /// Arithmetic never traps: it overflows to `unlimited` and stops at `none`.
    public struct Demand: Hashable, Comparable, Codable, Sendable, CustomStringConvertible {
        /// The count, or `Int.max + 1` for unlimited.
        @usableFromInline let rawValue: UInt

        @inlinable init(rawValue: UInt) { self.rawValue = min(rawValue, UInt(Int.max) + 1) }

        @inlinable public static var unlimited: Demand { Demand(rawValue: .max) }
        @inlinable public static var none: Demand { Demand(rawValue: 0) }

        /// At most `value` values. A negative number means none.
        @inlinable public static func max(_ value: Int) -> Demand {
            Demand(rawValue: UInt(clamping: value))
        }

        /// The number of values, or nil if it is unlimited.
        @inlinable public var max: Int? { Int(exactly: rawValue) }

        public var description: String { max.map { "max(\($0))" } ?? "unlimited" }

        public init(from decoder: any Decoder) throws {
            self.init(rawValue: try decoder.singleValueContainer().decode(UInt.self))
        }

        public func encode(to encoder: any Encoder) throws {
            var container = encoder.singleValueContainer()
            try container.encode(rawValue)
        }

        @inlinable public static func + (lhs: Demand, rhs: Demand) -> Demand {
            let (sum, overflow) = lhs.rawValue.addingReportingOverflow(rhs.rawValue)
            return overflow ? .unlimited : Demand(rawValue: sum)
        }

        @inlinable public static func - (lhs: Demand, rhs: Demand) -> Demand {
            if lhs == .unlimited { return lhs }
            return lhs > rhs ? Demand(rawValue: lhs.rawValue &- rhs.rawValue) : .none
        }

        @inlinable public static func + (lhs: Demand, rhs: Int) -> Demand {
            let amount = Demand(rawValue: rhs.magnitude)
            return rhs < 0 ? lhs - amount : lhs + amount
        }

        @inlinable public static func - (lhs: Demand, rhs: Int) -> Demand {
            let amount = Demand(rawValue: rhs.magnitude)
            return rhs < 0 ? lhs + amount : lhs - amount
        }

        @inlinable public static func * (lhs: Demand, rhs: Int) -> Demand {
            let (product, overflow) = lhs.rawValue.multipliedReportingOverflow(
                by: UInt(clamping: rhs))
            return overflow || lhs == .unlimited ? .unlimited : Demand(rawValue: product)
        }

        @inlinable public static func += (lhs: inout Demand, rhs: Demand) { lhs = lhs + rhs }
        @inlinable public static func += (lhs: inout Demand, rhs: Int) { lhs = lhs + rhs }
        @inlinable public static func -= (lhs: inout Demand, rhs: Demand) { lhs = lhs - rhs }
        @inlinable public static func -= (lhs: inout Demand, rhs: Int) { lhs = lhs - rhs }
        @inlinable public static func *= (lhs: inout Demand, rhs: Int) { lhs = lhs * rhs }

        @inlinable public static func == (lhs: Demand, rhs: Demand) -> Bool {
            lhs.rawValue == rhs.rawValue
        }

        @inlinable public static func < (lhs: Demand, rhs: Demand) -> Bool {
            lhs.rawValue < rhs.rawValue
        }

        @inlinable public static func == (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue == rhs }
        @inlinable public static func != (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue != rhs }
        @inlinable public static func < (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue < rhs }
        @inlinable public static func <= (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue <= rhs }
        @inlinable public static func > (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue > rhs }
        @inlinable public static func >= (lhs: Demand, rhs: Int) -> Bool { lhs.rawValue >= rhs }

        @inlinable public static func == (lhs: Int, rhs: Demand) -> Bool { lhs == rhs.rawValue }
        @inlinable public static func != (lhs: Int, rhs: Demand) -> Bool { lhs != rhs.rawValue }
        @inlinable public static func < (lhs: Int, rhs: Demand) -> Bool { lhs < rhs.rawValue }
        @inlinable public static func <= (lhs: Int, rhs: Demand) -> Bool { lhs <= rhs.rawValue }
        @inlinable public static func > (lhs: Int, rhs: Demand) -> Bool { lhs > rhs.rawValue }
        @inlinable public static func >= (lhs: Int, rhs: Demand) -> Bool { lhs >= rhs.rawValue }
    }
}
