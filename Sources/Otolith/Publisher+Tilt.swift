extension Publisher where Output == Vector3 {
    /// The monitor's tilt rule, for any stream of gravity in g. It starts from unknown, and gives
    /// each change. A monitor also says unknown while its filter is too uncertain.
    ///
    ///     monitor.$deviceMotion.map(\.gravity).tilt(scheduler: scheduler)
    public func tilt(_ settings: Tilt.Settings = .init(), scheduler: some Scheduler)
        -> AnyPublisher<Tilt, Failure>
    {
        Deferred { changes(settings, scheduler: scheduler) }.eraseToAnyPublisher()
    }

    private func changes(_ settings: Tilt.Settings, scheduler: some Scheduler)
        -> some Publisher<Tilt, Failure>
    {
        let classes = scan(Tilt.unknown) { $0.next(gravity: $1, settings) }
            .removeDuplicates()
            .share()
        let settled = classes.debounce(for: .seconds(settings.hold), scheduler: scheduler).share()
        let isUnsettled = classes.map { _ in true }.merge(with: settled.map { _ in false })
        let givenUp = isUnsettled.removeDuplicates()
            .debounce(for: .seconds(settings.unsettled), scheduler: scheduler)
            .compactMap { $0 ? Tilt.unknown : nil }
        return settled.merge(with: givenUp)
            .scan((from: Tilt.unknown, to: Tilt.unknown)) { ($0.to, $1) }
            .compactMap { $0.from == $0.to ? nil : $0.to }
    }
}
