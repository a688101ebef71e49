import OtolithModel

extension String {
    func withBytes<Value>(_ body: (Bytes) -> Value) -> Value {
        var copy = self
        return copy.withUTF8(body)
    }

    /// In quotes, short and harmless: for showing a file's text in a message.
    var quoted: String { "\"\(count > 60 ? prefix(57) + "..." : self)\"".printable }

    var words: [String] { split(separator: " ").map(String.init) }

    /// The standard library's own search would link its regular expressions.
    func offset(of part: String) -> Int? {
        let (text, part) = (Array(utf8), Array(part.utf8))
        guard text.count >= part.count else { return nil }
        return (0...text.count - part.count).first { text[$0...].starts(with: part) }
    }

    func includes(_ part: String) -> Bool { offset(of: part) != nil }

    func without(_ part: String) -> String {
        guard let start = offset(of: part) else { return self }
        return String(prefix(start) + dropFirst(start + part.count))
    }
}
