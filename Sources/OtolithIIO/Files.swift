import Glibc
import OtolithModel
import OtolithSystem

/// Small text files, read and written whole.
enum Files {
    private static let sizeLimit = 65536

    static func read(_ path: String) throws(OtolithError) -> String {
        // Without O_NONBLOCK, a named pipe given by mistake would hang the caller.
        let descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
        guard descriptor >= 0 else {
            throw OtolithError(errno: errno, "Cannot open \(path.printable)")
        }
        defer { close(descriptor) }
        var bytes: [UInt8] = []
        var block = [UInt8](repeating: 0, count: 4096)
        while bytes.count <= sizeLimit {
            let count = Glibc.read(descriptor, &block, block.count)
            if count == 0 { return String(decoding: bytes, as: UTF8.self) }
            if count < 0 { throw OtolithError(errno: errno, "Cannot read \(path.printable)") }
            bytes += block[..<count]
        }
        throw OtolithError(.data, "\(path.printable) is too large. Check the path.")
    }

    /// Makes the folders that lead to `path`. A crash leaves the old file or the new, never a part.
    static func replace(_ given: String, with text: String) throws(OtolithError) {
        let path = given.utf8.contains(0) ? given : resolve(given) ?? given
        var status = stat()
        guard !path.isEmpty, !path.utf8.contains(0),
            stat(path, &status) != 0 || status.st_mode & S_IFMT == S_IFREG
        else {
            throw OtolithError(.invalid, "\"\(path.printable)\" is not a plain file. Name one.")
        }
        for slash in path.indices.dropFirst() where path[slash] == "/" {
            mkdir(String(path[..<slash]), 0o755)
        }
        let draft = "\(path).\(String(UInt32.random(in: 0...UInt32.max), radix: 36)).new"
        let descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o644)
        guard descriptor >= 0 else {
            throw OtolithError(errno: errno, "Cannot write \(path.printable)")
        }
        defer { close(descriptor) }
        errno = ENOSPC  // A short write sets none.
        guard write(descriptor, text, text.utf8.count) == text.utf8.count, fsync(descriptor) == 0,
            rename(draft, path) == 0
        else {
            let failure = errno
            unlink(draft)
            throw OtolithError(errno: failure, "Cannot write \(path.printable)")
        }
    }

    /// Without symbolic links; nil where there is no such file.
    static func resolve(_ path: String) -> String? {
        guard let resolved = realpath(path, nil) else { return nil }
        defer { free(resolved) }
        return String(cString: resolved)
    }

    /// Sorted; empty where there is no such folder.
    static func names(in folder: String) -> [String] {
        (try? visibleNames(in: folder)) ?? []
    }
}
