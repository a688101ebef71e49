import Glibc
import OtolithModel

/// A time written as a clock shows it, with or without a date.
struct ClockText {
    static var day: Int64 { 86_400_000_000_000 }

    /// Since 1970 where the date starts with its year, and otherwise since midnight: only
    /// differences matter, so 01/02/2024 need not be guessed at.
    private(set) var nanoseconds: Int64 = 0
    private(set) var hasDate = false

    init?(_ text: Bytes) {
        var scanner = Scanner(text: text)
        let days = scanner.isoDate()
        if days == nil { scanner.skipToFirstClock() }
        guard var time = scanner.clock(isAfterDate: days != nil) else { return nil }
        if let days {
            time += days * Self.day
            hasDate = true
        }
        nanoseconds = time
    }
}

private struct Scanner {
    let text: Bytes
    var index = 0

    private var next: UInt8 { index < text.count ? text[index] : 0 }

    private mutating func take(_ choices: StaticString) -> Bool {
        let found = Bytes(start: choices.utf8Start, count: choices.utf8CodeUnitCount).contains(next)
        index += found ? 1 : 0
        return found
    }

    private mutating func number(digits: ClosedRange<Int>) -> Int64? {
        let start = index
        var value: Int64 = 0
        while next.isDigit, index - start < digits.upperBound {
            value = value * 10 + Int64(next & 15)
            index += 1
        }
        return digits.contains(index - start) ? value : nil
    }

    /// Days since 1970.
    mutating func isoDate() -> Int64? {
        guard let year = number(digits: 4...4), (1900...2100).contains(year), take("-/."),
            let month = number(digits: 1...2), (1...12).contains(month), take("-/."),
            let day = number(digits: 1...2), (1...31).contains(day), take("Tt _-")
        else { return nil }
        while take(" ") {}
        var date = tm()
        (date.tm_year, date.tm_mon, date.tm_mday) = (
            Int32(year - 1900), Int32(month - 1), Int32(day)
        )
        return Int64(timegm(&date)) / 86400
    }

    mutating func skipToFirstClock() {
        index = text.find(.colon) ?? text.count
        while index > 0, text[index - 1].isDigit { index -= 1 }
    }

    mutating func clock(isAfterDate: Bool) -> Int64? {
        let separators: StaticString = isAfterDate && text.find(.colon) == nil ? ".-_" : ":"
        let isAlone = index == 0
        guard var hours = number(digits: 1...4), take(separators),
            var minutes = number(digits: 1...2)
        else { return nil }
        var seconds: Int64 = 0
        if take(separators) {
            guard let count = number(digits: 1...2) else { return nil }
            seconds = count
        } else if isAlone, next == .point || next == .comma {
            (hours, minutes, seconds) = (0, hours, minutes)
        }
        let part = fraction()
        while take(" ") {}
        let rest = text.part(index, text.count)
        if rest.spells("am") || rest.spells("pm") {
            hours = hours % 12 + (rest.spells("pm") ? 12 : 0)
        }
        let total = (hours * 60 + minutes - zoneMinutes()) * 60 + seconds
        return seconds > 60 ? nil : total * 1_000_000_000 + part
    }

    private mutating func fraction() -> Int64 {
        // After a colon, loggers write a count of milliseconds, and may not pad it.
        let isCount = next == .colon
        guard take(".,:_") else { return 0 }
        let start = index
        let value = number(digits: 1...9) ?? 0
        let digits = isCount ? max(index - start, 3) : index - start
        while next.isDigit { index += 1 }
        return value * Int64(powersOfTen[9 - digits])
    }

    private mutating func zoneMinutes() -> Int64 {
        let sign: Int64 = next == .minus ? -1 : 1
        guard take("+-"), let hours = number(digits: 2...2) else { return 0 }
        _ = take(":")
        return sign * (hours * 60 + (number(digits: 2...2) ?? 0))
    }
}
