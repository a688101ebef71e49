import OtolithModel

extension Planner {
    /// Throws if the plan's accelerometer does not hold gravity.
    func accelerometerUnit(_ plan: inout Plan) throws(OtolithError) -> (Unit, String) {
        let accel = plan.lead.triplet
        let window = Int(min(1e9 / max(plan.lead.clock.period ?? 1e7, 1), 2000))
        let stated = accel.unit ?? plan.logger?.units[.accel]
        let source = accel.unit != nil ? "the header" : "the rule of \(plan.logger?.name ?? "")"
        let isPlain = plan.logger?.isPlain == true
        guard
            let size = GravitySize(
                try readings(of: .accel, in: plan, limit: Self.surveyRows), window: window)
        else {
            if isPlain {
                plan.notes.append(
                    "\(accel.table.file.name): the accelerometer starts with nothing but zeros or missing values. Check that gravity was not removed."
                )
                return (settings.unit(of: .accel) ?? .metresPerSecond2, source)
            }
            throw OtolithError(
                .data,
                "\(accel.description) hold no readings. Export the log again, or set \(flag("columns"))."
            )
        }
        func reason(_ first: String, _ unit: Unit) -> String {
            "\(first); a reading is typically \(size.inG(unit).fixed(2)) g long"
        }
        let seemsLinear = accel.isLinear && plan.parts.count == 1
        func doubts(_ unit: Unit) -> [String] {
            let hasGravityColumns = plan.parts.contains { $0.triplet.quantity == .gravity }
            if hasGravityColumns || size.provesGravity(in: unit) { return [] }
            return [
                "\(accel.table.file.name): the motion is too lively to be sure that the accelerometer holds gravity. If the logger removed it, the tilt means nothing."
            ]
        }

        if let unit = settings.unit(of: .accel) {
            if size.inG(unit) < 0.5, !size.fits(unit), accel.rank >= 0, !isPlain,
                seemsLinear || !Self.usualUnits.contains(where: size.fits)
            {
                throw gravityRemoved(accel)
            }
            let notes = size.fits(unit) ? doubts(unit) : [oddSize(accel, size, unit)]
            plan.notes += notes
            return (unit, reason("the accel_unit setting", unit))
        }
        if let stated, size.fits(stated) {
            let notes = doubts(stated)
            plan.notes += notes
            return (stated, reason(source, stated))
        }
        let needsProof = stated != nil || seemsLinear || offersGravity && plan.parts.count == 1
        let large =
            [Unit.millimetresPerSecond2]
            + (size.isWhole && size.length > 40 ? [size.countUnit] : [])
        let units = Self.usualUnits + large.sorted { abs(size.inG($0) - 1) < abs(size.inG($1) - 1) }
        if let unit = units.first(where: size.isClearly)
            ?? Self.usualUnits.first(where: { !needsProof && size.fits($0) }),
            !(seemsLinear && (accel.unit != nil || offersGravity || Logger.isLinear(accel.table)))
        {
            let against = stated.map { ", not \($0.name) as \(source) has it" } ?? ""
            // What is left of 1 m/s² without gravity has the very size of gravity in g.
            let premise =
                unit == .metresPerSecond2 ? "" : " That holds only if gravity was not removed."
            let guess =
                "\(accel.table.file.name): by the size of gravity, the accelerometer is in \(unit.name)\(against).\(premise) \(flag("accel_unit")) overrides."
            let notes = [guess] + doubts(unit)
            plan.notes += notes
            return (unit, reason("the size of gravity", unit))
        }
        let unit = stated ?? .metresPerSecond2
        if isPlain && !(size.isWhole && size.length > 200)
            || (0.7...8).contains(size.inG(unit))
                && (accel.unit != nil || unit == .metresPerSecond2 && size.inG(unit) < 3)
                && !seemsLinear
        {
            plan.notes.append(oddSize(accel, size, unit))
            return (unit, reason(stated == nil ? "no other unit fits" : source, unit))
        }
        if seemsLinear || size.inG(unit) < 0.7 { throw gravityRemoved(accel) }
        throw OtolithError(
            .data,
            "\(accel.description) are typically \(size.length.fixed(1)) long, which is not gravity in any usual unit. If they are "
                + "an accelerometer's, set its scale in \(flag("accel_unit", size.likelyScale))."
        )
    }

    static var usualUnits: [Unit] { [.metresPerSecond2, .g, .milliG] }

    private func oddSize(_ accel: Triplet, _ size: GravitySize, _ unit: Unit) -> String {
        "\(accel.table.file.name): in \(unit.name) the accelerometer typically reads \(size.inG(unit).fixed(2)) g, "
            + "and gravity does not stand out. Check \(flag("accel_unit")), and that it was not removed."
    }

    private func gravityRemoved(_ accel: Triplet) -> OtolithError {
        OtolithError(
            .data,
            "Gravity has been removed from \(accel.description), so tilt cannot be known. Record the "
                + "acceleration with g, or give the gravity file too. If other columns hold gravity, or "
                + "these do in an unusual unit, set \(flag("columns")) and \(flag("accel_unit")).")
    }

    func settleAccelerometer(_ plan: inout Plan, unit: Unit, reason: String) throws(OtolithError) {
        let accel = plan.lead.triplet
        let name = accel.table.file.name
        guard
            let sign = settings.accelSign
                ?? (plan.logger?.sign ?? { _, _, _ in .normal })(accel, unit, files.map(\.file))
        else {
            throw OtolithError(
                .data,
                "\(name) has one sign on iOS and the other on Android, and there is no Metadata.csv beside it. "
                    + "Set \(flag("accel_sign", "normal|inverted")): inverted for an iPhone, unless the app was set to standardise."
            )
        }
        let why =
            settings.accelSign != nil
            ? "the accel_sign setting" : plan.logger.map { "the rule of \($0.name)" }
        // Apple's readings are in g. Nothing in the numbers can reveal the sign.
        if settings.accelSign == nil, sign == .inverted || why == nil && unit == .g {
            plan.notes.append(
                sign == .inverted
                    ? "\(name): the accelerometer was taken to have Apple's sign. \(flag("accel_sign")) overrides."
                    : "\(name): the axis that points up was taken to read +1 g. For Apple's sign, set \(flag("accel_sign", "inverted"))."
            )
        }
        plan.find("accelerometer unit", unit.name, because: reason)
        plan.find(
            "accelerometer sign",
            "\(sign.rawValue): +1 g on the axis that points \(sign == .normal ? "up" : "down")",
            because: why ?? "all but Apple have it so")
        for index in plan.parts.indices {
            plan.parts[index].factor = sign.factor * unit.factor
        }
    }
}
