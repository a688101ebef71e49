import Glibc
import OtolithLibIIO
import OtolithModel
import OtolithSystem

/// One IIO device or trigger. It keeps its context, and so its channels, alive.
final class Device: @unchecked Sendable {
    /// Nil for one that is read through its files, without libiio.
    let handle: OpaquePointer?
    let context: Context
    /// Such as `iio:device0`. It can change when the device is plugged in again.
    let id: String
    let name: String
    let label: String?
    /// The input channels.
    let channels: [Channel]
    /// Nil for a device on another machine.
    let sysfs: Sysfs?

    init(_ handle: OpaquePointer, in context: Context) {
        self.handle = handle
        self.context = context
        id = text(iio.pointee.device_get_id(handle)) ?? ""
        name = text(iio.pointee.device_get_name(handle)) ?? id
        label = text(iio.pointee.device_get_label(handle))
        channels = (0..<iio.pointee.device_get_channels_count(handle))
            .compactMap { iio.pointee.device_get_channel(handle, $0) }
            .filter { !iio.pointee.channel_is_output($0) }
            .map { Channel(id: text(iio.pointee.channel_get_id($0)) ?? "", handle: $0) }
        sysfs = context.isLocal ? Sysfs(id) : nil
    }

    /// It can only be polled.
    init(files id: String, in context: Context) {
        let sysfs = Sysfs(id)
        (handle, self.context, self.id, self.sysfs) = (nil, context, id, sysfs)
        (name, label) = (sysfs["name"]?.printable ?? id, sysfs["label"]?.printable)
        channels = Files.names(in: sysfs.path).compactMap { file in
            let words = file.split(separator: "_")
            guard words.first == "in", ["raw", "input", "matrix"].contains(words.last) else {
                return nil
            }
            return Channel(id: words.dropFirst().dropLast().joined(separator: "_"), folder: sysfs)
        }
    }

    var isTrigger: Bool { handle.map { iio.pointee.device_is_trigger($0) } ?? false }

    var isHIDHub: Bool { has(.hub) }

    var trigger: Device? {
        var trigger: OpaquePointer?
        guard let handle, iio.pointee.device_get_trigger(handle, &trigger) == 0 else { return nil }
        return trigger.map { Device($0, in: context) }
    }

    @discardableResult func setTrigger(_ trigger: Device?) -> Bool {
        handle != nil && iio.pointee.device_set_trigger(handle, trigger?.handle) == 0
    }

    func channel(_ id: String) -> Channel? { channels.first { $0.id == id } }

    func attribute(_ name: String) -> Attribute? {
        guard let handle else { return sysfs?.attribute(name) }
        guard iio.pointee.device_find_attr(handle, name) != nil else { return nil }
        return Attribute(
            reader: { iio.pointee.device_attr_read(self.handle, name, $0, $1) },
            writer: { iio.pointee.device_attr_write_raw(self.handle, name, $0, $1) })
    }
}

/// One axis, or the timestamp. It is valid while its device is.
struct Channel {
    let id: String
    var handle: OpaquePointer?
    /// Where its files are, if there is no handle.
    fileprivate var folder: Sysfs?

    /// Whether it is in the buffer and takes no room there, which makes libiio divide by zero.
    var isHollow: Bool { dataFormat.map { $0.length / 8 &* $0.repeat == 0 } ?? false }

    private var dataFormat: otolith_libiio_format? {
        handle != nil && iio.pointee.channel_is_scan_element(handle)
            ? iio.pointee.channel_get_data_format(handle)?.pointee : nil
    }

    /// Nil if the channel is not in the buffer, or is there in a form that makes no sense.
    var format: ScanFormat? {
        guard let format = dataFormat, format.repeat == 1 else { return nil }
        return ScanFormat(
            storageBits: Int(clamping: format.length), bits: Int(clamping: format.bits),
            shift: Int(clamping: format.shift), isSigned: format.is_signed,
            isBigEndian: format.is_be)
    }

    func attribute(_ name: String) -> Attribute? {
        guard let handle else {
            // The channel's own, or one that it shares with its type, or with all inputs.
            return ["\(id)_", "\(id.prefix(while: \.isLetter))_", ""].lazy
                .compactMap { folder?.attribute("in_\($0)\(name)") }.first
        }
        guard iio.pointee.channel_find_attr(handle, name) != nil else { return nil }
        return Attribute(
            reader: { iio.pointee.channel_attr_read(handle, name, $0, $1) },
            writer: { iio.pointee.channel_attr_write_raw(handle, name, $0, $1) })
    }
}

/// A sysfs attribute of a device or a channel, on this machine or another.
struct Attribute {
    /// Each gives a count of bytes, or a negative errno.
    let reader: (UnsafeMutablePointer<CChar>, Int) -> Int
    let writer: (UnsafeRawPointer, Int) -> Int

    var text: String? { try? read(size: 4096) }

    /// Parsed here, because libiio's cached scale is 0 in a locale with a decimal comma.
    var number: Double? { try? readNumber() }

    func readNumber() throws(Errno) -> Double {
        guard let value = Double(try read(size: 128)), value.isFinite else { throw Errno(EINVAL) }
        return value
    }

    /// 0, or an errno.
    @discardableResult func write(_ text: String) -> Int32 {
        let line = Array((text + "\n").utf8)
        return Int32(clamping: -min(writer(line, line.count), 0))
    }

    private func read(size: Int) throws(Errno) -> String {
        var result = 0
        let text = withUnsafeTemporaryAllocation(of: CChar.self, capacity: size + 1) { bytes in
            bytes.initialize(repeating: 0)
            result = bytes.baseAddress.map { reader($0, size) } ?? 0
            return bytes.baseAddress.map { String(cString: $0) } ?? ""
        }
        guard result >= 0 else { throw Errno(result) }
        return text.withoutPadding
    }
}

private func text(_ pointer: UnsafePointer<CChar>?) -> String? {
    pointer.map { String(cString: $0).withoutPadding.printable }.flatMap { $0.isEmpty ? nil : $0 }
}
