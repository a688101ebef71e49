import Glibc
import Otolith
import OtolithIIO
import OtolithShims
import OtolithSystem

/// An input device with `SW_TABLET_MODE`. It starts at 0, and goes away when it is released or the
/// process dies, at which libinput frees the keyboard.
final class TabletSwitch {
    private static let name = "Otolith Tablet Mode"

    /// Whether the machine has a switch of its own.
    static var hasRival: Bool {
        Files.names(in: "/sys/class/input").filter { $0.hasPrefix("input") }.contains {
            let device = Sysfs(path: "/sys/class/input/\($0)")
            let switches = device["capabilities/sw"].flatMap { UInt64($0, radix: 16) } ?? 0
            return switches & 2 != 0 && device["name"] != name
        }
    }

    private let descriptor: Int32

    var isOn = false {
        didSet { if isOn != oldValue { otolith_shim_tablet_switch_set(descriptor, isOn ? 1 : 0) } }
    }

    init() throws(OtolithError) {
        let descriptor = otolith_shim_tablet_switch_create(Self.name)
        guard descriptor >= 0 else {
            throw OtolithError(
                errno: errno, "Cannot make a switch for tablet mode through /dev/uinput",
                cure: "Run `sudo modprobe uinput`, and reload the service.")
        }
        self.descriptor = descriptor
    }

    deinit {
        if isOn {
            otolith_shim_tablet_switch_set(descriptor, 0)
            // A reader gets no event that is still queued when the device goes.
            usleep(100_000)
        }
        close(descriptor)
    }
}
