import OtolithSystem

/// A published property of a monitor: `monitor.tilt` is the value, and `monitor.$tilt` gives the
/// present value and then each change.
///
/// Unlike `@Published`, it is already current when subscribers are called, and subscribing is what
/// runs its detector. A stop is a change too, told inside `stop`. The publisher finishes when the
/// monitor is released. `$deviceMotion` gives nothing while there is no data.
@propertyWrapper public struct Reported<Value: Equatable> {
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
            let feed = monitor?.feed(subject, from: kind) { state, isStop in
                lock.withLock { hasEvent = true }
                let value = state[keyPath: field]
                return isStop && value == subject.value ? nil : value
            }
            // Read after subscribing, so that no change falls between the two.
            if let state = monitor?.state {
                lock.withLock { if !hasEvent { subject.send(state[keyPath: field]) } }
            } else {
                subject.send(completion: .finished)
            }
            // The other values have a state for "unknown", but zero gravity would pass for a pose.
            return subject.filter { ($0 as? DeviceMotion)?.gravity != .zero }
                .handleEvents(receiveCancel: { feed?.cancel() })
        }.eraseToAnyPublisher()
    }
}

extension Monitor: ObservableObject {
    /// Fires for each change of the status, and of what `Configuration.detect` names.
    public var objectWillChange: AnyPublisher<Void, Never> {
        Deferred { [weak self, detected] in
            let subject = PassthroughSubject<Void, Never>()
            let feed = self?.feed(subject, from: detected.union(.status)) { _, _ in () }
            if feed == nil { subject.send(completion: .finished) }
            return subject.handleEvents(receiveCancel: { feed?.cancel() })
        }.eraseToAnyPublisher()
    }

    /// Sends what `value` makes of the state after each event and each stop, until the release.
    fileprivate func feed<Target: Subject>(
        _ subject: Target, from kinds: Event.Kind,
        _ value: @escaping (State, _ isStop: Bool) -> Target.Output?
    ) -> AnyCancellable {
        let onStop = stops.sink { _ in
            subject.send(completion: .finished)
        } receiveValue: {
            value($0, true).map(subject.send)
        }
        return subscription(to: kinds) { event in
            withExtendedLifetime(onStop) { _ = value(event.state, false).map(subject.send) }
        }
    }

    func subscription(to kinds: Event.Kind, _ handler: @escaping (Event) -> Void) -> AnyCancellable
    {
        let id = try? listen(to: kinds, handler)
        return AnyCancellable { [weak self] in if let id { _ = try? self?.stopListening(id) } }
    }
}
