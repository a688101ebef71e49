// Prints each change of tilt. Usage: WatchTilt [SOURCE]
import Foundation
import Otolith

let monitor = try Monitor(.init(arguments: CommandLine.arguments.dropFirst()))
monitor.on.tilt { event in
    print(String(format: "%.3f s ", Double(event.elapsed) / 1e9), event.text)
    fflush(nil)
}
try monitor.start()
try monitor.wait()
