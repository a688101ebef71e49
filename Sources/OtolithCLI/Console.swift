import Glibc
import Otolith
import OtolithSystem

/// Standard output and standard error, unbuffered.
enum Console {
    static var isTerminal: Bool { isatty(STDOUT_FILENO) == 1 }

    /// Runs before the tool ends for want of an output.
    nonisolated(unsafe) static var beforeExit: () -> Void = {}

    static func print(_ line: String) { write(line + "\n") }

    static func write(_ text: String) {
        var text = text
        text.withUTF8 { write(UnsafeRawBufferPointer($0)) }
    }

    /// Ends the tool if the output cannot be written: quietly where its reader has just left.
    static func write(_ bytes: UnsafeRawBufferPointer) {
        guard let failure = send(bytes, to: STDOUT_FILENO) else { return }
        beforeExit()
        if failure != EPIPE {
            warn(OtolithError(errno: failure, "Cannot write the output").message)
        }
        exit(failure == EPIPE ? 0 : 1)
    }

    /// Writes a message on standard error. It may quote a file or a device.
    static func warn(_ message: String) {
        let lines = message.split(separator: "\n").map { String($0).printable }
        var text = "otolith: " + lines.joined(separator: "\n") + "\n"
        _ = text.withUTF8 { send(UnsafeRawBufferPointer($0), to: STDERR_FILENO) }
    }

    /// Returns the errno, if it fails.
    private static func send(_ bytes: UnsafeRawBufferPointer, to descriptor: Int32) -> Int32? {
        var rest = bytes
        while !rest.isEmpty {
            let count = Glibc.write(descriptor, rest.baseAddress, rest.count)
            if count >= 0 {
                rest = UnsafeRawBufferPointer(rebasing: rest[count...])
            } else if errno == EAGAIN {
                var output = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
                poll(&output, 1, -1)
            } else if errno != EINTR {
                return errno
            }
        }
        return nil
    }
}
