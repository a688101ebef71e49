/// A connection that lasts while anyone who has joined it has not cancelled.
@usableFromInline final class SharedConnection {
    /// One subscriber's share, which is given up at most once.
    @usableFromInline final class Seat {
        fileprivate let connection: SharedConnection
        fileprivate var isTaken = true

        fileprivate init(_ connection: SharedConnection) { self.connection = connection }

        /// A subscription that also gives up this seat when it is cancelled.
        @usableFromInline func wrapping(_ subscription: any Subscription) -> any Subscription {
            SeatedSubscription(seat: self, base: subscription)
        }
    }

    private struct SeatedSubscription: Subscription, CustomStringConvertible {
        let seat: Seat
        let base: any Subscription

        var combineIdentifier: CombineIdentifier { base.combineIdentifier }
        var description: String { String(describing: base) }

        func request(_ demand: Subscribers.Demand) { base.request(demand) }

        func cancel() {
            seat.connection.leave(seat)
            base.cancel()
        }
    }

    private let lock = StreamLock()
    private var seats = 0
    private var isConnected = false
    /// Counts disconnections, so that one which happens during `connect` is noticed.
    private var epoch = 0
    private var connection: (any Cancellable)?

    @usableFromInline func join() -> Seat {
        lock.withLock { seats += 1 }
        return Seat(self)
    }

    @usableFromInline func connectIfNeeded(_ connect: () -> any Cancellable) {
        let started: Int? = lock.withLock {
            guard seats > 0, !isConnected else { return nil }
            isConnected = true
            return epoch
        }
        guard let started else { return }
        let made = connect()
        let isWanted = lock.withLock {
            if epoch == started { connection = made }
            return epoch == started
        }
        if !isWanted { made.cancel() }
    }

    private func leave(_ seat: Seat) {
        let ended: (any Cancellable)? = lock.withLock {
            guard exchange(&seat.isTaken, with: false) else { return nil }
            seats -= 1
            guard seats == 0 else { return nil }
            isConnected = false
            epoch += 1
            return connection.take()
        }
        ended?.cancel()
    }
}
