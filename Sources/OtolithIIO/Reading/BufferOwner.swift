import Glibc
import OtolithModel
import OtolithSystem

/// Who has a device's buffer switched on, as far as this process may see.
enum BufferOwner: Equatable {
    case program(String)
    case unknown
    /// A program was killed, and left it on.
    case nobody

    /// As the kernel cuts it short.
    private static let proxy = "iio-sensor-prox"

    init(of device: Device, isPromised: Bool) {
        let path = "/dev/\(device.id)"
        var node = stat()
        guard device.context.isLocal, stat(path, &node) == 0 else {
            self = .unknown
            return
        }
        let processes = Files.names(in: "/proc").filter { Int($0) != nil }
            .map { Sysfs(path: "/proc/\($0)") }
        let holder = processes.first { process in
            Files.names(in: process.path + "/fd").contains { number in
                var file = stat()
                let link = "\(process.path)/fd/\(number)"
                return Self.target(of: link).hasSuffix(device.id) && stat(link, &file) == 0
                    && (file.st_dev, file.st_ino) == (node.st_dev, node.st_ino)
            }
        }
        // The proxy keeps the buffer on, and opens it only for a moment at a time.
        if let name = (holder ?? processes.first { $0["comm"] == Self.proxy })?["comm"] {
            self = .program(name == Self.proxy ? "iio-sensor-proxy" : name.printable)
        } else {
            self = !isPromised && Self.isFree(path) ? .nobody : .unknown
        }
    }

    var name: String { if case .program(let name) = self { name } else { "another program" } }

    /// The kernel lets one program at a time open the node, or read its buffer.
    private static func isFree(_ path: String) -> Bool {
        let descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
        guard descriptor >= 0 else { return false }
        defer { close(descriptor) }
        var byte: UInt8 = 0
        return read(descriptor, &byte, 0) >= 0 || errno != EBUSY
    }

    /// Read first, since looking at a file on a dead network disk would hang.
    private static func target(of link: String) -> String {
        var bytes = [CChar](repeating: 0, count: 256)
        _ = readlink(link, &bytes, bytes.count - 1)
        return String(terminated: bytes)
    }
}
