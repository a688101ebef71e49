import XCTest

@testable import OtolithIIO

final class RateOfferTests: XCTestCase {
    func testTakesTheNearestRateInAList() {
        let offer = RateOffer("0.000 15.620000 31.260000 62.50000 125 250")
        XCTAssertEqual([1, 60, 93.75, 9000].map(offer.nearest), [15.62, 62.5, 125, 250])
    }

    func testTakesTheNearestStepInARange() {
        XCTAssertEqual([1, 57, 9000].map(RateOffer("[10 5 200]").nearest), [10, 55, 200])
        XCTAssertEqual(RateOffer("[10 0 200]").nearest(to: 57), 57)
    }

    func testAsksForTheRateItselfWhereTheOfferMakesNoSense() {
        for text in ["", "fast", "nan inf -5", "[200 1 10]", "[1 2]", "[0 0 0]"] {
            XCTAssertEqual(RateOffer(text), .unknown)
            XCTAssertEqual(RateOffer(text).nearest(to: 60), 60)
        }
    }

    func testNeverPowersTheSensorDown() {
        XCTAssertEqual(RateOffer("[0 25 200]").nearest(to: 5), 25)
    }
}
