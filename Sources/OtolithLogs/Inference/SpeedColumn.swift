import OtolithModel

extension Planner {
    /// A speed is read only where the settings name it, since the device may not point forward.
    func addSpeed(to plan: inout Plan) throws(OtolithError) {
        let lead = plan.lead.triplet.table
        guard let name = settings.columnChoice.places["speed"] else { return offerSpeed(in: &plan) }
        // A number counts in the accelerometer's table, and a name in any.
        let holders = ([lead] + (Int(name) == nil ? tables : [])).compactMap { table in
            (try? table.column(name, option: "columns")).map { (table: table, column: $0) }
        }
        let table = (holders.first { !$0.table.numbers($0.column).isEmpty } ?? holders.first)?.table
        let triplet = try Self.speed(named: name, in: table ?? lead)
        if triplet.sharesRows(with: plan.lead.triplet) {
            try triplet.checkCells(settings: settings)
            var part = Plan.Part(triplet: triplet, quantity: .speed, clock: plan.lead.clock)
            (part.clock.doubt, part.clock.notes, part.ridesAlong) = (nil, [], true)
            plan.parts.append(part)
        } else {
            try add(triplet, to: &plan)
        }
        if triplet.table.numbers(triplet.columns[0]).isEmpty {
            plan.notes.append(
                "\(triplet.table.file.name): the speed \(triplet.names) starts with no number at all. "
                    + "Check \(flag("columns")).")
        }
        let given = settings.unit(of: .speed)
        let unit = given ?? triplet.unit ?? .metresPerSecond
        plan.parts[plan.parts.count - 1].factor = unit.factor
        plan.find("speed", triplet.description, because: triplet.reason)
        plan.find(
            "speed unit", unit.name,
            because: given != nil
                ? "the speed_unit setting"
                : triplet.unit != nil ? "the header" : "nothing names one")
    }

    private static func speed(named name: String, in table: Table) throws(OtolithError) -> Triplet {
        let column = try table.column(name, option: "columns")
        return Triplet(
            table: table, columns: [column, column, column], quantity: .speed,
            unit: column < table.labels.count ? table.labels[column].unit(of: .speed) : nil,
            reason: "the columns setting")
    }

    private func offerSpeed(in plan: inout Plan) {
        for table in tables {
            guard
                let column = table.labels.firstIndex(where: {
                    $0.words.contains("speed") && $0.axis == nil
                })
            else { continue }
            return plan.find(
                "speed", "\(table.name(column)) of \(table.file.name) is not read",
                because: "only a device that is fixed to a vehicle may use it, with "
                    + flag("columns", "speed=NAME"))
        }
    }
}
