import OtolithSystem

/// A published property of a monitor: `monitor.tilt` is the value, and `monitor.$tilt` gives the
/// present value and then each change.
///
/// Unlike `@Published`, it is already current when subscribers are called, and subscribing is what
/// runs its detector. The publisher finishes when the monitor is released.
@propertyWrapper public struct Reported<Value> {
    private let kind: Event.Kind
    private let field: KeyPath<Monitor.State, Value>

    init(_ kind: Monitor.Event.Kind, _ field: KeyPath<Monitor.State, Value>) {
        self.kind = kind
        self.field = field
    }

    @available(*, unavailable, message: "Read the property through its monitor")
    public var wrappedValue: Value { fatalError() }

    @available(*, unavailable, message: "Read the property through its monitor")
    public var projectedValue: AnyPublisher<Value, Never> { fatalError() }

    public static subscript(
        _enclosingInstance monitor: Monitor, wrapped wrapped: KeyPath<Monitor, Value>,
        storage storage: KeyPath<Monitor, Self>
    ) -> Value {
        monitor.state[keyPath: monitor[keyPath: storage].field]
    }

    public static subscript(
        _enclosingInstance monitor: Monitor,
        projected projected: KeyPath<Monitor, AnyPublisher<Value, Never>>,
        storage storage: KeyPath<Monitor, Self>
    ) -> AnyPublisher<Value, Never> {
        let (kind, field) = (monitor[keyPath: storage].kind, monitor[keyPath: storage].field)
        return Deferred { [weak monitor] in
            let subject = CurrentValueSubject<Value, Never>(Monitor.State()[keyPath: field])
            let lock = Lock()
            var hasEvent = false
            let feed = monitor?.feed(subject, from: kind) { event in
                lock.withLock { hasEvent = true }
                return event.state[keyPath: field]
            }
            // Read after subscribing, so that no change falls between the two.
            if let state = monitor?.state {
                lock.withLock { if !hasEvent { subject.send(state[keyPath: field]) } }
            } else {
                subject.send(completion: .finished)
            }
            return subject.handleEvents(receiveCancel: { feed?.cancel() })
        }.eraseToAnyPublisher()
    }
}

extension Monitor: ObservableObject {
    /// The events of these kinds, whose detectors run while there is a subscriber. It finishes when
    /// the monitor is released.
    public func events(_ kinds: Event.Kind) -> AnyPublisher<Event, Never> {
        Deferred { [weak self] in
            let subject = PassthroughSubject<Event, Never>()
            let feed = self?.feed(subject, from: kinds) { $0 }
            if feed == nil { subject.send(completion: .finished) }
            return subject.handleEvents(receiveCancel: { feed?.cancel() })
        }.eraseToAnyPublisher()
    }

    /// Fires for each change of the status, and of what `Configuration.detect` names.
    public var objectWillChange: AnyPublisher<Void, Never> {
        events(detected.union(.status)).map { _ in }.eraseToAnyPublisher()
    }

    fileprivate func feed<Target: Subject>(
        _ subject: Target, from kinds: Event.Kind, _ value: @escaping (Event) -> Target.Output
    ) -> AnyCancellable {
        let ending = AnyCancellable { subject.send(completion: .finished) }
        return subscription(to: kinds) { event in
            withExtendedLifetime(ending) { subject.send(value(event)) }
        }
    }

    func subscription(to kinds: Event.Kind, _ handler: @escaping (Event) -> Void) -> AnyCancellable
    {
        let id = try? listen(to: kinds, handler)
        return AnyCancellable { [weak self] in if let id { _ = try? self?.stopListening(id) } }
    }
}
