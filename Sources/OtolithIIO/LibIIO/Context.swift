import Glibc
import OtolithLibIIO
import OtolithModel
import OtolithSystem

/// libiio's functions. Holding a context, or anything from one, shows that they are loaded.
var iio: UnsafePointer<otolith_libiio> { otolith_libiio_functions() }

/// A thread that may call libiio: a dead socket raises no SIGPIPE on it, and libiio's messages
/// do not reach the host's stderr.
func libiioWorker(_ name: String, _ body: @escaping @Sendable () -> Void) throws(OtolithError)
    -> Worker
{
    try Worker(name: name) {
        otolith_libiio_mute_thread()
        body()
    }
}

/// A connection to the IIO devices of one machine, as they were when it was made.
final class Context: @unchecked Sendable {
    /// Nil for this machine.
    let uri: String?
    private let handle: OpaquePointer?
    /// Whether libiio refused this machine's devices, as 0.24 to 0.26 do beside a BNO055, so that
    /// their files are read in its place.
    let isBypassed: Bool

    var isLocal: Bool { uri == nil }

    init(uri given: String?) throws(OtolithError) {
        let uri = given == "local:" ? nil : given
        if let uri { try Self.check(uri) }
        try Self.loadLibrary()
        // The default context would obey IIOD_REMOTE, so this machine is named too.
        let handle = otolith_libiio_create_context(uri ?? "local:")
        let failure = errno
        // A kernel with no IIO bus is a machine with no sensors.
        isBypassed = handle == nil && uri == nil && !Files.names(in: Sysfs.root).isEmpty
        guard handle != nil || isBypassed || (uri == nil && failure == ENOENT) else {
            throw Self.error(failure, opening: uri)
        }
        self.uri = uri
        self.handle = handle
    }

    deinit {
        if let handle { iio.pointee.context_destroy(handle) }
    }

    /// Devices and triggers, in the order of their numbers.
    var devices: [Device] {
        let all =
            handle.map { handle in
                (0..<iio.pointee.context_get_devices_count(handle))
                    .compactMap { iio.pointee.context_get_device(handle, $0) }
                    .map { Device($0, in: self) }
            } ?? Files.names(in: Sysfs.root).map { Device(files: $0, in: self) }
        return all.sorted { ($0.id.count, $0.id) < ($1.id.count, $1.id) }
    }

    static func check(_ uri: String) throws(OtolithError) {
        let address = uri.drop { $0 != ":" }.dropFirst().withoutPadding
        // Given no host, libiio searches the network and takes whoever answers.
        if uri.hasPrefix("ip:"), address.lacksHost {
            throw OtolithError(.invalid, "\(uri.printable) names no host. Write ip:HOST.")
        }
        if uri.utf8.contains(0) {
            throw OtolithError(.invalid, "The URI \(uri.printable) holds a NUL. Write ip:HOST.")
        }
    }

    private static func loadLibrary() throws(OtolithError) {
        var reason = [CChar](repeating: 0, count: 512)
        if otolith_libiio_load(&reason, reason.count) { return }
        throw OtolithError(
            .notFound,
            "Reading a sensor needs libiio 0.23 or later (\(String(terminated: reason))). Install "
                + "it: `sudo apt install libiio0`, or `sudo dnf install libiio`. "
                + "Files and the source `demo` work without it.")
    }

    private static func error(_ number: Int32, opening uri: String?) -> OtolithError {
        guard let uri = uri?.printable else {
            return OtolithError(errno: number, "libiio cannot list this machine's sensors")
        }
        if number == EINVAL, uri.hasPrefix("ip:") || uri.hasPrefix("xml:") {
            return OtolithError(
                .data,
                "libiio cannot parse \(uri), or the list of devices there. Check the address, and "
                    + "that no device has < or & in its name.")
        }
        if number == ENOSYS || number == EINVAL {
            return OtolithError(
                .invalid,
                "libiio does not understand \(uri), or was built without that backend. "
                    + "Write ip:HOST, usb:BUS.PORT.INTERFACE, serial:PORT or local:.")
        }
        let isNetwork = uri.hasPrefix("ip:")
        // For a name that does not resolve, libiio leaves getaddrinfo's code in errno.
        let failure = OtolithError(
            errno: number > 0 ? number : EHOSTUNREACH, "Cannot reach \(uri)",
            cure: isNetwork ? "Check the address, and that iiod is running there." : nil)
        return isNetwork ? OtolithError(.notFound, failure.message) : failure
    }
}

extension String {
    init(terminated bytes: [CChar]) {
        self.init(decoding: bytes.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
    }

    /// `:30431` and `[]`, but not the IPv6 address `::1`.
    fileprivate var lacksHost: Bool {
        allSatisfy { $0 == ":" } || hasPrefix("[]") || hasPrefix(":") && !hasPrefix("::")
    }
}
