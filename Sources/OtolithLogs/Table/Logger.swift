import OtolithModel

/// What a logger's files mean but do not say. Everything else is inferred alike for all.
struct Logger {
    let name: String
    /// Units where the header gives none. They yield to clear evidence against them.
    var units: [Quantity: Unit] = [:]
    /// Nil where it cannot be known.
    var sign: (Triplet, Unit) -> AccelSign? = { _, _ in .normal }

    /// Whether this is one of Otolith's own tables, whose rows pass through one for one.
    var isPlain = false

    private static var si: [Quantity: Unit] {
        [.accel: .metresPerSecond2, .gyro: .radiansPerSecond, .mag: .microtesla]
    }

    static func recognise(_ table: Table) -> Logger? {
        let names = table.names.map(Unit.key)
        func has(_ parts: String...) -> Bool {
            parts.allSatisfy { part in names.contains { $0.includes(part) } }
        }
        if table.preamble.first?.uppercased().includes("IMU LOG") == true { return gyroflow(table) }
        if ["t", "ax", "ay", "az"].allSatisfy(names.contains) {
            return Logger(
                name: "plain CSV", units: si.merging([.time: .second]) { $1 }, isPlain: true)
        }
        if table.recordingEvents != nil {
            return Logger(name: "an edited recording", units: si, isPlain: true)
        }
        if names.contains("secondselapsed"), names.contains("time") {
            return Logger(
                name: "Sensor Logger", units: [.gyro: .radiansPerSecond, .mag: .microtesla],
                sign: sensorLoggerSign)
        }
        // Android has the same words, but never counts in g.
        if has("accelerometeracceleration") || has("useracc") || has("rotationrate")
            || has("gravityx")
        {
            return Logger(name: "a phone's motion API", units: [.gyro: .radiansPerSecond]) {
                $1 == .g ? .inverted : .normal
            }
        }
        if has("linearacceleration", "angularvelocity") { return Logger(name: "ROS", units: si) }
        if has("gfx") {
            return Logger(
                name: "Physics Toolbox",
                units: [.accel: .g, .gyro: .radiansPerSecond, .mag: .microtesla])
        }
        if let column = names.firstIndex(of: "sampletimefine") {
            // A DOT counts microseconds at up to 120 Hz; the other trackers count at 10 kHz.
            let ticks = table.numbers(column)
            return zip(ticks.dropFirst(), ticks).map(-).quantile(0.5) ?? 0 > 4000
                ? Logger(
                    name: "Movella DOT", units: [.time: .microsecond, .gyro: .degreesPerSecond])
                : Logger(
                    name: "Xsens", units: [.time: Unit("0.1 ms", 1e-4), .gyro: .radiansPerSecond])
        }
        if has("rtctime") {
            return Logger(
                name: "OpenLog Artemis",
                units: [.accel: .milliG, .gyro: .degreesPerSecond, .mag: .microtesla])
        }
        if has("timeus", "gyrx") { return Logger(name: "ArduPilot", units: si) }
        if has("gyrorad0") || has("timestampsample") {
            return Logger(name: "PX4", units: [.time: .microsecond, .gyro: .radiansPerSecond])
        }
        return nil
    }

    /// Sensor Logger's Accelerometer.csv lacks gravity, whatever its name suggests.
    static func isLinear(_ table: Table) -> Bool {
        table.title.words == ["accelerometer"]
            && table.names.map(Unit.key).contains("secondselapsed")
    }

    /// Names for a file that has none but whose shape tells: `ros2 topic echo --csv` of an Imu.
    static func names(for table: Table) -> [String]? {
        guard table.names.isEmpty, table.width == 40, table.numbers(2).isEmpty else { return nil }
        func vector(_ name: String) -> [String] {
            ["x", "y", "z"].map { "\(name).\($0)" } + Array(repeating: "covariance", count: 9)
        }
        return ["header.stamp.sec", "header.stamp.nanosec", "frame_id", "orientation.w"]
            + vector("orientation") + vector("angular_velocity") + vector("linear_acceleration")
    }

    private static func gyroflow(_ table: Table) -> Logger {
        let scales: [(String, Quantity, String)] = [
            ("tscale", .time, "s"), ("gscale", .gyro, "rad/s"), ("ascale", .accel, "g"),
            ("mscale", .mag, "gauss"),
        ]
        var logger = Logger(name: "Gyroflow")
        for (key, quantity, unit) in scales {
            let line = table.preamble.map(\.withoutPadding).first { $0.hasPrefix(key) }
            logger.units[quantity] = line.flatMap {
                Unit("\($0.dropFirst(key.count + 1)) \(unit)", of: quantity)
            }
        }
        return logger
    }

    /// On iOS the app keeps Apple's sign unless it is told to standardise. Then its uncalibrated
    /// readings are in g, but the others look like Android's, and only Metadata.csv tells.
    private static func sensorLoggerSign(_ accel: Triplet, _ unit: Unit) -> AccelSign? {
        let (title, file) = (accel.table.title, accel.table.file)
        if unit == .g { return .inverted }
        if title.words.contains("uncalibrated") || title.words.contains("total") { return .normal }
        if let metadata = try? Head(file.sibling("Metadata.csv"), settings: LogSettings()),
            metadata.lines.count >= 2
        {
            let rows = metadata.lines.prefix(2).map {
                metadata.cells($0, delimiter: .comma).map(Unit.key)
            }
            let facts = Dictionary(zip(rows[0], rows[1])) { first, _ in first }
            if let platform = facts["platform"] {
                return platform == "ios" && facts["standardisation"] != "true" ? .inverted : .normal
            }
        }
        // Android's sensors deliver single precision.
        let values = accel.columns.flatMap(accel.table.numbers)
        return values.allSatisfy { Double(Float($0)) == $0 } ? .normal : nil
    }
}
