extension Publisher<Vector3, Never> {
    /// The tilt rule over a stream of gravity vectors. It starts from unknown, and gives changes.
    ///
    ///     class    A A B A A A A B B B B C A C A C A C A C A A A A
    ///     tilt               A         B         unknown         A
    ///                    |hold|   |hold| |unsettled|        |hold|
    func tilt(_ settings: Tilt.Settings, scheduler: VirtualTimeScheduler)
        -> some Publisher<Tilt, Never>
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
