import OtolithModel

/// A kind of file that is no table of text, known by its first bytes.
struct FileKind {
    private let name: String
    private let cure: String
    var isArchive = false

    private init(_ name: String, _ cure: String, isArchive: Bool = false) {
        (self.name, self.cure, self.isArchive) = (name, cure, isArchive)
    }

    private init(_ name: String, extra: String?) {
        let install = extra.map { "otolith[\($0)]" } ?? "otolith"
        self.init(
            name,
            "Python opens it, with otolith.read or `python -m otolith`, after pip install '\(install)'."
        )
    }

    static var workbook: Self { Self("a workbook", extra: "pandas") }
    private static var json: Self { Self("JSON", extra: nil) }

    /// The first bytes are written as Latin-1.
    private static var signatures: [(starts: [String], kind: Self)] {
        let unpack = "Unpack it, or pipe it unpacked into the source -."
        return [
            (
                ["PK\u{3}\u{4}", "PK\u{5}\u{6}"],
                Self(
                    "a zip archive", "Give it as a file, and not inside a pipe or another archive.",
                    isArchive: true)
            ),
            (["\u{1F}\u{8B}"], Self("compressed with gzip", unpack, isArchive: true)),
            (["BZh9"], Self("compressed with bzip2", unpack)),
            (["\u{FD}7zXZ"], Self("compressed with xz", unpack)),
            (
                ["(\u{B5}/\u{FD}"],
                Self(
                    "compressed with zstd",
                    unpack + " For a ROS 2 bag, give its folder to otolith.read in Python.")
            ),
            (["7z\u{BC}\u{AF}", "Rar!"], Self("a 7z or RAR archive", "Unpack it.")),
            (["\u{D0}\u{CF}\u{11}"], workbook),
            (["\u{89}MCAP"], Self("an MCAP file", extra: "ros")),
            (["#ROSBAG"], Self("a ROS 1 bag", extra: "ros")),
            (["SQLite format"], Self("an SQLite database, as a ROS 2 bag is", extra: "ros")),
            (["ULog\u{1}"], Self("a PX4 log", extra: "px4")),
            (
                ["\u{A3}\u{95}"],
                Self(
                    "an ArduPilot log", "Convert it to text with Mission Planner or mavlogdump.py.")
            ),
            (
                ["PAR1"],
                Self("a Parquet file", "Open it with pandas, and give its columns to otolith.fuse.")
            ),
            (
                ["\u{89}HDF"],
                Self("an HDF5 file", "Open it with h5py, and give its arrays to otolith.fuse.")
            ),
            (
                ["MATLAB "],
                Self(
                    "a MATLAB file",
                    "Open it with scipy.io.loadmat, and give its arrays to otolith.fuse.")
            ),
            (
                ["\u{93}NUMPY"],
                Self("a NumPy array", "Open it with numpy.load, and give it to otolith.fuse.")
            ),
            (
                ["%PDF", "\u{89}PNG", "\u{FF}\u{D8}\u{FF}"],
                Self("a document or a picture", "Give the logger's own export.")
            ),
        ]
    }

    static func of(_ file: InputFile) throws(OtolithError) -> Self? {
        let start = try file.start()
        let known = signatures.first {
            $0.starts.contains { start.starts(with: $0.unicodeScalars.map { UInt8($0.value) }) }
        }
        let marks = start.filter { $0 > .space && $0 < 0x80 }
        return known?.kind ?? (["{\"", "[{"].contains { marks.starts(with: $0.utf8) } ? json : nil)
    }

    /// Why no table was found in a file, where that is its kind.
    static func explain(_ error: OtolithError, in file: InputFile) -> OtolithError {
        guard error.code == .data, let start = try? file.start() else { return error }
        // NUL does not count, since UTF-16 is full of it.
        let isBinary =
            start.count { (1..<9).contains($0) || (14..<26).contains($0) } * 32 > start.count
        let unknown = Self("a binary file", "Export it as CSV with its logger's own program.")
        return ((try? of(file)) ?? (isBinary ? unknown : nil))?.refusal(of: file) ?? error
    }

    func refusal(of file: InputFile) -> OtolithError {
        OtolithError(.data, "\(file.name) is \(name), not a table of text. \(cure)")
    }
}
