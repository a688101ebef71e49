import OtolithSystem

extension Monitor {
    /// The events of these kinds, whose detectors run while there is a subscriber. It finishes at
    /// a stop or the source's end, and fails as `wait` does.
    ///
    /// A subscriber that asks slowly, such as a `for try await` loop, is a slow host: it loses
    /// nothing in silence, and a replay waits for it.
    /// - Parameter autostart: Whether a monitor that is not running runs for the subscriber.
    public func events(_ kinds: Event.Kind, autostart: Bool = false)
        -> AnyPublisher<Event, OtolithError>
    {
        AnyPublisher(Events(monitor: self, owned: autostart ? self : nil, kinds: kinds))
    }
}

private struct Events: Publisher {
    typealias Output = Event
    typealias Failure = OtolithError

    weak var monitor: Monitor?
    /// The monitor, if subscribers start it and so must keep it.
    let owned: Monitor?
    let kinds: Event.Kind

    func receive<S: Subscriber>(subscriber: S) where S.Input == Event, S.Failure == OtolithError {
        guard let monitor else { return Empty().subscribe(subscriber) }
        do { try monitor.requireOwnProcess() } catch {
            return Fail(error: error).subscribe(subscriber)
        }
        if owned != nil && monitor.delivery.isEnding {
            // The other subscribers hear of the end first, wherever this thread may wait for them.
            _ = try? monitor.wait()
            monitor.halt()
        }
        let feed = EventFeed(monitor.delivery)
        let stopOrRelease = monitor.stops.map { _ in }.append(())
        feed.events.prefix(untilOutputFrom: stopOrRelease).subscribe(subscriber)
        feed.listen(to: kinds, of: monitor)
        if let owned, owned.status == .stopped { feed.run(owned) }
    }
}

/// One subscriber's events. They wait here for its demand, and pause the delivery when too many do.
private final class EventFeed {
    private static let lookAhead = 16

    private let delivery: Delivery
    private let arrivals = PassthroughSubject<Event, Never>()
    private let lock = Lock()
    private var backlog = 0
    private var isPausing = false
    /// Set once nothing more is taken.
    private var outcome: Result<Void, OtolithError>?
    private var isCancelled = false
    private var link: AnyCancellable?
    private var started: Monitor?

    init(_ delivery: Delivery) { self.delivery = delivery }

    /// A failure would overtake the buffer, so it is appended.
    var events: some Publisher<Event, OtolithError> {
        var buffer = arrivals.buffer(size: .max, prefetch: .byRequest, whenFull: .dropNewest)
        buffer.finishesUnasked = true
        return
            buffer
            .handleEvents(
                receiveOutput: { [self] _ in change { backlog -= 1 } }, receiveCancel: cancel
            )
            .setFailureType(to: OtolithError.self)
            .append(
                Deferred { [self] () -> AnyPublisher<Event, OtolithError> in
                    guard case .failure(let error) = lock.withLock({ outcome }) else {
                        return AnyPublisher(Empty())
                    }
                    return AnyPublisher(Fail(error: error))
                })
    }

    func listen(to kinds: Event.Kind, of monitor: Monitor) {
        let link = monitor.subscription(to: kinds.union(.status)) { [self] event in
            if kinds.contains(event.kind) {
                change { backlog += 1 }
                arrivals.send(event)
            }
            if event.isEnd { end(event.outcome) }
        }
        lock.withLock { if outcome == nil { self.link = link } }
        withExtendedLifetime(link) { delivery.ending.map(end) ?? () }
    }

    func run(_ monitor: Monitor) {
        do { try monitor.start() } catch { return end(.failure(error)) }
        let isTooLate = lock.withLock {
            started = monitor
            return isCancelled
        }
        if isTooLate { monitor.halt() }
    }

    private func end(_ result: Result<Void, OtolithError>) {
        let link = change {
            outcome = outcome ?? result
            return self.link.take()
        }
        link?.cancel()
        arrivals.send(completion: .finished)
    }

    private func cancel() {
        end(.success(()))
        lock.withLock {
            isCancelled = true
            return started
        }?.halt()
    }

    private func change<Value>(_ body: () -> Value) -> Value {
        lock.withLock {
            let value = body()
            if isPausing != (outcome == nil && backlog >= Self.lookAhead) {
                isPausing.toggle()
                delivery.setPaused(isPausing)
            }
            return value
        }
    }
}
