import Glibc
import OtolithModel
import OtolithSystem

/// How a device is being read, and why.
enum Method: Equatable {
    case buffered
    /// Through the buffer while it speaks, and by polling between.
    case mixed
    case polled(Reason)
    /// A companion of the accelerometer that does not answer.
    case unheard

    /// Why the buffer is not used.
    enum Reason: Equatable {
        case asked, absent, bypassed, promised, shared, silent
        case taken(by: BufferOwner)
        case refused(Errno)
    }

    /// The word for `SourceInfo.details`.
    var word: String {
        switch self {
        case .buffered: "buffered"
        case .mixed: "mixed"
        case .polled: "polled"
        case .unheard: "unheard"
        }
    }

    func phrase(rate: Double?) -> String {
        let pace = rate.map { " at \((($0 * 100).rounded() / 100).plain) Hz" } ?? ""
        return switch self {
        case .buffered: "buffered\(pace)"
        case .mixed: "buffered\(pace) and polled between, because it reports only changes"
        case .polled(.asked): "polled\(pace)"
        case .polled(let reason): "polled\(pace), because \(reason.cause)"
        case .unheard: "not answering"
        }
    }
}

extension Method.Reason {
    var cause: String {
        switch self {
        case .asked: "polling was asked for"
        case .absent: "it has no buffer"
        case .bypassed: "this libiio cannot list the sensors, as happens beside a BNO055"
        case .taken(let owner):
            "another program is using its buffer" + (owner == .unknown ? "" : " (\(owner.name))")
        case .promised: "its buffer is kept for the desktop's screen rotation"
        case .shared: "that lets other programs read it too"
        case .silent: "its buffer is silent"
        case .refused(let error):
            switch error.number {
            case EACCES, EPERM, EROFS: "there is no permission to use its buffer"
            case EINVAL: "its buffer has no trigger"
            case ENOENT: "its device node is missing"
            case EBUSY: Self.taken(by: .unknown).cause
            case EPROTO: "this libiio misreads the layout of its buffer"
            default: "its buffer fails with error \(error.number)"
            }
        }
    }

    static let installRule =
        "Install Otolith's udev rule, 90-otolith.rules, and join the group iio; `otolith doctor` "
        + "prints the commands."

    /// What would make the buffer usable, if anything.
    func cure(for device: Device) -> String? {
        switch self {
        case .asked, .absent, .bypassed, .promised, .shared, .taken(by: .program):
            nil
        case .taken, .refused(Errno(EBUSY)):
            "If no program is using it, one was killed and left it on: "
                + "`echo 0 | sudo tee \(Sysfs(device.id).path)/buffer/enable`."
        case .refused(Errno(EACCES)), .refused(Errno(EPERM)):
            Self.installRule
        case .silent, .refused(Errno(EINVAL)):
            device.has(.needsInterrupt)
                ? "This driver streams only on the chip's own interrupt: connect its INT pin and "
                    + "name that in the overlay, or go on polling."
                : "Connect the chip's interrupt, or create a timer for it: `sudo modprobe "
                    + "iio-trig-hrtimer && sudo mkdir /sys/kernel/config/iio/triggers/hrtimer/otolith`."
        case .refused(Errno(ENOENT)):
            "In a container, pass /dev/\(device.id) in."
        case .refused(Errno(EPROTO)):
            "Install libiio 0.26."
        case .refused:
            "See what `dmesg` says about the driver."
        }
    }

    var code: OtolithError.Code {
        self == .refused(Errno(EACCES)) || self == .refused(Errno(EPERM)) ? .access : .io
    }
}
