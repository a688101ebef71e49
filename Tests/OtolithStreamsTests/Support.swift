import OtolithStreams
import XCTest

typealias Demand = Subscribers.Demand
typealias Source = PassthroughSubject<Int, Boom>

struct Boom: Error, Hashable, Codable {}

/// Something to hold weakly, or to do work in a `deinit`.
final class Canary {
    var onDeinit: () -> Void = {}

    deinit { onDeinit() }
}

/// A subscriber that writes down what it sees: "1 2 |" for a finish, "1 2 !" for a failure.
final class Recorder<Input, Failure: Error>: Subscriber {
    private(set) var events: [String] = []
    private(set) var subscription: (any Subscription)?
    var onValue: (Input) -> Demand = { _ in .none }
    private let initial: Demand

    init(demand: Demand) {
        initial = demand
        StreamTestCase.atTearDown { [self] in
            subscription.take()?.cancel()
            onValue = { _ in .none }
        }
    }

    var history: String { events.joined(separator: " ") }

    func request(_ count: Int) { subscription?.request(.max(count)) }

    func cancel() { subscription?.cancel() }

    func receive(subscription: any Subscription) {
        self.subscription = subscription
        subscription.request(initial)
    }

    func receive(_ input: Input) -> Demand {
        events.append("\(input)".filter { $0 != " " })
        return onValue(input)
    }

    func receive(completion: Subscribers.Completion<Failure>) {
        if case .finished = completion { events.append("|") } else { events.append("!") }
    }
}

extension Publisher {
    func record(_ demand: Demand = .unlimited) -> Recorder<Output, Failure> {
        let recorder = Recorder<Output, Failure>(demand: demand)
        subscribe(recorder)
        return recorder
    }
}

/// A publisher that is driven by hand, and writes down what is asked of it.
final class Probe: Publisher, Subscription {
    typealias Output = Int
    typealias Failure = Boom

    private(set) var requests: [Demand] = []
    private(set) var cancels = 0
    private(set) var subscriber: AnySubscriber<Int, Boom>?

    init() { StreamTestCase.atTearDown { self.subscriber = nil } }

    func receive<S: Subscriber>(subscriber: S) where S.Input == Int, S.Failure == Boom {
        self.subscriber = AnySubscriber(subscriber)
        subscriber.receive(subscription: self)
    }

    func request(_ demand: Demand) { requests.append(demand) }

    func cancel() { cancels += 1 }

    @discardableResult func send(_ value: Int) -> Demand? { subscriber?.receive(value) }

    func finish() { subscriber?.receive(completion: .finished) }

    func fail() { subscriber?.receive(completion: .failure(Boom())) }
}

extension Subject {
    func send(all values: Output...) { for value in values { send(value) } }
}

/// The type is hidden so that the general operators are chosen, and not a sequence's shortcuts.
func numbers(_ values: Int..., fails: Bool = false) -> AnyPublisher<Int, Boom> {
    Record(output: values, completion: fails ? .failure(Boom()) : .finished).eraseToAnyPublisher()
}

func boom<Value>(if condition: Bool, else value: Value) throws -> Value {
    if condition { throw Boom() }
    return value
}

/// Checks the history under unlimited demand, and again when values are asked for one at a time.
func expect<P: Publisher>(
    _ publisher: P, _ history: String, file: StaticString = #filePath, line: UInt = #line
) {
    XCTAssertEqual(publisher.record().history, history, file: file, line: line)
    let slow = publisher.record(.none)
    for _ in 0...history.count { slow.request(1) }
    XCTAssertEqual(slow.history, history, "one at a time", file: file, line: line)
}

/// SplitMix64, so that a seed names one run.
struct SeededRandom: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var mixed = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ (mixed >> 27)) &* 0x94D0_49BB_1331_11EB
        return mixed ^ (mixed >> 31)
    }

    mutating func below(_ limit: Int) -> Int { Int.random(in: 0..<limit, using: &self) }
}
