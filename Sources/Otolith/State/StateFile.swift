import OtolithSystem

/// The file in which what has been learnt is kept. One that cannot be used is left as it is.
package struct StateFile: Sendable {
    /// What a state belongs to.
    package struct Owner: Sendable {
        /// Zero for a log or pushed samples, which name no sensor.
        let sensor: UInt32
        let corrections: UInt32

        package init(sensor name: String?, corrections: UInt32) {
            (sensor, self.corrections) = (name.map(Learnt.tag) ?? 0, corrections)
        }
    }

    private static let outcome =
        "It was left as it is, so this is a cold start and nothing is saved. Remove it, or name "
        + "another file in state."

    private let path: String
    private var stored: Learnt?
    private var owner = Owner(sensor: nil, corrections: 0)
    /// Whether it must not be written.
    package private(set) var isSpared = false
    /// What its user should know.
    package private(set) var note: String?

    /// Reads it, if it exists. Throws if it cannot be read at all.
    package init(path: String) throws(OtolithError) {
        self.path = path
        do throws(OtolithError) {
            let bytes = try Files.bytes(of: path)
            if bytes.isEmpty {
                note = "\(title) is empty, so this is a cold start."
            } else {
                stored = try Learnt(bytes, name: title)
            }
        } catch {
            guard [.data, .notFound].contains(error.code) else { throw error }
            if error.code == .data { spare(error.message) }
        }
    }

    private var title: String { "The state file \(path.printable)" }

    /// What `owner` may carry on from.
    package mutating func state(for owner: Owner) -> Learnt? {
        self.owner = owner
        guard let stored else { return nil }
        func differ(_ a: UInt32, _ b: UInt32) -> Bool { a != b && a != 0 && b != 0 }
        let otherSettings = "\(title) was learnt with other axes, scales or another calibration."
        if differ(stored.sensor, owner.sensor) {
            spare("\(title) was learnt on another sensor.")
        } else if differ(stored.corrections, owner.corrections) {
            if owner.sensor != 0 { spare(otherSettings) } else { note = otherSettings }
        }
        return self.stored
    }

    /// Writes it if anything is new. Parts that `learnt` lacks stay as they were.
    package mutating func save(_ learnt: Learnt) throws(OtolithError) {
        var whole = learnt
        stored.map { whole.complete(from: $0) }
        guard !isSpared, whole != Learnt() else { return }
        whole.sensor = owner.sensor != 0 ? owner.sensor : stored?.sensor ?? 0
        whole.corrections = owner.corrections != 0 ? owner.corrections : stored?.corrections ?? 0
        guard whole != stored else { return }
        try Files.replace(path, with: whole.bytes)
        stored = whole
    }

    private mutating func spare(_ cause: String) {
        (stored, isSpared, note) = (nil, true, "\(cause) \(Self.outcome)")
    }
}
