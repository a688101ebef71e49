import Glibc
import OtolithModel

extension OtolithError {
    /// The one place where an errno becomes an error. `action` reads like "Cannot open a.csv";
    /// `cure` replaces the usual advice for that errno.
    package init(errno number: Int32, _ action: String, cure: String? = nil) {
        let (code, advice): (Code, String?) =
            switch number {
            case ENOENT, ENOTDIR: (.notFound, "Check the path.")
            case ENODEV, ENXIO: (.notFound, "Check that the device is plugged in.")
            case EACCES, EPERM: (.access, "Check its owner and permissions.")
            case EROFS: (.access, "Choose a place that can be written to.")
            case EMFILE, ENFILE: (.io, "Close some descriptors, or raise the limit (ulimit -n).")
            case ENOSPC, EDQUOT: (.io, "Free some space, or choose another disk.")
            case EAGAIN, ENOMEM: (.io, "Free some memory or threads, and try again.")
            default: (.io, nil)
            }
        let cause = "\(action): \(describe(errno: number))."
        self.init(code, (cure ?? advice).map { "\(cause) \($0)" } ?? cause)
    }
}

private func describe(errno number: Int32) -> String {
    withUnsafeTemporaryAllocation(of: CChar.self, capacity: 128) { buffer in
        guard let text = buffer.baseAddress, strerror_r(number, text, buffer.count) == 0 else {
            return "error \(number)"
        }
        return String(cString: text)
    }
}
