// Feeds libFuzzer's bytes to the log reader. Run it with Tests/Fuzz/logs.sh.
import Glibc
import OtolithLogs
import OtolithModel

private let folder = getenv("FUZZ_FOLDER").map { String(cString: $0) } ?? "."

/// A leading line such as "!rate 50" is a setting, and a form feed starts a second file.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ size: Int) -> CInt {
    var bytes = UnsafeBufferPointer(start: data, count: size)[...]
    var settings = LogSettings()
    while bytes.first == UInt8(ascii: "!"), let end = bytes.firstIndex(of: 0x0A) {
        let words = String(decoding: bytes[..<end].dropFirst(), as: UTF8.self).split(
            separator: " ", maxSplits: 1)
        if words.count == 2, let setting = LogSettings.all.first(where: { $0.name == words[0] }) {
            try? setting.write(&settings, String(words[1]))
        }
        bytes = bytes[(end + 1)...]
    }
    let parts = bytes.split(separator: 0x0C, maxSplits: 1, omittingEmptySubsequences: false)
    let paths = zip(["Accelerometer", "Gyroscope"], parts).map { name, part in
        let path = "\(folder)/\(name)\(getpid()).csv"
        let file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0o600)
        precondition(write(file, Array(part), part.count) == part.count)
        close(file)
        return path
    }

    guard let reader = try? LogReader(paths: paths, settings: settings) else { return 0 }
    var last = Int64.min
    for _ in 0...size + 1 {
        switch reader.next() {
        case .sample(let sample):
            precondition(sample.time >= last, "time ran backwards")
            last = sample.time
        case .end:
            precondition(
                reader.notes.allSatisfy { $0 == $0.printable }, "a note holds a control character")
            return 0
        default: break
        }
    }
    preconditionFailure("more inputs than bytes")
}
