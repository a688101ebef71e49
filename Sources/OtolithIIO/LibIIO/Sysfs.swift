import Glibc
import OtolithModel
import OtolithSystem

/// What libiio hides or does not know about a device on this machine.
package struct Sysfs {
    package static let root = "/sys/bus/iio/devices"

    package let path: String

    package init(_ id: String) { path = "\(Self.root)/\(id)" }

    package subscript(file: String) -> String? {
        (try? Files.read("\(path)/\(file)"))?.withoutPadding
    }

    package init(path: String) { self.path = path }

    @discardableResult func write(_ text: String, to file: String) -> Bool {
        attribute(file)?.write(text) == 0
    }

    /// Nil if there is no such file.
    func attribute(_ file: String) -> Attribute? {
        let path = "\(path)/\(file)"
        func use(_ flags: Int32, _ body: (Int32) -> Int) -> Int {
            let descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK)
            guard descriptor >= 0 else { return -Int(errno) }
            defer { close(descriptor) }
            let count = body(descriptor)
            return count < 0 ? -Int(errno) : count
        }
        guard access(path, F_OK) == 0 else { return nil }
        return Attribute(
            reader: { bytes, size in use(O_RDONLY) { read($0, bytes, size) } },
            writer: { bytes, size in use(O_WRONLY | O_TRUNC) { Glibc.write($0, bytes, size) } })
    }

    /// Whether the firmware named the chip through ACPI, as on a PC, and not in a device tree.
    var isFromACPI: Bool {
        let parent = Sysfs(path: "/" + ancestors.joined(separator: "/"))
        if let alias = parent["modalias"] { return alias.hasPrefix("acpi:") }
        // Such as i2c-KIOX000A:00.
        let name = ancestors.last ?? ""
        return (name.hasPrefix("i2c-") || name.hasPrefix("spi-")) && name.dropLast(2).last == ":"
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
    package func udev(_ property: String) -> String? {
        let id = path.dropFirst(Self.root.count + 1)
        let record = self["dev"].map { "c\($0)" } ?? "+iio:\(id)"
        let prefix = "E:\(property)="
        return (try? Files.read("/run/udev/data/\(record)"))?.split(separator: "\n")
            .first { $0.hasPrefix(prefix) }?.dropFirst(prefix.count).withoutPadding
    }
}
