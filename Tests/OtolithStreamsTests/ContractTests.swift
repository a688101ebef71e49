import OtolithStreams
import XCTest

/// Every operator keeps the contract under random demand, cancellation and re-entrancy.
final class ContractTests: XCTestCase {
    func testEveryOperatorKeepsTheContract() {
        for specimen in Specimen.all {
            var events = 0
            for seed in 0..<UInt64(150) {
                let trial = Trial(seed: seed)
                trial.run(specimen)
                events += trial.events
                if let fault = trial.faults.first {
                    XCTFail("\(specimen.name), seed \(seed): \(fault)")
                    break
                }
            }
            XCTAssertGreaterThan(events, 0, "\(specimen.name) never delivered anything")
        }
    }

    func testTheTrialCatchesAPublisherThatIgnoresDemand() {
        struct Greedy: Publisher {
            typealias Output = Int
            typealias Failure = Never

            func receive<S: Subscriber>(subscriber: S) where S.Input == Int, S.Failure == Never {
                subscriber.receive(subscription: Subscriptions.empty)
                for value in 0..<50 { _ = subscriber.receive(value) }
            }
        }
        let trial = Trial(seed: 1)
        trial.run(Specimen("greedy") { _ in Greedy() })
        XCTAssertFalse(trial.faults.isEmpty)
    }
}

/// One random run of one operator.
private final class Trial {
    private(set) var faults: [String] = []
    private(set) var events = 0
    private var random: SeededRandom
    private let clock = VirtualTimeScheduler()
    private var subjects: [any Subject<Int, Boom>] = []
    private var subscription: (any Subscription)?
    private var demand = Demand.none
    private var (hasSubscribed, hasEnded) = (false, false)
    private var depth = 0
    private weak var upstreamCanary: Canary?
    private weak var downstreamCanary: Canary?
    private weak var subscriptionObject: AnyObject?

    init(seed: UInt64) { random = SeededRandom(state: seed) }

    func run(_ specimen: Specimen) {
        subscribe(to: specimen)
        for _ in 0..<40 { act() }
        clock.advance(by: 0)
        check(hasSubscribed, "no subscription")
        cancel()
        for subject in subjects { subject.send(0) }
        clock.advance(by: 10)
        check(upstreamCanary == nil, "upstream closures leaked")
        check(subscriptionObject == nil, "the subscription leaked")
        check(downstreamCanary == nil, "the subscriber leaked")
    }

    private func subscribe(to specimen: Specimen) {
        let (upstream, downstream) = (Canary(), Canary())
        (upstreamCanary, downstreamCanary) = (upstream, downstream)
        let parts = Parts(a: makeSource(upstream), b: makeSource(upstream), clock: clock)
        specimen.build(parts).subscribe(
            AnySubscriber { [self] in
                check(!hasSubscribed, "a second subscription")
                (hasSubscribed, subscription, subscriptionObject) = (true, $0, $0 as AnyObject)
                reenter()
            } receiveValue: { [self] in
                withExtendedLifetime(downstream) { receive("a value") }
                check(demand > 0, "a value without demand")
                demand -= 1
                reenter()
                let more = Demand.max(random.below(3) / 2)
                demand += more
                return more
            } receiveCompletion: { [self] _ in
                receive("a completion")
                hasEnded = true
                reenter()
                subscription = nil
            })
    }

    private func makeSource(_ canary: Canary) -> AnyPublisher<Int, Boom> {
        let source: AnyPublisher<Int, Boom>
        switch random.below(4) {
        case 0:
            let values = (0..<random.below(6)).map { _ in random.below(10) }
            source = AnyPublisher(Record(output: values, completion: makeCompletion()))
        case 1:
            let subject = CurrentValueSubject<Int, Boom>(0)
            subjects.append(subject)
            source = AnyPublisher(subject)
        default:
            let subject = Source()
            subjects.append(subject)
            source = AnyPublisher(subject)
        }
        return AnyPublisher(source.map { value in withExtendedLifetime(canary) { value } })
    }

    private func makeCompletion() -> Subscribers.Completion<Boom> {
        random.below(3) == 0 ? .failure(Boom()) : .finished
    }

    private func receive(_ event: String) {
        events += 1
        check(hasSubscribed, "\(event) before the subscription")
        check(!hasEnded, "\(event) after the end")
    }

    private func reenter() {
        guard depth < 3 else { return }
        depth += 1
        while random.below(5) < 2 { act() }
        depth -= 1
    }

    private func act() {
        switch random.below(50) {
        case 0: cancel()
        case 1: request(.unlimited)
        case 2..<5: subjects.randomElement(using: &random)?.send(completion: makeCompletion())
        case 5..<15: request(.max(random.below(3)))
        case 15..<25: clock.advance(by: .seconds(random.below(3)))
        default: subjects.randomElement(using: &random)?.send(random.below(10))
        }
    }

    private func request(_ more: Demand) {
        guard let subscription else { return }
        demand += more
        subscription.request(more)
    }

    private func cancel() {
        guard let subscription = subscription.take() else { return }
        hasEnded = true
        subscription.cancel()
        subscription.cancel()
    }

    private func check(_ condition: Bool, _ fault: @autoclosure () -> String) {
        if !condition { faults.append(fault()) }
    }
}
