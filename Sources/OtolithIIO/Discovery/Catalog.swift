import OtolithModel

/// An accelerometer, with the gyroscope and magnetometer that move with it.
struct IMU {
    /// What tells a sensor from the others, and survives a new device number.
    struct Identity: Equatable {
        let name: String
        let label: String?
        let location: String?
        /// Its place among the sensors that share all of the above, and how many those are.
        var twin = (index: 0, count: 1)
        /// The chip's address on its bus, on this machine.
        let address: String?

        func isLike(_ other: Identity) -> Bool {
            (name, label) == (other.name, other.label) && location == other.location
        }

        static func == (a: Identity, b: Identity) -> Bool {
            guard a.isLike(b) else { return false }
            if a.twin.count == b.twin.count { return a.twin.index == b.twin.index }
            return a.address != nil && a.address == b.address
        }
    }

    let accel: Triad
    var gyro: Triad?
    var mag: Triad?
    var identity: Identity
    var isNamedAsBase = false

    var location: String? { isNamedAsBase ? "base" : identity.location }

    /// The identity as the name of a calibration file.
    var key: String {
        let twin = identity.twin.count > 1 ? String(identity.twin.index + 1) : nil
        let parts = [identity.name, identity.label ?? identity.location, twin].compactMap { $0 }
        return parts.joined(separator: "-") + (accel.device.context.uri.map { "@\($0)" } ?? "")
    }

    /// For messages: `bmi160 (display)`.
    var title: String { identity.name + (location.map { " (\($0))" } ?? "") }

    func answers(to name: String) -> Bool {
        let wanted = name == "lid" ? "display" : name
        // As in udev, a sensor is the display's unless something says otherwise.
        let location = location ?? "display"
        return [accel.device.id, identity.name, identity.label, location, key, identity.address]
            .contains(wanted)
    }
}

/// The sensors of one machine, the default one first.
struct Catalog {
    let context: Context
    let imus: [IMU]

    /// `base` names the accelerometer in a laptop's base, for a driver that does not.
    init(uri: String?, base: String? = nil) throws(OtolithError) {
        context = try Context(uri: uri)
        let devices = context.devices
        var imus = devices.compactMap { Triad(.accel, in: $0) }.map(IMU.init)
        let identities = imus.map(\.identity)
        for (index, identity) in identities.enumerated() {
            imus[index].identity.twin = (
                identities[..<index].count(where: identity.isLike),
                identities.count(where: identity.isLike)
            )
        }
        if let base {
            guard let index = imus.firstIndex(where: { $0.answers(to: base) }) else {
                throw OtolithError(
                    .notFound,
                    "sensor.in_base is \"\(base.printable)\", but no sensor is called that. Run "
                        + "`otolith doctor --find-base`.")
            }
            imus[index].isNamedAsBase = true
        }
        imus = [0, 1, 2].flatMap { rank in imus.filter { $0.rank == rank } }
        for device in devices where Triad(.accel, in: device) == nil {
            for (quantity, field) in [(Quantity.gyro, \IMU.gyro), (.mag, \IMU.mag)] {
                guard let triad = Triad(quantity, in: device),
                    let owner = Self.owner(of: device, among: imus, lacking: field)
                else { continue }
                imus[owner][keyPath: field] = triad
            }
        }
        self.imus = imus
    }

    func imu(named name: String?) throws(OtolithError) -> IMU {
        let place = context.uri.map { "at \($0.printable)" } ?? "on this machine"
        guard let first = imus.first else {
            throw OtolithError(
                .notFound,
                "No sensor was found: there is no IIO accelerometer \(place). "
                    + "To try Otolith without one, use the source `demo`.")
        }
        guard let name else { return first }
        guard let imu = imus.first(where: { $0.answers(to: name) }) else {
            throw OtolithError(
                .notFound,
                "No sensor \(place) is called \"\(name.printable)\". Choose from "
                    + imus.map { "\($0.accel.device.id) \($0.title)" }.joined(separator: ", ") + "."
            )
        }
        return imu
    }

    /// A gyroscope in the base must never be fused with the display's accelerometer. Where the
    /// places do not settle it, the nearest on the bus wins, then the nearest in name.
    private static func owner(of device: Device, among imus: [IMU], lacking: KeyPath<IMU, Triad?>)
        -> Int?
    {
        let location = device.location
        let ancestors = device.sysfs?.ancestors ?? []
        func closeness(_ imu: IMU) -> (Int, Int, Int) {
            (
                location != nil && imu.identity.location == location ? 1 : 0,
                zip(ancestors, imu.accel.device.sysfs?.ancestors ?? []).prefix { $0 == $1 }.count,
                zip(device.name, imu.identity.name).prefix { $0 == $1 }.count
            )
        }
        return imus.indices.filter {
            let own = imus[$0].location
            return imus[$0][keyPath: lacking] == nil
                && (location == nil || own ?? "display" == location
                    || (own == nil && imus.count == 1))
        }.max { closeness(imus[$0]) < closeness(imus[$1]) }
    }
}

extension IMU {
    fileprivate init(_ accel: Triad) {
        let device = accel.device
        self.init(
            accel: accel, gyro: Triad(.gyro, in: device), mag: Triad(.mag, in: device),
            identity: Identity(
                name: device.name, label: device.label, location: device.location,
                address: device.sysfs?.ancestors.last))
    }

    fileprivate var rank: Int {
        location == "display" ? 0 : location == nil ? 1 : 2
    }
}

extension Device {
    /// `display`, `base` or `camera`: from udev, the label or the driver, in that order.
    fileprivate var location: String? {
        let fromLabel = label?.split(separator: "-").last.map(String.init)
        return [sysfs?.udev("ACCEL_LOCATION"), fromLabel, attribute("location")?.text].lazy
            .compactMap { $0 == "lid" ? "display" : $0 }
            .first { ["display", "base", "camera"].contains($0) }
    }
}
