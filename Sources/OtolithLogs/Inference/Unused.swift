import OtolithModel

/// Notes on what a log holds and the plan does not read.
extension Planner {
    func noteUnused(_ quantity: Quantity, in plan: inout Plan) {
        guard !settings.columnChoice.omitted.contains(quantity) else { return }
        func mentions(_ label: Label) -> Bool {
            let isTurning = quantity == .gyro && label.sensor == nil && label.has(.angular)
            return
                (label.sensor == quantity && !label.isSomethingElse
                || isTurning && !label.has(.other))
                && !label.isTime && (label.axis != nil || quantity == .gyro && !label.isTerse)
        }
        let lead = plan.lead.triplet.table
        for table in tables where table.file === lead.file {
            guard let column = table.labels.firstIndex(where: mentions) else { continue }
            let cure =
                !table.head.dialect.isProse
                ? "Name them in \(flag("columns"))."
                : table.rotations.isEmpty
                    ? "Print its name and its x, y and z with every sample."
                    : "If they are rates, set \(flag("gyro_unit", "rad/s|deg/s"))."
            return plan.notes.append(
                "\(table.file.name): \(table.name(column)) was not read, since it is not clearly one of the "
                    + "\(quantity.noun)'s three axes. \(cure)")
        }
        // Rows of its own, in a form that gave no table.
        let meaning: Meaning = quantity == .gyro ? .gyro : .mag
        let others = (lead.head.strays + lead.head.lines).lazy.filter {
            $0.number >= lead.firstLine
        }.prefix(200).filter {
            $0.bytes.contains(where: \.isLetter) && !$0.bytes.withUnsafeBufferPointer(\.isComment)
                && Vocabulary.words(of: $0.text).contains {
                    $0.count > 2 && Vocabulary.meanings[$0] == meaning
                }
        }
        let lines = Array(others.prefix(3))
        guard lines.count == 3 else { return }
        plan.notes.append(
            "\(lead.file.name): lines such as \(lines[0].number), \(lines[0].text.quoted), were not read as a "
                + "\(quantity.noun). Print its name and its x, y and z with every sample.")
    }

    /// Those that were given by name, or that are named after a sensor which the plan lacks.
    func noteUnreadFiles(in plan: inout Plan) {
        let lacking = [Quantity.gyro, .mag].filter {
            all($0).isEmpty && !settings.columnChoice.omitted.contains($0)
        }
        let promising = tables.filter { table in
            !table.title.isTerse && table.title.sensor.map(lacking.contains) == true
        }
        let read = plan.parts.flatMap { [$0.triplet.table, $0.clock.table] }.compactMap(
            \.?.file.name)
        let unread = Set((files.filter(\.required).map(\.file) + promising.map(\.file)).map(\.name))
            .subtracting(read)
        guard !unread.isEmpty else { return }
        plan.notes.append(
            "Nothing was read from \(unread.sorted().prefix(8).joined(separator: ", "))\(unread.count > 8 ? ", ..." : ""). To add a sensor, "
                + "a file needs columns named like gyro_x, gyro_y and gyro_z.")
    }
}
