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
    /// For each row, even one without a value.
    let rowCount: Int

    var steps: [Double] { zip(values.dropFirst(), values).map(-) }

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
