extension String {
    /// Filled with spaces to `width`, and followed by at least two.
    func column(_ width: Int) -> String {
        self + String(repeating: " ", count: Swift.max(width - count, 2))
    }
}
