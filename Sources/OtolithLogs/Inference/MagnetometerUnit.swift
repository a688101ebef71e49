import OtolithModel

extension Planner {
    /// The magnetometer is the plan's last part.
    func settleMagnetometer(_ plan: inout Plan) throws(OtolithError) {
        let index = plan.parts.count - 1
        let mag = plan.parts[index].triplet
        let name = mag.table.file.name
        let size = try readings(of: .mag, in: plan, limit: Self.surveyRows / 10).map(\.length)
            .filter {
                $0 > 1e-30 && $0 < 1e30
            }.quantile(0.5)
        // The Earth's field is 22 to 67 µT.
        func fits(_ unit: Unit) -> Bool {
            size.map { (15...90).contains($0 * unit.factor) } ?? true
        }
        let habit = plan.logger?.units[.mag].flatMap {
            plan.logger?.isSureOfField == true || fits($0) ? $0 : nil
        }
        var (unit, reason) = (settings.unit(of: .mag), "the mag_unit setting")
        if unit == nil {
            (unit, reason) = (
                mag.unit ?? habit,
                mag.unit != nil ? "the header" : "the rule of \(plan.logger?.name ?? "")"
            )
        }
        var against = ""
        // No iron makes the field a hundred times as strong, or as weak.
        if settings.unit(of: .mag) == nil, let stated = unit, let size,
            !(0.5...5000).contains(size * stated.factor)
        {
            (unit, against) = (nil, ", not \(stated.name) as \(reason) has it")
        }
        if let unit, let size, !fits(unit), !settings.knowsIron {
            plan.notes.append(
                "\(name): the field is \((size * unit.factor).fixed(0)) µT, unlike the Earth's, so the heading is unknown until the device has turned. "
                    + "Calibrate the magnetometer, or check \(flag("mag_unit")).")
        }
        if unit == nil {
            let usual = ["uT", "gauss", "T", "nT"].compactMap { Unit($0, of: .mag) }.first(
                where: fits)
            (unit, reason) = (
                settings.knowsIron && usual == nil
                    ? .microtesla
                    : usual ?? Unit("an arbitrary unit, scaled to 50 µT", 50 / (size ?? 50)),
                "the size of the field"
            )
            plan.notes.append(
                "\(name): the magnetometer was taken to be in \(unit?.name ?? "")\(against). \(flag("mag_unit")) overrides."
            )
        }
        plan.find("magnetometer unit", unit?.name ?? "", because: reason)
        plan.parts[index].factor = unit?.factor ?? 1
    }
}
