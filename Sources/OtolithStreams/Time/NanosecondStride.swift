/// A span of time in whole nanoseconds. Its arithmetic saturates, at about 292 years.
public struct NanosecondStride: SchedulerTimeIntervalConvertible, SignedNumeric, Comparable,
    Hashable, Codable, Sendable, ExpressibleByFloatLiteral
{
    public var nanoseconds: Int64

    @inlinable public init(nanoseconds: Int64) { self.nanoseconds = nanoseconds }

    /// A literal counts seconds.
    public init(integerLiteral seconds: Int) { self = .seconds(seconds) }

    /// A literal counts seconds.
    public init(floatLiteral seconds: Double) { self = .seconds(seconds) }

    /// A span of `source` seconds.
    public init?<T: BinaryInteger>(exactly source: T) {
        guard let seconds = Int(exactly: source) else { return nil }
        self = .seconds(seconds)
    }

    /// The number of nanoseconds, with its sign, as on Combine's strides.
    public var magnitude: Int { Int(clamping: nanoseconds) }

    public static func seconds(_ s: Int) -> Self { scaled(Int64(s), by: 1_000_000_000) }
    public static func milliseconds(_ ms: Int) -> Self { scaled(Int64(ms), by: 1_000_000) }
    public static func microseconds(_ us: Int) -> Self { scaled(Int64(us), by: 1_000) }
    @inlinable public static func nanoseconds(_ ns: Int) -> Self { Self(nanoseconds: Int64(ns)) }

    @inlinable @_disfavoredOverload
    package static func nanoseconds(_ ns: Int64) -> Self { Self(nanoseconds: ns) }

    /// The nearest whole number of nanoseconds. NaN is zero.
    public static func seconds(_ s: Double) -> Self {
        let limit: Int64 = s.isNaN ? 0 : s < 0 ? .min : .max
        return Self(nanoseconds: Int64(exactly: (s * 1e9).rounded()) ?? limit)
    }

    @inlinable public static func < (lhs: Self, rhs: Self) -> Bool {
        lhs.nanoseconds < rhs.nanoseconds
    }

    @inlinable public static func + (lhs: Self, rhs: Self) -> Self {
        let (sum, overflow) = lhs.nanoseconds.addingReportingOverflow(rhs.nanoseconds)
        return Self(nanoseconds: overflow ? (rhs.nanoseconds < 0 ? .min : .max) : sum)
    }

    @inlinable public static func - (lhs: Self, rhs: Self) -> Self {
        let (difference, overflow) = lhs.nanoseconds.subtractingReportingOverflow(rhs.nanoseconds)
        return Self(nanoseconds: overflow ? (rhs.nanoseconds < 0 ? .max : .min) : difference)
    }

    /// Multiplies as seconds, so that `stride * 2` is twice as long.
    public static func * (lhs: Self, rhs: Self) -> Self {
        let (seconds, rest) = rhs.nanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
        return scaled(lhs.nanoseconds, by: seconds)
            + .seconds(Double(lhs.nanoseconds) * Double(rest) / 1e18)
    }

    public static func *= (lhs: inout Self, rhs: Self) { lhs = lhs * rhs }

    private static func scaled(_ count: Int64, by unit: Int64) -> Self {
        let (product, overflow) = count.multipliedReportingOverflow(by: unit)
        return Self(nanoseconds: overflow ? ((count < 0) == (unit < 0) ? .max : .min) : product)
    }
}
