import Glibc
import OtolithModel
import OtolithSystem

/// Finds and opens the files of a log, in folders and archives.
enum LogFiles {
    /// A file that is not `required` was merely found, and may be something else.
    typealias List = [(file: InputFile, required: Bool)]

    private static let limit = 256
    private static let endings = [".csv", ".tsv", ".txt", ".gcsv", ".dat", ".log"]

    static var endingList: String { endings.joined(separator: ", ") }

    static func isTable(_ name: String) -> Bool {
        endings.contains(where: name.lowercased().hasSuffix)
    }

    static func check(count: Int) throws(OtolithError) {
        guard count > limit else { return }
        throw OtolithError(
            .data, "There are more files than the limit of \(limit). Give the files of one log.")
    }

    static func open(_ paths: [String], _ cancellation: Cancellation) throws(OtolithError) -> List {
        var files = List()
        for path in paths {
            let found = try tables(inFolder: path, cancellation)
            try check(count: files.count + (found?.count ?? 1))
            for path in found ?? [path] {
                let file = try InputFile(path: path, cancellation: cancellation)
                let members = try Archive.members(of: file) ?? [file]
                files += members.map { ($0, found == nil && members.count == 1) }
                try check(count: files.count)
            }
        }
        return files
    }

    /// The files that may be tables, in the order of their names; nil if `path` is no folder.
    private static func tables(inFolder path: String, _ cancellation: Cancellation)
        throws(OtolithError) -> [String]?
    {
        guard path != "-", path.fileType == S_IFDIR else { return nil }
        let all = try visibleNames(in: path).map { path + (path.hasSuffix("/") ? "" : "/") + $0 }
            .filter { $0.fileType == S_IFREG }
        let plain = all.filter(isTable)
        let tables = all.filter {
            isTable($0.withoutGzip) && (isTable($0) || !plain.contains($0.withoutGzip))
        }
        guard tables.isEmpty else { return tables }
        for path in all.prefix(limit) {
            guard let file = try? InputFile(path: path, cancellation: cancellation),
                let kind = try FileKind.of(file)
            else { continue }
            guard kind.isArchive else { throw kind.refusal(of: file) }
        }
        throw OtolithError(
            .notFound,
            "\(path.printable) has no file that ends in \(endingList). Give the log's own folder, "
                + "its files or its archive.")
    }
}

extension String {
    var withoutGzip: String { lowercased().hasSuffix(".gz") ? String(dropLast(3)) : self }

    fileprivate var fileType: mode_t? {
        var status = stat()
        return stat(self, &status) == 0 ? status.st_mode & S_IFMT : nil
    }
}
