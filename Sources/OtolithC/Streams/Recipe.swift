import Otolith

/// How to build a C stream's pipeline, afresh for each subscription.
struct Recipe {
    typealias Flow = AnyPublisher<Value, OtolithError>

    /// Each stage nests a few calls, and the host's stack must hold them all.
    private static let mostStages = 256

    private(set) var build: (Session) -> Flow
    private(set) var isTimed = false
    private var stages = 1

    init(_ build: @escaping (Session) -> Flow) { self.build = build }

    /// Applies `rule` to each value: it changes the value, and returns whether to pass it on.
    /// `makeRule` runs for each subscription.
    func applying(_ makeRule: @escaping () -> (inout Value) throws(OtolithError) -> Bool)
        throws(OtolithError) -> Recipe
    {
        try adding { flow, session in
            let rule = makeRule()
            return flow.step { value throws(OtolithError) in
                var value = value
                guard session.isOpen else { return nil }
                return try rule(&value) ? value : nil
            }
        }
    }

    func removingDuplicates() throws(OtolithError) -> Recipe {
        try adding { flow, _ in Flow(flow.removeDuplicates { $0.hasSameNumbers(as: $1) }) }
    }

    func debounced(_ interval: Int64) throws(OtolithError) -> Recipe {
        try timed(interval) { Flow($0.debounce(for: .nanoseconds(interval), scheduler: $1)) }
    }

    func throttled(_ interval: Int64, latest: Bool) throws(OtolithError) -> Recipe {
        try timed(interval) {
            Flow($0.throttle(for: .nanoseconds(interval), scheduler: $1, latest: latest))
        }
    }

    func timingOut(_ interval: Int64) throws(OtolithError) -> Recipe {
        let error = OtolithError(
            .io,
            "The stream gave no value for \(Double(interval) / 1e9) s. "
                + "Check its source, or lengthen the timeout."
        )
        let stall = OtolithError(
            .io, "The stream's monitor has stalled, so no value can come. Its status says why.")
        return try timed(interval) {
            Flow($0.timeout(.nanoseconds(interval), scheduler: $1) { error })
        }.failing(onSilenceWith: stall)
    }

    func merged(with other: Recipe) throws(OtolithError) -> Recipe {
        try adding(other) { flow, session in Flow(flow.merge(with: other.build(session))) }
    }

    func combined(with other: Recipe) throws(OtolithError) -> Recipe {
        try adding(other) { flow, session in
            flow.combineLatest(other.build(session)).step { pair throws(OtolithError) in
                try pair.0.joined(with: pair.1)
            }
        }
    }

    private func failing(onSilenceWith error: OtolithError) -> Recipe {
        var recipe = self
        recipe.build = { [build] session in
            let alarm = Session.Port()
            let link = session.silence.sink { alarm.send(completion: .failure(error)) }
            let watched = build(session).handleEvents(
                receiveCompletion: { if case .finished = $0 { alarm.send(completion: .finished) } },
                receiveCancel: link.cancel)
            return Flow(watched.merge(with: alarm))
        }
        return recipe
    }

    private func timed(_ interval: Int64, _ stage: @escaping (Flow, VirtualTimeScheduler) -> Flow)
        throws(OtolithError) -> Recipe
    {
        guard interval >= 0 else {
            throw OtolithError(.invalid, "The interval is \(interval) ns. Pass zero or more.")
        }
        var recipe = try adding { stage($0, $1.clock) }
        recipe.isTimed = true
        return recipe
    }

    private func adding(_ other: Recipe? = nil, _ stage: @escaping (Flow, Session) -> Flow)
        throws(OtolithError) -> Recipe
    {
        var recipe = Recipe { [build] in stage(build($0), $0) }
        recipe.isTimed = isTimed || other?.isTimed == true
        recipe.stages = stages + (other?.stages ?? 0) + 1
        guard recipe.stages <= Self.mostStages else {
            throw OtolithError(
                .invalid,
                "A stream has at most \(Self.mostStages) sources and operators. Do more in one map."
            )
        }
        return recipe
    }
}

extension Publisher where Failure == OtolithError {
    fileprivate func step(_ rule: @escaping (Output) throws(OtolithError) -> Value?) -> Recipe.Flow
    {
        Recipe.Flow(
            tryCompactMap(rule).mapError { $0 as? OtolithError ?? OtolithError(.io, "\($0)") })
    }
}
