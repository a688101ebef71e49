import Otolith

extension Command {
    static let fuse = Command(
        name: "fuse", operands: "[SOURCE]",
        summary: "Print attitude and gravity for every sample, as CSV",
        options: [
            Option(name: "json", help: "print JSON Lines in place of CSV"),
            Option(name: "smooth", help: "use the whole log for every row, which is more accurate"),
            Option(name: "frame", value: "FRAME", help: "the earth's axes: enu, ned or nwu [enu]"),
            Option(name: "euler", help: "add roll, pitch and yaw, in degrees"),
            Option(name: "forward", value: "AXIS", help: "the axis along which a speed counts [x]"),
            MonitorRun.duration,
            Option(name: "realtime", help: "replay files, or the demo, at their own pace"),
        ] + logOptions
    ) { arguments in
        let table = try MotionTable(arguments)
        defer { table.flush() }
        let configuration = arguments.configuration
        let isPaced = arguments.has("device-motion-rate")
        if try Replay.suits(arguments), !isPaced, configuration.record == nil {
            return try fuseLog(
                Replay(arguments), forward: configuration.forward, smooth: arguments.has("smooth"),
                into: table)
        }
        guard !arguments.has("smooth") else {
            throw OtolithError(
                .invalid,
                "--smooth needs a whole log at once. Record the sensor with otolith record, and "
                    + "fuse that file without --realtime, --record or --device-motion-rate.")
        }
        try fuseLive(arguments, everySample: !isPaced, into: table)
    }
}

private func fuseLog(_ replay: Replay, forward: Vector3, smooth: Bool, into table: MotionTable)
    throws(OtolithError)
{
    var fusion = Fusion()
    fusion.forward = forward
    var (samples, notes) = ([Sample](), FusionNotes())
    func take(_ motion: DeviceMotion, of sample: Sample) {
        table.add(motion)
        notes.add(motion, hasSpeed: sample.speed != nil)
    }
    replay.log.files?.beforeWaiting(table.flush)
    try replay.run(prints: !smooth) { input throws(OtolithError) in
        switch input {
        case .sample(let sample) where smooth:
            try samples.makeRoom(to: "hold the log")
            samples.append(sample)
        case .sample(let sample):
            fusion.update(sample)
            take(fusion.deviceMotionInPlace(), of: sample)
        case .reconfigured(let info):
            fusion.adopt(accelRange: info.accelRange, gyroRange: info.gyroRange)
        default: break
        }
    }
    if smooth {
        try fusion.smooth(
            count: samples.count, sample: { samples[$0] }, take: { take($1, of: samples[$0]) })
    }
    table.flush()
    replay.printNotes()
    notes.sentences.forEach(Console.warn)
}

private func fuseLive(_ arguments: Arguments, everySample: Bool, into table: MotionTable) throws {
    var configuration = arguments.configuration
    if everySample { configuration.deviceMotionRate = 1e6 }
    if try Replay.suits(arguments) { configuration.realtime = false }
    var lost: UInt64 = 0
    try MonitorRun.run(arguments, configuration: configuration, kinds: .deviceMotion) { event in
        if event.kind == .deviceMotion {
            lost += event.lost
            table.origin = event.time &- event.elapsed
            table.add(event.state.deviceMotion)
            table.flush()
        } else if [.stalled, .ended].contains(event.state.status)
            || !event.state.deviceMotion.flags.faults.isEmpty
        {
            Console.warn(event.text)
        }
    }
    if lost > 0 {
        Console.warn("\(lost) rows were dropped, because the output was read too slowly.")
    }
}
