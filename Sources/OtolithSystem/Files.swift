import Glibc
import OtolithModel

/// Small files, read and written whole.
package enum Files {
    private static let sizeLimit = 65536

    package static func read(_ path: String) throws(OtolithError) -> String {
        String(decoding: try bytes(of: path), as: UTF8.self)
    }

    package static func bytes(of path: String) throws(OtolithError) -> [UInt8] {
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
            if count == 0 { return bytes }
            if count < 0 { throw OtolithError(errno: errno, "Cannot read \(path.printable)") }
            bytes += block[..<count]
        }
        throw OtolithError(.data, "\(path.printable) is too large. Check the path.")
    }

    /// Makes the folders that lead to `path`. A power cut leaves the old file or the new, whole.
    package static func replace(_ given: String, with bytes: [UInt8]) throws(OtolithError) {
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
        guard write(descriptor, bytes, bytes.count) == bytes.count, fsync(descriptor) == 0,
            rename(draft, path) == 0
        else {
            let failure = errno
            unlink(draft)
            throw OtolithError(errno: failure, "Cannot write \(path.printable)")
        }
        let folder = open(
            path.lastIndex(of: "/").map { String(path[...$0]) } ?? ".", O_RDONLY | O_CLOEXEC)
        if folder >= 0 {
            fsync(folder)
            close(folder)
        }
    }

    /// Without symbolic links; nil where there is no such file.
    package static func resolve(_ path: String) -> String? {
        guard let resolved = realpath(path, nil) else { return nil }
        defer { free(resolved) }
        return String(cString: resolved)
    }

    /// Sorted; empty where there is no such folder.
    package static func names(in folder: String) -> [String] {
        (try? visibleNames(in: folder)) ?? []
    }
}
