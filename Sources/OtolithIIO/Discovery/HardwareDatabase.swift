import OtolithModel
import OtolithSystem

extension IMU {
    /// The line that selects this sensor on this model of machine in udev's hardware database.
    /// Nil for a sensor on another machine.
    var hwdbMatch: String? {
        guard let sysfs = accel.device.sysfs else { return nil }
        // udev looks up a sensor that has a label only with that label.
        let label = identity.label.map { $0.asPattern + ":" } ?? ""
        let dmi = ((try? Files.read("/sys/class/dmi/id/modalias")) ?? "").split(separator: ":")
        let model = ["svn", "pn"].compactMap { tag in dmi.first { $0.hasPrefix(tag) } }
        let machine = model.isEmpty ? "" : ":dmi:*:\(model.joined(separator: ":").asPattern):*"
        return "sensor:\(label)modalias:\(sysfs.modalias?.asPattern ?? "")*\(machine)"
    }
}

extension Sysfs {
    /// That of the nearest ancestor on a bus that udev's rule for sensors knows.
    fileprivate var modalias: String? {
        let ancestors = ancestors
        for depth in ancestors.indices.reversed() {
            let folder = "/" + ancestors[...depth].joined(separator: "/")
            guard let bus = Files.resolve(folder + "/subsystem")?.split(separator: "/").last,
                ["usb", "i2c", "platform"].contains(bus)
            else { continue }
            return (try? Files.read(folder + "/modalias"))?.withoutPadding
        }
        return nil
    }
}

extension String {
    /// With a wildcard for each character that udev might spell differently or read as a pattern.
    fileprivate var asPattern: String {
        String(
            map { $0.isASCII && ($0.isLetter || $0.isNumber || "-_.,:".contains($0)) ? $0 : "*" })
    }
}
