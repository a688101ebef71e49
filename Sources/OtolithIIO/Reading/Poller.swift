import Glibc
import OtolithLibIIO
import OtolithModel

/// An errno from libiio.
struct Errno: Error, Equatable {
    let number: Int32

    init(_ number: some BinaryInteger) { self.number = Int32(clamping: number.magnitude) }

    /// Whether the device or the way to it is gone, so that trying again cannot help.
    var isFinal: Bool {
        [ENODEV, ENXIO, EPIPE, EBADF, ECONNRESET, ECONNREFUSED, ENOTCONN].contains(number)
    }
}

/// Reads a device one attribute at a time.
struct Poller {
    private let taps: [Tap]
    /// `raw`, or `input` from a driver that does the scaling itself.
    private let attribute: [CChar]
    private let isScaled: Bool

    /// Nil for a device that can only be read through its buffer.
    init?(_ taps: [Tap]) {
        let channels = taps.flatMap(\.triad.channels)
        guard
            let name = ["raw", "input"].first(where: { name in
                channels.allSatisfy { $0.attribute(name) != nil }
            })
        else { return nil }
        self.taps = taps
        attribute = Array(name.utf8CString)
        isScaled = name == "input"
    }

    func read() throws(Errno) -> Readings {
        var readings = Readings()
        for tap in taps {
            let channels = tap.triad.channels
            var value = Vector3(try read(channels[0]), try read(channels[1]), try read(channels[2]))
            // A HID hub that is being unplugged answers 0 once, and fails only on the next read.
            if value.z == 0 { value.z = try read(channels[2]) }
            readings.set(
                tap,
                to: isScaled
                    ? tap.correction.apply(value * tap.triad.unit) : tap.reading(counts: value)
            )
        }
        return readings
    }

    private func read(_ channel: Channel) throws(Errno) -> Double {
        var value = 0.0
        let result = iio.pointee.channel_attr_read_double(channel.handle, attribute, &value)
        guard result >= 0 else { throw Errno(result) }
        guard value.isFinite else { throw Errno(EINVAL) }
        return value
    }
}
