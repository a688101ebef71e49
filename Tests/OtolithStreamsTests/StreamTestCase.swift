import OtolithStreams
import XCTest

/// Ends what a test left running, so that whatever Leak Sanitizer finds is the library's.
class StreamTestCase: XCTestCase {
    /// Only the thread that runs the tests touches this.
    nonisolated(unsafe) private static var endings: [() -> Void] = []

    private(set) var clock = VirtualTimeScheduler()

    static func atTearDown(_ ending: @escaping () -> Void) { endings.append(ending) }

    override func tearDown() {
        while let ending = Self.endings.popLast() { ending() }
        // XCTest never frees a test case, and Leak Sanitizer cannot follow a living object to the
        // table of its weak references, which a clock that has been used has.
        clock = VirtualTimeScheduler()
    }
}
