import OtolithModel

/// What a logger's files mean but do not say. Everything else is inferred alike for all.
struct Logger {
    typealias Sign = (_ accel: Triplet, Unit, _ files: [InputFile]) -> AccelSign?

    let name: String
    /// Units where the header gives none. They yield to clear evidence against them.
    var units: [Quantity: Unit] = [:]
    /// Nil where it cannot be known.
    var sign: Sign = { _, _, _ in .normal }
    /// Whether this is one of Otolith's own tables, whose rows pass through one for one.
    var isPlain = false
    /// Whether its unit for the field stands where iron has changed the field's size.
    var isSureOfField = true

    /// How a logger's tables are known. Names are compared after `Unit.key`.
    private enum Mark {
        /// Columns with all of these names.
        case names(String)
        /// Names that hold all of these.
        case parts(String)
        case tag(prefix: String)
        case test((Table) -> Bool)
    }

    /// The first with any of its marks is taken.
    private static var known: [([Mark], Logger)] {
        func units(_ accel: Unit?, _ gyro: Unit, _ mag: Unit?, time: Unit? = nil) -> [Quantity:
            Unit]
        {
            [.accel: accel, .gyro: gyro, .mag: mag, .time: time].compactMapValues { $0 }
        }
        let (rad, deg) = (Unit.radiansPerSecond, Unit.degreesPerSecond)
        let si = units(.metresPerSecond2, rad, .microtesla)
        return [
            (
                [.names("t ax ay az")],
                Logger(
                    name: "plain CSV",
                    units: units(.metresPerSecond2, rad, .microtesla, time: .second), isPlain: true)
            ),
            (
                [.test { $0.recordingEvents != nil }],
                Logger(name: "an edited recording", units: si, isPlain: true)
            ),
            (
                [.names("secondselapsed time")],
                Logger(
                    name: "Sensor Logger", units: units(nil, rad, .microtesla),
                    sign: sensorLoggerSign)
            ),
            // Android has the same words, but never counts in g.
            (
                ["accelerometeracceleration", "useracc", "rotationrate", "gravityx"].map(
                    Mark.parts),
                Logger(name: "a phone's motion API", units: units(nil, rad, nil)) { _, unit, _ in
                    unit == .g ? .inverted : .normal
                }
            ),
            ([.tag(prefix: "TYPE_")], Logger(name: "Android", units: si)),
            (
                [.parts("linearacceleration angularvelocity")],
                Logger(name: "ROS", units: si, isSureOfField: false)
            ),
            ([.parts("gfx")], Logger(name: "Physics Toolbox", units: units(.g, rad, .microtesla))),
            (
                [.test(isMovellaDOT)],
                Logger(name: "Movella DOT", units: units(nil, deg, nil, time: .microsecond))
            ),
            (
                [.names("sampletimefine")],
                Logger(name: "Xsens", units: units(nil, rad, nil, time: Unit("0.1 ms", 1e-4)))
            ),
            (
                [.parts("rtctime")],
                Logger(name: "OpenLog Artemis", units: units(.milliG, deg, .microtesla))
            ),
            ([.parts("timeus gyrx")], Logger(name: "ArduPilot", units: si)),
            (
                [.parts("gyrorad0"), .parts("timestampsample")],
                Logger(name: "PX4", units: units(nil, rad, nil, time: .microsecond))
            ),
        ]
    }

    static func recognise(_ table: Table) -> Logger? {
        if table.preamble.first?.uppercased().includes("IMU LOG") == true { return gyroflow(table) }
        let names = table.names.map(Unit.key)
        func shows(_ mark: Mark) -> Bool {
            switch mark {
            case .names(let list): list.words.allSatisfy(names.contains)
            case .parts(let list):
                list.words.allSatisfy { part in names.contains { $0.includes(part) } }
            case .tag(let prefix): table.filters.contains { $0.text.hasPrefix(prefix) }
            case .test(let test): test(table)
            }
        }
        return known.first { $0.0.contains(where: shows) }?.1
    }

    /// A DOT counts microseconds at up to 120 Hz; Xsens's other trackers count at 10 kHz.
    private static func isMovellaDOT(_ table: Table) -> Bool {
        let ticks =
            table.names.map(Unit.key).firstIndex(of: "sampletimefine").map(table.numbers) ?? []
        return zip(ticks.dropFirst(), ticks).map(-).quantile(0.5) ?? 0 > 4000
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

    /// An Empatica starts every column with the same Unix time, and then with its rate.
    static func withoutStartAndRate(_ table: Table) -> Table {
        guard table.names.isEmpty, table.filters.isEmpty, table.width == 3, table.rows.count > 2,
            case let tops = (0..<3).map({ Array(table.numbers($0).prefix(2)) }),
            tops.allSatisfy({ $0 == tops[0] }), tops[0].count == 2, tops[0][0] > 1e9,
            (1...1e4).contains(tops[0][1]),
            let start = table.head.lines.firstIndex(where: { $0.number == table.rows[2].line })
        else { return table }
        var rest = Table(table.head, names: [], start: start)
        rest.rate = tops[0][1]
        return rest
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
    private static func sensorLoggerSign(_ accel: Triplet, _ unit: Unit, _ files: [InputFile])
        -> AccelSign?
    {
        let (title, file) = (accel.table.title, accel.table.file)
        if unit == .g { return .inverted }
        if title.words.contains("uncalibrated") || title.words.contains("total") { return .normal }
        if let metadata = try? Head(
            file.sibling("Metadata.csv", among: files), settings: LogSettings()),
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
