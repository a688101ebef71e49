import Otolith

extension Command {
    static let list = Command(
        name: "list", operands: "[URI]",
        summary: "List the sensors, and how each is taken to be mounted",
        options: [Option(name: "json", help: "print a JSON array, in SI units and µT")]
    ) { arguments in
        let sensors = try SensorInfo.list(uri: arguments.sensorURI)
        if arguments.has("json") {
            Console.print("[" + sensors.map(\.json).joined(separator: ",\n") + "]")
        } else if sensors.isEmpty {
            Console.print("No sensor was found. To try Otolith without one: otolith watch demo")
        } else {
            let entries = sensors.enumerated().map { $1.entry(isDefault: $0 == 0) }
            Console.print(entries.joined(separator: "\n\n"))
        }
    }
}

extension SensorInfo {
    fileprivate func entry(isDefault: Bool) -> String {
        func sourced(_ value: String?, _ origin: Origin?) -> String? {
            value.map { "\($0) (\(origin?.phrase ?? ""))" }
        }
        let rows: [(String, String?)] =
            [
                ("location", location ?? "not known"),
                ("accelerometer", accel.line(unit: "g", size: standardGravity)),
                ("gyroscope", gyro?.line(unit: "°/s", size: radians(1))),
                ("magnetometer", mag?.line(unit: "µT", size: 1)),
                ("mount matrix", sourced(matrix?.description, matrixOrigin)),
                ("sign", sourced(sign?.rawValue, signOrigin)),
                ("calibration", calibration ?? "none"),
            ] + warnings.map { ("warning", $0) }
        let lines = rows.compactMap { name, value in
            value.map {
                "  " + name.column(15) + $0.printable
            }
        }
        return ([title + (isDefault ? ", the default" : "")] + lines).joined(separator: "\n")
    }

    fileprivate var json: String {
        object([
            ("accel", accel.json), ("gyro", gyro?.json), ("mag", mag?.json),
            ("label", label?.json), ("location", location?.json),
            ("matrix", matrix.map { "[[\($0.x.listed)],[\($0.y.listed)],[\($0.z.listed)]]" }),
            ("matrix_origin", matrixOrigin?.rawValue.json),
            ("sign", sign?.rawValue.json), ("sign_origin", signOrigin?.rawValue.json),
            ("calibration", calibration?.json),
            ("calibration_destination", calibrationDestination.json),
            ("warnings", array(warnings.map(\.json))),
        ])
    }
}

extension SensorInfo.Part {
    fileprivate func line(unit: String, size: Double) -> String {
        [
            "\(id) \(name)", range.map { "±\(($0 / size).fixed(0)) \(unit)" },
            rate.map { "\($0.plain) Hz" },
            rates.isEmpty ? nil : "offers \(rates.map(\.plain).joined(separator: " "))",
        ].compactMap { $0 }.joined(separator: ", ")
    }

    fileprivate var json: String {
        object([
            ("id", id.json), ("name", name.json), ("rate", rate?.plain),
            ("rates", array(rates.map(\.plain))), ("range", range?.plain),
        ])
    }
}

private func object(_ fields: [(String, String?)]) -> String {
    "{" + fields.map { "\($0.json):\($1 ?? "null")" }.joined(separator: ",") + "}"
}

private func array(_ items: [String]) -> String { "[" + items.joined(separator: ",") + "]" }
