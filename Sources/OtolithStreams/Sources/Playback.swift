/// The subscription of every publisher whose values are known beforehand.
///
/// It looks one value ahead, so it completes after the last without waiting for more demand.
final class Playback<Values: IteratorProtocol, Downstream: Subscriber>: Subscription,
    CustomStringConvertible
where Values.Element == Downstream.Input {
    private let lock = StreamLock()
    private let name: String
    private let completion: Subscribers.Completion<Downstream.Failure>
    private var active: (downstream: Downstream, content: Any?)?
    private var demand = Subscribers.Demand.none
    private var isPlaying = false
    // Only the thread that is playing touches these.
    private var next: Values.Element?
    private var rest: Values

    /// While it is active, the subscription describes itself as `content`, if there is any.
    static func play(
        _ values: Values, then completion: Subscribers.Completion<Downstream.Failure> = .finished,
        to downstream: Downstream, name: String, content: Any? = nil
    ) {
        var rest = values
        guard let first = rest.next() else { return downstream.receiveOnly(completion) }
        downstream.receive(
            subscription: Playback(name, first, rest, completion, (downstream, content)))
    }

    private init(
        _ name: String, _ first: Values.Element, _ rest: Values,
        _ completion: Subscribers.Completion<Downstream.Failure>, _ active: (Downstream, Any?)
    ) {
        self.name = name
        next = first
        self.rest = rest
        self.completion = completion
        self.active = active
    }

    var description: String { lock.withLock { active?.content }.map { "\($0)" } ?? name }

    func request(_ more: Subscribers.Demand) {
        let wasPlaying = lock.withLock {
            demand += more
            return exchange(&isPlaying, with: true)
        }
        guard !wasPlaying else { return }
        while let downstream = spendOrPause(), let value = next {
            next = rest.next()
            let more = downstream.receive(value)
            lock.withLock { demand += more }
            if next == nil {
                lock.withLock { active.take() }?.downstream.receive(completion: completion)
            }
        }
    }

    func cancel() { lock.replace { active.take() } }

    private func spendOrPause() -> Downstream? {
        lock.withLock {
            isPlaying = active != nil && demand > 0
            demand -= 1
            return isPlaying ? active?.downstream : nil
        }
    }
}

extension Subscriber {
    func receiveOnly(value: Input, name: String) {
        Playback.play(CollectionOfOne(value).makeIterator(), to: self, name: name)
    }
}
