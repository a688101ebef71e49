import Glibc
import OtolithModel

/// Splits a file into lines of UTF-8, whatever its byte-order mark and line ends.
struct LineReader: ~Copyable {
    /// The longest line, in bytes.
    static var limit: Int { 1 << 18 }
    private static var chunk: Int { 1 << 16 }

    private enum Encoding {
        case unknown, bytes
        case utf16(bigEndian: Bool)
    }

    let file: InputFile
    /// The number of the last line returned, from 1.
    private(set) var number = 0
    /// Whether the last line returned had a line end.
    private(set) var wasComplete = true

    /// Room for a line, for a chunk that has grown by decoding, and for `QuickRow` to read past both.
    private let buffer = UnsafeMutablePointer<UInt8>.allocate(capacity: limit + 3 * chunk)
    private var (lineStart, start, end) = (0, 0, 0)
    private var offset: Int64 = 0
    private var encoding = Encoding.unknown
    /// Bytes that wait to be decoded.
    private var undecoded: [UInt8] = []
    private var hasLineFeeds = false
    private var endsLinesWithReturns = false

    init(_ file: InputFile) { self.file = file }

    deinit { buffer.deallocate() }

    var isUTF16: Bool { if case .utf16 = encoding { true } else { false } }

    /// The next line without its end; nil after the last.
    @inline(__always)
    mutating func next() throws(OtolithError) -> Bytes? {
        lineStart = start
        var stop = held.find(.lineFeed, from: start)
        if stop == nil { stop = try fillToLineEnd() }
        wasComplete = stop != nil
        // A pipe that has merely paused may still complete its line.
        guard wasComplete || (start < end && (file.size != nil || file.hasEnded)) else {
            return nil
        }
        start = stop.map { $0 &+ 1 } ?? end
        guard start &- lineStart <= Self.limit else { throw tooLong }
        number &+= 1
        return line(endingAt: stop ?? end)
    }

    /// The last line again, with the few that follow it, if a quoted cell that it leaves open
    /// closes on one of them.
    mutating func joinQuotedLines() throws(OtolithError) -> Bytes? {
        let reach = 4096
        if end - start < reach, file.size != nil, end - lineStart < Self.limit { _ = try fill() }
        var (index, lines) = (start, 1)
        while index < min(end, start + reach), lines <= 8 {
            if buffer[index] == .lineFeed { lines += 1 }
            if buffer[index] == .quote {
                let after = index + 1 < end ? buffer[index + 1] : .lineFeed
                if after != .quote {
                    guard after == .comma || after == .semicolon || after <= .space else { break }
                    guard let stop = held.find(.lineFeed, from: index) else { break }
                    (start, number) = (stop + 1, number + lines)
                    return line(endingAt: stop)
                }
                index += 1
            }
            index += 1
        }
        return nil
    }

    /// The last line again, after `joinQuotedLines` has found nothing to join.
    var current: Bytes { line(endingAt: wasComplete ? start - 1 : start) }

    private var held: Bytes { Bytes(start: buffer, count: end) }

    @inline(__always)
    private func line(endingAt stop: Int) -> Bytes {
        var (first, stop) = (lineStart, stop)
        // A card that lost power leaves zeros; MS-DOS ends a file with Ctrl-Z.
        while stop > first, buffer[stop &- 1] < .space, buffer[stop &- 1] != .tab { stop &-= 1 }
        while first < stop, buffer[first] < .space, buffer[first] != .tab { first &+= 1 }
        return Bytes(start: buffer + first, count: stop &- first)
    }

    private var tooLong: OtolithError {
        OtolithError(
            .data,
            "\(file.name), line \(number + 1): the line is longer than the limit of "
                + "\(Self.limit >> 10) KiB. Give a text file with one row on each line.")
    }

    private mutating func fillToLineEnd() throws(OtolithError) -> Int? {
        while true {
            guard end - start <= Self.limit else { throw tooLong }
            guard try fill() else { return nil }
            if let stop = held.find(.lineFeed, from: start) { return stop }
        }
    }

    /// Appends to the buffer, keeping the current line. False at the end of the file.
    private mutating func fill() throws(OtolithError) -> Bool {
        memmove(buffer, buffer + lineStart, end - lineStart)
        (start, end, lineStart) = (start - lineStart, end - lineStart, 0)
        let free = UnsafeMutableRawBufferPointer(start: buffer + end, count: Self.chunk)
        let count = try file.read(into: free, at: offset)
        offset += Int64(count)
        guard count > 0 || !undecoded.isEmpty else { return false }
        if case .bytes = encoding {
            end += count
        } else {
            undecoded.append(contentsOf: free[..<count])
            decode(isLast: count == 0)
        }
        if !hasLineFeeds, !endsLinesWithReturns {
            hasLineFeeds = held.find(.lineFeed) != nil
            endsLinesWithReturns = !hasLineFeeds && held.dropLast(2).contains(.carriageReturn)
        }
        if endsLinesWithReturns {
            for index in start..<end where buffer[index] == .carriageReturn {
                buffer[index] = .lineFeed
            }
        }
        return true
    }

    private mutating func decode(isLast: Bool) {
        if case .unknown = encoding {
            guard undecoded.count >= 4 || isLast else { return }
            let (found, mark) = Self.encoding(startingWith: undecoded.prefix(4) + [1, 1, 1, 1])
            encoding = found
            undecoded.removeFirst(mark)
        }
        var used = undecoded.count
        if case .utf16(let bigEndian) = encoding {
            used -= used % 2
            let units = stride(from: 0, to: used, by: 2).map {
                UInt16(undecoded[bigEndian ? $0 : $0 + 1]) << 8
                    | UInt16(undecoded[bigEndian ? $0 + 1 : $0])
            }
            let text = Array(String(decoding: units, as: UTF16.self).utf8)
            (buffer + end).update(from: text, count: text.count)
            end += text.count
        } else {
            (buffer + end).update(from: undecoded, count: used)
            end += used
        }
        undecoded.removeFirst(isLast ? undecoded.count : used)
    }

    private static func encoding(startingWith bytes: [UInt8]) -> (Encoding, markLength: Int) {
        switch (bytes[0], bytes[1], bytes[2], bytes[3]) {
        case (0xEF, 0xBB, 0xBF, _): (.bytes, 3)
        case (0xFF, 0xFE, _, _): (.utf16(bigEndian: false), 2)
        case (0xFE, 0xFF, _, _): (.utf16(bigEndian: true), 2)
        case (9..., 0, 9..., 0): (.utf16(bigEndian: false), 0)
        case (0, 9..., 0, 9...): (.utf16(bigEndian: true), 0)
        default: (.bytes, 0)
        }
    }
}
