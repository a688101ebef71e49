/// A first-in, first-out ring that allocates only to grow.
@usableFromInline struct Queue<Element> {
    @usableFromInline var slots: [Element?] = []
    @usableFromInline var head = 0
    @usableFromInline var count = 0

    @inlinable init() {}

    @inlinable var isEmpty: Bool { count == 0 }

    @inlinable mutating func append(_ element: Element) {
        if count == slots.count {
            slots =
                Array(slots[head...] + slots[..<head]) + repeatElement(nil, count: max(count, 2))
            head = 0
        }
        slots[(head + count) % slots.count] = element
        count += 1
    }

    @inlinable mutating func popFirst() -> Element? {
        guard count > 0 else { return nil }
        let element = slots[head].take()
        head = (head + 1) % slots.count
        count -= 1
        return element
    }
}
