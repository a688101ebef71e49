// A view model as it is written for Combine, and tested on virtual time.
import OtolithStreamsAsync

final class SearchModel: ObservableObject {
    @Published var query = ""
    @Published private(set) var matches: [String] = []

    init(words: [String], scheduler: some Scheduler) {
        $query
            .debounce(for: .milliseconds(300), scheduler: scheduler)
            .removeDuplicates()
            .map { query in words.filter { $0.hasPrefix(query) } }
            .assign(to: &$matches)
    }
}

let clock = VirtualTimeScheduler()  // DispatchQueue.main in an application
let model = SearchModel(words: ["tilt", "time", "level"], scheduler: clock)
let printer = model.$matches.dropFirst().sink { print($0) }
for query in ["t", "ti", "til"] {
    model.query = query
    clock.advance(by: .milliseconds(100))
}
clock.advance(by: .seconds(1))  // prints ["tilt"], once

let timer = RepeatingTimer(every: .seconds(1), scheduler: clock)
let handler = timer.on.tick { print("tick") }
clock.advance(by: .seconds(2))  // prints tick, twice
handler.cancel()
