import Otolith
import OtolithShims
import OtolithSystem

/// What a source tells the subscriptions that listen to it.
enum Signal {
    case value(Value)
    case time(Int64)
    /// The times that follow are on a new clock.
    case restart
    /// The source cannot hear its sensor, and tells no time until it can.
    case stall
    case end(OtolithError?)
}

/// One subscription to a C stream: its clock, and the turns that its sources take at running it.
///
/// A source waits for its turn, so a slow callback slows the source. Inside a callback, waiting
/// could deadlock, so there the signal is left for the thread that has the turn.
final class Session: @unchecked Sendable {
    typealias Port = PassthroughSubject<Value, OtolithError>

    let clock = VirtualTimeScheduler()
    /// Whether the sources must tell the time between values.
    let isTimed: Bool
    /// Fires when every source that is left has stalled.
    let silence = PassthroughSubject<Void, Never>()

    private let lock = Lock()
    private var pending: [(port: Port, signal: Signal)] = []
    private var isBusy = true
    private var isClosed = false
    private var links: [AnyCancellable] = []
    // Only the thread that has the turn touches these.
    private var running: [(port: Port, signal: Signal)] = []
    private var origin: (source: Int64, clock: VirtualTimeScheduler.SchedulerTimeType)?
    private var openPorts = 0
    private var stalledPorts: [Port] = []

    /// How many of the host's callbacks this thread is inside.
    static var depth: Int32 { otolith_shim_callback_depth().pointee }

    /// The caller has the turn until it calls `start`.
    init(isTimed: Bool) { self.isTimed = isTimed }

    var isOpen: Bool { lock.withLock { !isClosed } }

    /// Makes the entrance for one source. `attach` connects that source to `post`.
    func port(attach: (Port) -> AnyCancellable) -> Port {
        let port = Port()
        openPorts += 1
        links.append(attach(port))
        return port
    }

    /// Takes over the subscription to the pipeline, and runs what the sources have said meanwhile.
    func start(_ link: AnyCancellable) {
        links.append(link)
        work()
    }

    func post(_ signal: Signal, to port: Port, mayWait: Bool) {
        let hasTurn = lock.withLock {
            while mayWait && isBusy && !isClosed { lock.wait() }
            guard !isClosed else { return false }
            pending.append((port, signal))
            return !exchange(&isBusy, with: true)
        }
        if hasTurn { work() }
    }

    /// No callback starts after this. Whoever has the turn takes the pipeline apart.
    func close() {
        let mayWait = Self.depth == 0
        let hasTurn = lock.withLock {
            isClosed = true
            lock.notifyAll()
            while mayWait && isBusy { lock.wait() }
            return !exchange(&isBusy, with: true)
        }
        if hasTurn { work() }
    }

    private func work() {
        otolith_shim_callback_depth().pointee += 1
        defer { otolith_shim_callback_depth().pointee -= 1 }
        while let isOpen = takeWork() {
            for (port, signal) in running where isOpen { run(signal, through: port) }
            running.removeAll(keepingCapacity: true)
            if !isOpen { for link in exchange(&links, with: []) { link.cancel() } }
        }
    }

    /// Returns whether the session is open, or gives up the turn if there is nothing to do.
    private func takeWork() -> Bool? {
        lock.withLock {
            guard !pending.isEmpty || isClosed && !links.isEmpty else {
                isBusy = false
                lock.notifyAll()
                return nil
            }
            swap(&pending, &running)
            return !isClosed
        }
    }

    private func run(_ signal: Signal, through port: Port) {
        if !stalledPorts.isEmpty { stalledPorts.removeAll { $0 === port } }
        switch signal {
        case .stall: stalledPorts.append(port)
        case .value(let value):
            advance(to: value.time)
            port.send(value)
        case .time(let time): advance(to: time)
        case .restart: origin = nil
        case .end(let error):
            port.send(completion: error.map { .failure($0) } ?? .finished)
            openPorts -= 1
            // No source is left to move the clock, and a throttle may hold a last value.
            if openPorts == 0 { clock.advance(to: .init(nanoseconds: .max)) }
        }
        if openPorts > 0 && stalledPorts.count == openPorts { silence.send() }
        if isTimed { clock.advance(by: .zero) }
    }

    private func advance(to time: Int64) {
        guard isTimed else { return }
        let origin = origin ?? (time, clock.now)
        self.origin = origin
        clock.advance(
            to: origin.clock.advanced(by: .nanoseconds(time) - .nanoseconds(origin.source)))
    }
}
