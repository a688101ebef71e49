import Glibc
import OtolithModel
import OtolithSystem

/// What libiio hides or does not know about a device on this machine.
struct Sysfs {
    static let root = "/sys/bus/iio/devices"

    let path: String

    init(_ id: String) { path = "\(Self.root)/\(id)" }

    subscript(file: String) -> String? { (try? Files.read("\(path)/\(file)"))?.withoutPadding }

    func write(_ text: String, to file: String) {
        let descriptor = open("\(path)/\(file)", O_WRONLY | O_TRUNC | O_CLOEXEC)
        guard descriptor >= 0 else { return }
        _ = Glibc.write(descriptor, text + "\n", text.utf8.count + 1)
        close(descriptor)
    }

    /// Differs for a device that is plugged in again under the same number. Nil once it is gone.
    var incarnation: ino_t? {
        var status = stat()
        return path.withCString { stat($0, &status) } == 0 ? status.st_ino : nil
    }

    /// The buses and chips that lead to the device, from the root down.
    var ancestors: [String] {
        (Files.resolve(path) ?? "").split(separator: "/").dropLast().map(String.init)
    }

    /// A property in udev's database, which is where the hardware database's entries end up.
    func udev(_ property: String) -> String? {
        let id = path.dropFirst(Self.root.count + 1)
        let record = self["dev"].map { "c\($0)" } ?? "+iio:\(id)"
        let prefix = "E:\(property)="
        return (try? Files.read("/run/udev/data/\(record)"))?.split(separator: "\n")
            .first { $0.hasPrefix(prefix) }?.dropFirst(prefix.count).withoutPadding
    }
}
