/// The rates that a driver says it can run at, in Hz.
enum RateOffer: Equatable {
    case unknown
    case list([Double])
    case range(ClosedRange<Double>, step: Double)

    static let plausible = 0.01...1e6

    /// Reads `12.5 25 50`, or `[minimum step maximum]`.
    init(_ text: String) {
        let numbers = text.split { $0.isWhitespace || $0 == "[" || $0 == "]" }
            .compactMap { Double($0) }.filter(\.isFinite)
        if text.hasPrefix("[") {
            let isRange =
                numbers.count == 3 && numbers[0] <= numbers[2]
                && Self.plausible.contains(numbers[2])
            self = isRange ? .range(numbers[0]...numbers[2], step: numbers[1]) : .unknown
        } else {
            let rates = numbers.filter(Self.plausible.contains).sorted()
            self = rates.isEmpty ? .unknown : .list(rates)
        }
    }

    /// Every rate in a list, or the two ends of a range.
    var listed: [Double] {
        switch self {
        case .unknown: []
        case .list(let rates): rates
        case .range(let range, _): [range.lowerBound, range.upperBound]
        }
    }

    /// Of two that are equally near, the faster.
    func nearest(to wanted: Double) -> Double {
        switch self {
        case .unknown:
            return wanted
        case .list(let rates):
            return rates.reversed().min { abs($0 - wanted) < abs($1 - wanted) } ?? wanted
        case .range(let range, let step):
            let steps = ((wanted - range.lowerBound) / step).rounded()
            let snapped = step > 0 && steps.isFinite ? range.lowerBound + steps * step : wanted
            // A range may start at 0, which powers the sensor down.
            let running = snapped > 0 ? snapped : snapped + step
            return min(max(running, range.lowerBound), range.upperBound)
        }
    }
}
