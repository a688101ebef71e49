import XCTest

/// Seconds after which an event is taken never to come.
let patience: TimeInterval = 60

// `XCTestCase`'s own waits refer to the test case weakly, which Leak Sanitizer takes for a leak.

/// Runs this thread's run loop until `event` is fulfilled.
func waitFor(_ event: XCTestExpectation, file: StaticString = #filePath, line: UInt = #line) {
    let result = XCTWaiter.wait(for: [event], timeout: patience)
    XCTAssertEqual(result, .completed, file: file, line: line)
}

func arrival(of event: XCTestExpectation, file: StaticString = #filePath, line: UInt = #line) async
{
    let result = await XCTWaiter.fulfillment(of: [event], timeout: patience)
    XCTAssertEqual(result, .completed, file: file, line: line)
}
