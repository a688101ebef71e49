/// A failure, with a message that names the cause and the cure.
public struct OtolithError: Error, Hashable, Sendable, CustomStringConvertible {
    /// What kind of failure it is. The raw values are the C API's error codes.
    public enum Code: Int32, Sendable {
        /// An argument or a setting cannot be used.
        case invalid = -1
        /// The call does not fit the object's present state.
        case state = -2
        /// There is no such sensor, file or library.
        case notFound = -3
        /// The sensor or file may not be opened.
        case access = -4
        /// The system or the device failed.
        case io = -5
        /// A file's content, or a set of readings, cannot be used as it is.
        case data = -6
        /// There is not enough memory.
        case memory = -7
    }

    public let code: Code
    public let message: String

    public var description: String { message }

    package init(_ code: Code, _ message: String) {
        self.code = code
        self.message = message
    }
}
