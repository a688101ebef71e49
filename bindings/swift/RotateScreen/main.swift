// Turns a pretend screen on the main actor. Usage: RotateScreen [SOURCE]
import Otolith
import OtolithStreamsAsync

@MainActor func turnScreen(to orientation: Orientation) {
    if ![.unknown, .faceUp, .faceDown].contains(orientation) { print(orientation) }
}

let monitor = try Monitor(.init(arguments: CommandLine.arguments.dropFirst()))
for try await event in monitor.events(.orientation, autostart: true).values {
    turnScreen(to: event.state.orientation)
}
