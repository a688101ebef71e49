import Glibc
import OtolithIIO
import OtolithLogs

extension Monitor {
    /// Where the samples come from.
    public struct Source: Hashable, Sendable, ExpressibleByStringLiteral {
        package enum Kind: Hashable {
            case sensor(uri: String?)
            case files([String])
            case demo
            case push
        }

        package let kind: Kind

        private init(kind: Kind) { self.kind = kind }

        /// This machine's sensor.
        public static let sensor = Source(kind: .sensor(uri: nil))
        /// A simulated IMU that moves through every state.
        public static let demo = Source(kind: .demo)
        /// Samples that the program hands to `Monitor.push`.
        public static let push = Source(kind: .push)

        /// Reads a source as the command line does: nothing for this machine's sensor, a libiio
        /// URI, `demo`, `push`, or files and folders. Write `./demo` for a file of that name.
        public init(_ words: [String]) {
            let schemes = ["local:", "ip:", "usb:", "serial:", "xml:"]
            switch words {
            case []: self = .sensor
            case ["demo"]: self = .demo
            case ["push"]: self = .push
            case _ where words.count == 1 && schemes.contains { words[0].hasPrefix($0) }:
                kind = .sensor(uri: words[0])
            default: kind = .files(words)
            }
        }

        public init(stringLiteral word: String) { self.init([word]) }
    }
}

/// A source opened for one run, with the way that it has to be treated.
struct Origin {
    /// Nil where the host pushes the samples.
    let source: (any Source)?
    /// Whether the same inputs come on every run, however slowly they are taken.
    let isReplay: Bool
    /// Whether silence on the wall clock means anything.
    let isWatched: Bool

    init(_ source: Monitor.Source, _ configuration: Monitor.Configuration, wanted: Event.Kind)
        throws(OtolithError)
    {
        switch source.kind {
        case .sensor(let uri):
            var settings = configuration.sensor
            if wanted.contains(.hinge) { settings.base = true }
            self.source = IIOSource(uri: uri, settings: settings)
            (isReplay, isWatched) = (false, true)
        case .files(let paths):
            let reader = try LogReader(paths: paths, settings: configuration.log)
            self.source = ReaderSource(reader, realtime: configuration.realtime ?? false)
            (isReplay, isWatched) = (true, paths.contains(where: isPipe))
        case .demo:
            let realtime = configuration.realtime ?? true
            self.source = ReaderSource(DemoReader(repeats: realtime), realtime: realtime)
            (isReplay, isWatched) = (!realtime, false)
        case .push:
            self.source = nil
            (isReplay, isWatched) = (false, true)
        }
    }
}

/// Whether a live logger may be at the other end, as with a pipe or a serial port.
private func isPipe(_ path: String) -> Bool {
    var status = stat()
    let found = (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0
    return found && ![S_IFREG, S_IFDIR].contains(status.st_mode & S_IFMT)
}
