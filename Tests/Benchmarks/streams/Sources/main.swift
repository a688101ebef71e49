// Sends COUNT values through one pipeline, and prints how many arrived. run.py counts the cost.
import OtolithStreams

final class Tally {
    var count = 0
}

func run(_ pipeline: String, count: Int) -> Int? {
    let subject = PassthroughSubject<Int, Never>()
    let other = PassthroughSubject<Int, Never>()
    let clock = VirtualTimeScheduler()
    let tick = NanosecondStride.nanoseconds(1)
    let tally = Tally()
    func sink<P: Publisher>(_ publisher: P) -> AnyCancellable where P.Failure == Never {
        publisher.sink { _ in tally.count += 1 }
    }
    /// For an operator that answers only at the end.
    func total<P: Publisher>(_ publisher: P) -> AnyCancellable where P.Failure == Never {
        publisher.sink { _ in tally.count = count }
    }
    let token: AnyCancellable
    var isTimed = false
    switch pipeline {
    case "sink": token = sink(subject)
    case "map-removeDuplicates": token = sink(subject.map { $0 &* 3 }.removeDuplicates())
    case "map-filter-scan":
        token = sink(subject.map { $0 &* 3 }.filter { $0 >= 0 }.scan(0) { $0 &+ $1 })
    case "compactMap": token = sink(subject.compactMap { $0 >= 0 ? $0 : nil })
    case "drop-prefix": token = sink(subject.drop { $0 < 0 }.prefix(.max))
    case "tryMap-catch": token = sink(subject.tryMap { $0 }.catch { _ in Just(0) })
    case "retry": token = sink(subject.retry(1))
    case "append": token = sink(subject.append(other))
    case "untilOutput": token = sink(subject.prefix(untilOutputFrom: other))
    case "handleEvents": token = sink(subject.handleEvents(receiveOutput: { _ in }))
    case "buffer":
        token = sink(subject.buffer(size: 8, prefetch: .byRequest, whenFull: .dropOldest))
    case "collect": token = subject.collect(10).sink { tally.count += $0.count }
    case "reduce": token = total(subject.reduce(0, &+))
    case "max": token = total(subject.max())
    case "last": token = total(subject.last())
    case "allSatisfy": token = total(subject.allSatisfy { $0 >= 0 })
    case "merge": token = sink(subject.merge(with: other))
    case "combineLatest":
        token = sink(subject.combineLatest(other, &+))
        other.send(1)
    case "zip": token = sink(subject.zip(subject))
    case "share": token = sink(subject.share().eraseToAnyPublisher())
    case "flatMap-Just": token = sink(subject.flatMap { Just($0) })
    case "flatMap-erased": token = sink(subject.flatMap { Just($0).eraseToAnyPublisher() })
    case "flatMap-sequence": token = sink(subject.flatMap { CollectionOfOne($0).publisher })
    case "switchToLatest": token = sink(subject.map { Just($0) }.switchToLatest())
    case "debounce": (token, isTimed) = (sink(subject.debounce(for: tick, scheduler: clock)), true)
    case "throttle":
        (token, isTimed) = (sink(subject.throttle(for: tick, scheduler: clock, latest: true)), true)
    case "delay": (token, isTimed) = (sink(subject.delay(for: tick, scheduler: clock)), true)
    case "receive-on": (token, isTimed) = (sink(subject.receive(on: clock)), true)
    case "timeout": (token, isTimed) = (sink(subject.timeout(1, scheduler: clock)), true)
    default: return nil
    }
    for value in 0..<count {
        subject.send(value)
        if isTimed { clock.advance(to: .init(nanoseconds: Int64(value + 1))) }
    }
    subject.send(completion: .finished)
    token.cancel()
    return tally.count
}

let arguments = CommandLine.arguments
if arguments.count == 3, let count = Int(arguments[2]), count >= 0,
    let delivered = run(arguments[1], count: count)
{
    print(delivered)
} else {
    print("usage: stream-cost PIPELINE COUNT")
}
