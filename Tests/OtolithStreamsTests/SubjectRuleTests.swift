import OtolithStreams
import XCTest

private class Base: ObservableObject {
    @Published var count = 0
}

private final class Model: Base {
    @Published var name = ""
    @Published var child = Base()
    var plain = 0
}

final class SubjectRuleTests: StreamTestCase {
    func testRule13PassthroughDropsAndRemembersItsCompletion() {
        let source = Source()
        let seen = source.record(.none)
        source.send(1)
        seen.request(1)
        source.send(all: 2, 3)
        source.send(completion: .failure(Boom()))
        XCTAssertEqual(seen.history, "2 !")
        XCTAssertEqual(source.record(.none).history, "!")
    }

    func testRule14CurrentValueConflates() {
        let subject = CurrentValueSubject<Int?, Never>(nil)
        let seen = subject.replaceNil(with: 0).record(.none)
        XCTAssertEqual(seen.history, "")
        seen.request(1)
        subject.send(all: 1, 2)
        seen.request(5)
        subject.send(completion: .finished)
        subject.send(3)
        XCTAssertEqual(seen.history, "0 2 |")
        XCTAssertEqual(subject.value, 2)
        subject.value = 4
        XCTAssertEqual(subject.value, 4)
        XCTAssertEqual(subject.record().history, "|")
    }

    func testRule15ASubjectIsAWallForBackPressure() {
        let (lazy, eager) = (Probe(), Probe())
        do {
            let (source, current) = (Source(), CurrentValueSubject<Int, Boom>(0))
            source.send(subscription: lazy)
            current.send(subscription: eager)
            XCTAssertEqual(lazy.requests, [])
            source.record(.max(1)).cancel()
        }
        XCTAssertEqual(lazy.requests + eager.requests, [.unlimited, .unlimited])
        XCTAssertEqual([lazy.cancels, eager.cancels], [1, 1])
    }

    func testRule16FanOutUsesASnapshotInSubscriptionOrder() {
        let source = PassthroughSubject<Int, Never>()
        var calls: [Int] = []
        var tokens: [AnyCancellable] = []
        for index in 0..<20 {
            tokens.append(
                source.sink { _ in
                    calls.append(index)
                    guard index == 0 else { return }
                    tokens[19].cancel()
                    tokens.append(source.sink { _ in calls.append(-1) })
                })
        }
        source.send(1)
        tokens.removeAll()
        XCTAssertEqual(calls, Array(0..<19))
    }

    func testRule17PublishedFiresBeforeTheStoreAndDidSetAfter() {
        let model = Model()
        var log: [String] = []
        let tokens = [
            model.$count.didSet.sink { log.append("did \($0) \(model.count)") },
            model.$count.sink { log.append("will \($0) \(model.count)") },
            model.objectWillChange.sink { log.append("object") },
        ]
        model.count = 1
        model.count = 1
        XCTAssertEqual(
            log,
            [
                "did 0 0", "will 0 0", "object", "will 1 0", "did 1 1", "object", "will 1 1",
                "did 1 1",
            ])
        withExtendedLifetime(tokens) {}
    }

    func testRule17AnAssignmentInsideTheSinkIsOverwritten() {
        let model = Model()
        let seen = model.$count.record()
        seen.onValue = {
            if $0 == 1 { model.count = 2 }
            return .none
        }
        model.count = 1
        XCTAssertEqual(seen.history, "0 1 2")
        XCTAssertEqual(model.count, 1)
        XCTAssertEqual(model.$count.record().history, "1")
    }

    func testRule18AssignToPublishedLivesWithTheProperty() {
        let probe = Probe()
        do {
            let model = Model()
            let (seen, changes) = (model.$count.record(), model.objectWillChange.record())
            Just(1).assign(to: &model.$count)
            probe.assertNoFailure().assign(to: &model.$count)
            probe.send(2)
            XCTAssertEqual(seen.history, "0 1 2")
            XCTAssertEqual(changes.events.count, 2)
            XCTAssertEqual(probe.cancels, 0)
        }
        XCTAssertEqual(probe.cancels, 1)
    }

    func testRule18AssignOnHoldsItsObjectUntilTheEnd() {
        let source = PassthroughSubject<Int, Never>()
        weak var held: Model?
        let token: AnyCancellable
        do {
            let model = Model()
            held = model
            token = source.assign(to: \.plain, on: model)
        }
        source.send(3)
        XCTAssertEqual(held?.plain, 3)
        source.send(completion: .finished)
        withExtendedLifetime(token) { XCTAssertNil(held) }
    }

    func testRule19ObjectWillChangeIsStableAndShallow() {
        final class Bare: ObservableObject {}
        let (model, bare) = (Model(), Bare())
        XCTAssertTrue(model.objectWillChange === model.objectWillChange)
        XCTAssertTrue(bare.objectWillChange === bare.objectWillChange)
        XCTAssertFalse(bare.objectWillChange === Bare().objectWillChange)
        let seen = model.objectWillChange.record()
        model.count = 1
        model.name = "a"
        model.child.count = 1
        model.plain = 1
        XCTAssertEqual(seen.events.count, 2)
    }
}
