import Glibc
import OtolithLibArchive
import OtolithModel

/// The tables in a zip, gzip or tar.gz file. Each is unpacked into a temporary file that has no
/// name, so a member's name never reaches the file system.
struct Archive: ~Copyable {
    private static var sizeLimit: Int64 { 1 << 30 }
    private static var memberLimit: Int { 4096 }

    private let file: InputFile
    private let handle: OpaquePointer
    private var count = 0
    private var declared: Int64 = 0
    private var unpacked: Int64 = 0

    /// Nil for a file that is no archive.
    static func members(of file: InputFile) throws(OtolithError) -> [InputFile]? {
        guard file.size != nil, try FileKind.of(file)?.isArchive == true else { return nil }
        // A zip lists its members, so one that is too large is refused before any is unpacked.
        if try file.start().first == UInt8(ascii: "P") {
            var listing = try Archive(file)
            while try listing.next() != nil {}
        }
        var archive = try Archive(file)
        var members: [InputFile] = []
        while let member = try archive.next() {
            guard member.isTable else {
                try archive.unpack(to: nil)
                continue
            }
            try LogFiles.check(count: members.count + 1)
            guard let copy = tmpfile() else { throw archive.cannotKeep }
            defer { fclose(copy) }
            try archive.unpack(to: copy)
            members.append(try file.member(at: member.path, copying: fileno(copy)))
        }
        guard !members.isEmpty else {
            throw OtolithError(
                .data,
                "\(file.name) holds no file that ends in \(LogFiles.endingList). Unpack it, and give "
                    + "the log's own file.")
        }
        return members
    }

    private init(_ file: InputFile) throws(OtolithError) {
        guard let handle = otolith_archive_open(file.rewound()) else {
            throw OtolithError(
                .notFound,
                "\(file.name) is an archive, and libarchive is not installed. Install it "
                    + "(libarchive13 on Debian), or unpack the file.")
        }
        (self.file, self.handle) = (file, handle)
    }

    deinit { otolith_archive_close(handle) }

    private mutating func next() throws(OtolithError) -> (path: String, isTable: Bool)? {
        var member = otolith_archive_member()
        let result = otolith_archive_next(handle, &member)
        guard result >= 0 else { throw damaged }
        guard result > 0 else { return nil }
        (count, declared) = (count + 1, declared + min(max(member.size, 0), Self.sizeLimit + 1))
        guard count <= Self.memberLimit, declared <= Self.sizeLimit else { throw tooLarge }
        guard let name = member.name.map({ String(cString: $0) }) else { return (file.path, true) }
        if name == "[Content_Types].xml" || name == "mimetype" {
            throw FileKind.workbook.refusal(of: file)
        }
        let isHidden = name.split(separator: "/").last?.first == "."
        return ("\(file.path)/\(name)", member.is_file && !isHidden && LogFiles.isTable(name))
    }

    /// Every member is counted, since the sizes that an archive declares may be false.
    private mutating func unpack(to copy: UnsafeMutablePointer<FILE>?) throws(OtolithError) {
        var block = [UInt8](repeating: 0, count: 1 << 16)
        while case let size = otolith_archive_read(handle, &block, block.count), size != 0 {
            guard size > 0 else { throw damaged }
            unpacked += Int64(size)
            guard unpacked <= Self.sizeLimit else { throw tooLarge }
            if let copy, fwrite(block, 1, size, copy) != size || fflush(copy) != 0 {
                throw cannotKeep
            }
        }
    }

    private var cannotKeep: OtolithError {
        OtolithError(
            errno: errno, "Cannot unpack \(file.name) in /tmp", cure: "Unpack it elsewhere.")
    }

    private var damaged: OtolithError {
        let cause = String(cString: otolith_archive_error(handle)).withoutPadding.printable
        return OtolithError(
            .data,
            "\(file.name) cannot be unpacked: \(cause). Copy or export it again, unencrypted.")
    }

    private var tooLarge: OtolithError {
        OtolithError(
            .data,
            "\(file.name) unpacks to more than the limit of \(Self.sizeLimit >> 30) GiB or "
                + "\(Self.memberLimit) members. Unpack it yourself, and give the files of one log.")
    }
}
