// A view model from an iPhone app, with its Core Motion lines beside what replaces them.
// Usage: MotionModel [SOURCE]
import Otolith
import OtolithStreamsAsync  // import Combine

final class MotionModel: ObservableObject {
    @Published private(set) var isFaceDown = false
    private let monitor: Monitor  // CMMotionManager

    init(source: Monitor.Source) throws {
        var configuration = Monitor.Configuration()
        configuration.deviceMotionRate = 30  // deviceMotionUpdateInterval = 1 / 30
        monitor = try Monitor(source, configuration: configuration)
        monitor.events(.deviceMotion)  // the handler of startDeviceMotionUpdates
            .map { $0.state.deviceMotion.gravity.z > 0.8 }  // the same axes, unit and sign
            .replaceError(with: false)
            .removeDuplicates()
            .assign(to: &$isFaceDown)  // with a user interface, receive(on:) comes first
    }

    func run() throws {
        try monitor.start()  // startDeviceMotionUpdates
        try monitor.wait()
    }
}

let model = try MotionModel(source: .init(arguments: CommandLine.arguments.dropFirst()))
let printer = model.$isFaceDown.removeDuplicates().sink {
    print($0 ? "face down" : "not face down")
}
try model.run()
