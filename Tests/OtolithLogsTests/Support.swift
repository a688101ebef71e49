import Foundation
import OtolithModel
import XCTest

@testable import OtolithLogs

/// A test with a folder of its own.
class LogTestCase: XCTestCase {
    let folder = NSTemporaryDirectory() + "otolith-logs-" + UUID().uuidString

    override func setUpWithError() throws {
        try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
    }

    override func tearDownWithError() throws { try FileManager.default.removeItem(atPath: folder) }

    @discardableResult
    func save(_ bytes: some Sequence<UInt8>, as name: String = "log.csv") throws -> String {
        try Data(bytes).write(to: URL(fileURLWithPath: "\(folder)/\(name)"))
        return "\(folder)/\(name)"
    }

    func read(_ text: String, _ options: [String: String] = [:]) throws -> Reading {
        try Reading([save(text.utf8)], options)
    }

    func assertRefused(
        _ reading: @autoclosure () throws -> Any, mentioning words: String...,
        file: StaticString = #filePath, line: UInt = #line
    ) {
        XCTAssertThrowsError(try reading(), file: file, line: line) { error in
            for word in words {
                XCTAssert("\(error)".contains(word), "\(error)", file: file, line: line)
            }
        }
    }
}

/// All that a reader gives.
struct Reading {
    var inputs: [SourceInput] = []
    var samples: [Sample] = []
    let notes: String

    init(_ paths: [String], _ options: [String: String] = [:], throwing: Bool = true) throws {
        var settings = LogSettings()
        for (name, value) in options {
            try XCTUnwrap(LogSettings.all.first { $0.name == name }).write(&settings, value)
        }
        let reader = try LogReader(paths: paths, settings: settings)
        while true {
            let input = reader.next()
            inputs.append(input)
            if case .sample(let sample) = input { samples.append(sample) }
            if case .end(let error) = input {
                if let error, throwing { throw error }
                break
            }
        }
        notes = reader.notes.joined(separator: "\n")
    }

    var info: SourceInfo? { if case .reconfigured(let info) = inputs[0] { info } else { nil } }
}

/// SplitMix64, so that property tests repeat.
struct Seeded: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        let a = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
        let b = (a ^ (a >> 27)) &* 0x94D0_49BB_1331_11EB
        return b ^ (b >> 31)
    }
}
