import OtolithModel

/// A column that could be the clock, with what its first rows show.
struct ClockCandidate {
    let column: Int
    let label: Label
    /// Seconds for a clock's text; otherwise the numbers as they stand.
    var values: [Double]
    var isText = false
    var isTimeOfDay = false
    var isSplit = false
    /// Whether the newest row comes first. `values` then has the oldest first.
    private(set) var isReversed = false
    /// For each row, even one without a value.
    let rowCount: Int

    var steps: [Double] { zip(values.dropFirst(), values).map(-) }

    /// Turns the values round, if nearly all their steps go back.
    mutating func orient() {
        let moves = steps.filter { $0 != 0 }
        isReversed = moves.count >= 4 && moves.count { $0 < 0 } * 10 >= moves.count * 9
        if isReversed { values.reverse() }
    }

    /// Whether several rows all have one time.
    var standsStill: Bool { values.count >= 4 && steps.allSatisfy { $0 == 0 } }

    /// The mean step, if the rows come in batches whose stamps nearly or fully agree. `unit` is in
    /// seconds. A logger that sleeps between bursts of real readings has longer steps or pauses.
    func batchPeriod(unit: Double) -> Double? {
        let steps = steps
        guard let usual = steps.quantile(0.4), (0..<500e-6).contains(usual * unit) else {
            return nil
        }
        let pauses = steps.indices.filter { steps[$0] > 20 * usual }
        guard pauses.count >= 3, let pause = pauses.map({ steps[$0] }).quantile(0.5),
            let rows = zip(pauses.dropFirst(), pauses).map({ Double($0 - $1) }).quantile(0.5),
            rows > 1, pause * unit <= 2, rows * usual < pause / 4
        else { return nil }
        return pause / rows + usual
    }

    /// The mean step from row to row, leaving out gaps. Stamps may repeat or come in bursts.
    var period: Double? {
        var steps = steps.filter { $0 >= 0 }[...]
        if repeats, let first = steps.firstIndex(where: { $0 > 0 }),
            let last = steps.lastIndex(where: { $0 > 0 }), first < last
        {
            steps = steps[(first + 1)...last]
        }
        let forward = steps.filter { $0 > 0 }
        guard let long = forward.quantile(forward.count >= 20 ? 0.9 : 0.49) else { return nil }
        var kept = steps.filter { $0 <= 1.6 * long }
        // Many long steps are the pauses between bursts, not gaps.
        if (steps.count - kept.count) * 25 > steps.count, steps.count >= 50 {
            let longer = forward.quantile(0.98) ?? long
            kept = steps.filter { $0 <= 1.6 * longer }
        }
        let share = values.count * 3 < rowCount * 2 ? Double(values.count) / Double(rowCount) : 1
        return kept.reduce(0, +) / Double(kept.count) * share
    }

    var repeats: Bool {
        rowCount >= 8
            && (steps.count { $0 == 0 } * 10 > rowCount || values.count * 3 < rowCount * 2)
    }

    var runsForward: Bool {
        let steps = steps
        let (forward, back) = (steps.count { $0 > 0 }, steps.count { $0 < 0 })
        return rowCount == 1 && values.count == 1 || forward > 0 && back <= max(1, forward / 4)
    }

    var countsRows: Bool {
        !isText && values.count > 1 && steps.count { $0 == 1 } * 10 >= (values.count - 1) * 9
    }
}
