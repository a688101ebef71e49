import Glibc
import Otolith

let commands = [Command.watch] + Command.logs + Command.hardware

do {
    try run(Array(CommandLine.arguments.dropFirst()), commands: commands)
} catch let error as OtolithError {
    Console.warn(error.message)
    exit(error.code == .invalid ? 2 : 1)
}
