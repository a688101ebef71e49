// Counts the times that the device is left face down. Usage: CountFlips [SOURCE]
import Foundation
import Otolith

func countFlips(_ monitor: Monitor) -> AnyCancellable {
    let clock = VirtualTimeScheduler()
    return monitor.events(.deviceMotion)
        .handleEvents(receiveOutput: { clock.advance(to: .init(nanoseconds: $0.elapsed)) })
        .map { (time: $0.time, isDown: $0.state.deviceMotion.gravity.z > 0.5) }
        .removeDuplicates { $0.isDown == $1.isDown }
        .debounce(for: .seconds(0.5), scheduler: clock)
        .removeDuplicates { $0.isDown == $1.isDown }
        .filter { $0.isDown }
        .scan((time: Int64(0), count: 0)) { (time: $1.time, count: $0.count + 1) }
        .sink { _ in
        } receiveValue: { flip in
            print(String(format: "%.3f s ", Double(flip.time) / 1e9), "flip", flip.count)
            fflush(nil)
        }
}

let monitor = try Monitor(.init(arguments: CommandLine.arguments.dropFirst()))
let flips = countFlips(monitor)
try monitor.start()
try monitor.wait()
flips.cancel()
