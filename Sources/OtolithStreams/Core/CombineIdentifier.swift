import Synchronization

/// The identity of a subscriber or a subscription.
public struct CombineIdentifier: Hashable, Sendable, CustomStringConvertible {
    private static let next = Atomic<UInt64>(0)

    private let value: UInt64

    /// Makes a new identity.
    public init() { value = Self.next.add(1, ordering: .relaxed).oldValue }

    /// The identity of `object`.
    public init(_ object: AnyObject) { value = UInt64(UInt(bitPattern: ObjectIdentifier(object))) }

    public var description: String { "0x" + String(value, radix: 16) }
}

/// Something with a `CombineIdentifier`. Classes get one for free.
public protocol CustomCombineIdentifierConvertible {
    var combineIdentifier: CombineIdentifier { get }
}

extension CustomCombineIdentifierConvertible where Self: AnyObject {
    public var combineIdentifier: CombineIdentifier { CombineIdentifier(self) }
}
