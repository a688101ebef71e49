// Prints the last gravity of a log, whatever logger wrote it. Usage: ReadLog SOURCE
import Otolith

let log = try Log(.init(arguments: CommandLine.arguments.dropFirst()))
var fusion = Fusion()
while let sample = try log.next() { fusion.update(sample) }
print(fusion.gravity.x, fusion.gravity.y, fusion.gravity.z)
for note in log.notes { print(note) }
