/// The bounded queue between the pipeline and the host. Device motions drop their oldest; state
/// changes have a queue of their own, and when that overflows the current states follow.
struct EventQueue: ~Copyable {
    /// More events than one input, or one overflow, can give.
    private static let headroom = 32

    private var motions = Ring(capacity: 128)
    private var changes = Ring(capacity: 512)
    private var sequence: UInt64 = 0
    private var lostMotions: UInt64 = 0
    private var overflow: (kinds: Event.Kind, count: UInt64, newest: Event)?

    var count: Int { motions.count + changes.count }

    /// Whether one more input is sure to lose nothing.
    var hasRoom: Bool { min(motions.room, changes.room) > Self.headroom }

    mutating func append(_ event: Event) {
        if event.kind == .deviceMotion {
            if motions.room == 0 {
                _ = motions.removeFirst()
                lostMotions += 1
            }
            motions.append(numbered(event))
            overflow?.newest = event
        } else if overflow == nil && changes.room > 0 {
            changes.append(numbered(event))
        } else {
            sequence += 1
            overflow = (event.kind.union(overflow?.kinds ?? []), (overflow?.count ?? 0) + 1, event)
        }
    }

    mutating func removeFirst() -> Event? {
        if let motion = motions.firstSequence, motion < changes.firstSequence ?? .max {
            var event = motions.removeFirst()
            event?.lost = lostMotions
            lostMotions = 0
            return event
        }
        let event = changes.removeFirst()
        if changes.room > Self.headroom { catchUp() }
        return event
    }

    mutating func removeAll() {
        while motions.removeFirst() != nil || changes.removeFirst() != nil {}
        (sequence, lostMotions, overflow) = (0, 0, nil)
    }

    /// The status comes last, because hosts stop listening when it says that the source has ended.
    private mutating func catchUp() {
        guard let (kinds, count, newest) = overflow.take() else { return }
        for (_, kind) in Event.Kind.named.dropFirst() + Event.Kind.named.prefix(1)
        where kind == .overflow || kinds.contains(kind) {
            var event = newest
            (event.kind, event.lost) = (kind, count)
            changes.append(numbered(event))
        }
    }

    private mutating func numbered(_ event: Event) -> Event {
        var event = event
        sequence += 1
        event.sequence = sequence
        return event
    }
}

/// First in, first out, in memory that is allocated once.
private struct Ring: ~Copyable {
    private let slots: UnsafeMutablePointer<Event>
    private let capacity: Int
    private var head = 0
    private(set) var count = 0

    init(capacity: Int) {
        self.capacity = capacity
        slots = .allocate(capacity: capacity)
    }

    deinit {
        for offset in 0..<count { (slots + (head + offset) % capacity).deinitialize(count: 1) }
        slots.deallocate()
    }

    var room: Int { capacity - count }

    var firstSequence: UInt64? { count == 0 ? nil : slots[head].sequence }

    /// There must be room.
    mutating func append(_ event: Event) {
        (slots + (head + count) % capacity).initialize(to: event)
        count += 1
    }

    mutating func removeFirst() -> Event? {
        guard count > 0 else { return nil }
        let event = (slots + head).move()
        count -= 1
        // A host that keeps up then touches only the first page.
        head = count == 0 ? 0 : (head + 1) % capacity
        return event
    }
}
