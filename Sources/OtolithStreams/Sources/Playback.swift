/// The subscription of every publisher whose values are known beforehand.
///
/// It looks one value ahead, so it completes after the last without waiting for more demand. It is
/// made of closures, since a generic class is not specialised behind `any Subscription`.
@usableFromInline final class Playback: Subscription, CustomStringConvertible {
    /// Delivers the next value.
    @usableFromInline typealias Deliver = () -> (more: Subscribers.Demand, wasLast: Bool)

    private let lock = StreamLock()
    private let name: String
    @exclusivity(unchecked)
    private var active: (deliver: Deliver, complete: () -> Void, content: Any?)?
    @exclusivity(unchecked) private var demand = Subscribers.Demand.none
    @exclusivity(unchecked) private var isPlaying = false

    /// While it is active, the subscription describes itself as `content`, if there is any.
    @inlinable static func play<Values: IteratorProtocol, Downstream: Subscriber>(
        _ values: Values, then completion: Subscribers.Completion<Downstream.Failure> = .finished,
        to downstream: Downstream, name: String, content: Any? = nil
    ) where Values.Element == Downstream.Input {
        var rest = values
        guard let first = rest.next() else { return downstream.receiveOnly(completion) }
        // Only the thread that is playing touches this.
        var coming = (next: first, rest: rest)
        let playback = Playback(name, content: content) {
            let (value, following) = (coming.next, coming.rest.next())
            if let following { coming.next = following }
            return (downstream.receive(value), following == nil)
        } complete: {
            downstream.receive(completion: completion)
        }
        downstream.receive(subscription: playback)
    }

    @usableFromInline
    init(_ name: String, content: Any?, deliver: @escaping Deliver, complete: @escaping () -> Void)
    {
        (self.name, active) = (name, (deliver, complete, content))
    }

    @usableFromInline var description: String {
        lock.withLock { active?.content }.map { "\($0)" } ?? name
    }

    @usableFromInline func request(_ more: Subscribers.Demand) {
        let wasPlaying = lock.withLock {
            demand += more
            return exchange(&isPlaying, with: true)
        }
        guard !wasPlaying else { return }
        while let (more, wasLast) = spendOrPause()?() {
            lock.withLock { demand += more }
            if wasLast { lock.withLock { active.take() }?.complete() }
        }
    }

    @usableFromInline func cancel() { lock.replace { active.take() } }

    private func spendOrPause() -> Deliver? {
        lock.withLock {
            isPlaying = active != nil && demand > 0
            demand -= 1
            return isPlaying ? active?.deliver : nil
        }
    }
}

extension Subscriber {
    @inlinable func receiveOnly(value: Input, name: String) {
        Playback.play(CollectionOfOne(value).makeIterator(), to: self, name: name)
    }
}
