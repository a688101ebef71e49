// Sends COUNT values through one pipeline, and prints how many arrived. run.py counts the cost.
import OtolithStreams

final class Tally {
    var count = 0
}

func run(_ pipeline: String, count: Int) -> Int? {
    let subject = PassthroughSubject<Int, Never>()
    let other = PassthroughSubject<Int, Never>()
    let scheduler = VirtualTimeScheduler()
    let tally = Tally()
    let receive: (Int) -> Void = { _ in tally.count += 1 }
    let token: AnyCancellable
    switch pipeline {
    case "sink":
        token = subject.sink(receiveValue: receive)
    case "map-removeDuplicates":
        token = subject.map { $0 &* 3 }.removeDuplicates().sink(receiveValue: receive)
    case "map-filter-scan":
        token = subject.map { $0 &* 3 }.filter { $0 >= 0 }.scan(0) { $0 &+ $1 }
            .sink(receiveValue: receive)
    case "merge":
        token = subject.merge(with: other).sink(receiveValue: receive)
    case "combineLatest":
        token = subject.combineLatest(other, &+).sink(receiveValue: receive)
        other.send(1)
    case "share":
        token = subject.share().eraseToAnyPublisher().sink(receiveValue: receive)
    case "debounce":
        token = subject.debounce(for: .nanoseconds(1), scheduler: scheduler)
            .sink(receiveValue: receive)
    default:
        return nil
    }
    let isTimed = pipeline == "debounce"
    for value in 0..<count {
        subject.send(value)
        if isTimed { scheduler.advance(to: .init(nanoseconds: Int64(value + 1))) }
    }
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
