/// A publisher of one result. Its closure runs once, at creation, and the first result is kept.
public final class Future<Output, Failure: Error>: Publisher {
    public typealias Promise = (Result<Output, Failure>) -> Void

    private let lock = StreamLock()
    private var result: Result<Output, Failure>?
    private var waiters: [Int: Promise] = [:]
    private var lastKey = 0

    public init(_ attemptToFulfill: @escaping (@escaping Promise) -> Void) {
        attemptToFulfill(fulfill)
    }

    public func receive<S: Subscriber>(subscriber: S)
    where S.Input == Output, S.Failure == Failure {
        let outlet = Outlet("Future", subscriber)
        let deliver: Promise = { result in
            switch result {
            case .success(let value):
                outlet.emit(value)
                outlet.finish()
            case .failure(let error):
                outlet.abort(.failure(error))
            }
        }
        let (known, key) = lock.withLock {
            lastKey += 1
            if result == nil { waiters[lastKey] = deliver }
            return (result, lastKey)
        }
        outlet.adopt(AnyCancellable { self.lock.replace { self.waiters.removeValue(forKey: key) } })
        outlet.open()
        if let known { deliver(known) }
    }

    private func fulfill(_ result: Result<Output, Failure>) {
        let waiting: [Int: Promise] = lock.withLock {
            guard self.result == nil else { return [:] }
            self.result = result
            return exchange(&waiters, with: [:])
        }
        for (_, deliver) in waiting.sorted(by: { $0.key < $1.key }) { deliver(result) }
    }
}

extension Future: @unchecked Sendable where Output: Sendable {}
