import Glibc
import Otolith
import OtolithSystem

/// Set by the first SIGINT, SIGTERM or SIGHUP, so that the sensor is put back as it was found.
nonisolated(unsafe) private var interruption: Wakeup?
nonisolated(unsafe) private var interruptedAt: Int64 = 0

/// Runs a monitor on the main thread for a command.
enum MonitorRun {
    static let duration = Command.Option(
        name: "duration", value: "SECONDS", help: "stop after this long, in the source's time")

    static var isInterrupted: Bool { interruptedAt != 0 }

    /// A descriptor that is readable once a signal has come.
    static var signals: Int32 { interruption?.descriptor ?? -1 }

    /// Hands each event of these kinds, and each status, to `handle`, until the source ends, the
    /// `--duration` is over or a signal comes. Throws if the source or the recording fails.
    static func run(
        _ arguments: Arguments, configuration: Monitor.Configuration, kinds: Monitor.Event.Kind,
        handle: @escaping (Monitor.Event) -> Void
    ) throws {
        let source = try arguments.source
        let limit = try arguments.number(duration.name, in: 0...1e9).flatMap(nanoseconds)
        let monitor = try Monitor(source, configuration: configuration)
        var isOver = false
        let heard = kinds.union(limit == nil ? [.status] : [.status, .deviceMotion])
        _ = try monitor.listen(to: heard) { event in
            isOver = isOver || event.elapsed > limit ?? .max
            guard !isOver else { return }
            if event.kind == .status || kinds.contains(event.kind) { handle(event) }
            isOver = event.isEnd
        }
        var sources = try [monitor.descriptor(), catchSignals()].map {
            pollfd(fd: $0, events: Int16(POLLIN), revents: 0)
        }
        let cleanUp = Console.beforeExit
        Console.beforeExit = {
            monitor.halt()
            cleanUp()
        }
        try monitor.start()

        // A silent sensor has no time of its own, so the wall clock ends its run.
        var deadline: Int64?
        if case .sensor = source.kind { deadline = limit.map { monotonicNow() + $0 } }
        while !isOver && sources[1].revents == 0 {
            let left = deadline.map { $0 - monotonicNow() }
            if let left, left <= 0 { break }
            poll(&sources, 2, left.map { Int32(clamping: $0 / 1_000_000 + 1) } ?? -1)
            try monitor.dispatch()
        }
        try monitor.stop()
    }

    /// Returns a descriptor that a signal makes readable. Another ends the tool at once, unless it
    /// comes within a second, as `timeout` sends each twice.
    private static func catchSignals() throws(OtolithError) -> Int32 {
        let wakeup = try Wakeup()
        interruption = wakeup
        signal(SIGPIPE, SIG_IGN)
        for number in [SIGINT, SIGTERM, SIGHUP] {
            let before = signal(number) { number in
                let now = monotonicNow()
                interruptedAt = interruptedAt == 0 ? now : interruptedAt
                if now - interruptedAt > 1_000_000_000 {
                    signal(number, SIG_DFL)
                    raise(number)
                }
                interruption?.signal()
            }
            // Under nohup, a hang-up stays ignored.
            if number == SIGHUP && before != nil { signal(number, before) }
        }
        return wakeup.descriptor
    }
}
