/// Whether a reducer needs more input.
@usableFromInline enum Progress { case more, done }

extension Publisher {
    /// Asks for everything, runs `step` on each value, and holds `answer` until it is wanted.
    @inlinable func fold<S: Subscriber>(
        _ name: String, to subscriber: S, step: @escaping (Output) -> Progress,
        answer: @escaping () -> S.Input?
    ) where S.Failure == Failure {
        fold(name, to: subscriber, mapError: { $0 }, step: { .success(step($0)) }, answer: answer)
    }

    @inlinable func tryFold<S: Subscriber>(
        _ name: String, to subscriber: S, step: @escaping (Output) throws -> Progress,
        answer: @escaping () -> S.Input?
    ) where S.Failure == any Error {
        fold(
            name, to: subscriber, mapError: { $0 }, step: { value in Result { try step(value) } },
            answer: answer)
    }

    @inlinable func fold<S: Subscriber>(
        _ name: String, to subscriber: S, mapError: @escaping (Failure) -> S.Failure,
        step: @escaping (Output) -> Result<Progress, S.Failure>, answer: @escaping () -> S.Input?
    ) {
        let outlet = Outlet(name, subscriber)
        let conclude = {
            if let answer = answer() { outlet.emit(answer) }
            if S.Input.self == Never.self { outlet.finish() } else { outlet.finishOnceAsked() }
        }
        outlet.consume(self) { link, value in
            switch step(value) {
            case .success(.more): break
            case .success(.done): if link.stop() { conclude() }
            case .failure(let error): outlet.abort(.failure(error))
            }
        } completion: {
            outlet.end($0.mapError(mapError), ifFinished: conclude)
        }
    }
}
