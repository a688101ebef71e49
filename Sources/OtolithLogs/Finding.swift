/// One thing that the reader concluded about a log, and its grounds.
package struct Finding: Equatable, Sendable {
    package let subject: String
    package let conclusion: String
    package let reason: String

    init(_ subject: String, _ conclusion: String, _ reason: String) {
        (self.subject, self.conclusion, self.reason) = (subject, conclusion, reason)
    }
}
