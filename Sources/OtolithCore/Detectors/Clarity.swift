/// Whether a detector can tell its states apart within the filter's `tiltError`.
///
/// It cannot if that error reaches the nearest boundary, and is large beside the states themselves.
/// A smaller one is left to the hysteresis. So is any at rest, where only the accelerometer's
/// offsets remain, which no waiting mends. With a stuck axis of the accelerometer it never can.
struct Clarity {
    /// Seconds that a doubt must last. Without a gyroscope every change of pose raises one.
    private static let patience = (withGyro: 0.25, without: 2.0)
    /// The share of its limit within which the error must come back.
    private static let recovery = 0.9

    private var lastClear = Instant.start
    /// Degrees from the middle of the narrowest state to its edge.
    private let narrowest: Double
    private(set) var isClear = false

    init(narrowest: Double) { self.narrowest = narrowest }

    /// `margin` is the degrees from the present pose to the nearest boundary. Returns `isClear`.
    @discardableResult @inline(__always)
    mutating func update(_ observation: Observation, margin: @autoclosure () -> Double)
        -> Bool
    {
        let doubt = doubt(in: observation)
        note(isDoubtful: doubt > 0 && doubt > margin(), observation)
        return isClear
    }

    /// The degrees of error that count; none where it could not matter.
    #if hasFeature(Embedded)
        @inline(never)
    #else
        @inline(always)
    #endif
    private func doubt(in observation: Observation) -> Double {
        let flags = observation.flags
        let error = isClear ? observation.tiltError : observation.tiltError / Self.recovery
        // A lone accelerometer's error is not estimated until it has run for a block.
        let isUnrated = flags.contains(.converging) && !flags.contains(.hasGyro)
        if flags.contains(.stuck) && !flags.contains(.hasAccel) { return 180 }
        return error <= narrowest / 2 || flags.contains(.atRest) || isUnrated ? 0 : error
    }

    #if hasFeature(Embedded)
        @inline(never)
    #else
        @inline(always)
    #endif
    private mutating func note(isDoubtful: Bool, _ observation: Observation) {
        guard isDoubtful else {
            (isClear, lastClear) = (true, observation.time)
            return
        }
        let hasGyro = observation.flags.contains(.hasGyro)
        if observation.time - lastClear > (hasGyro ? Self.patience.withGyro : Self.patience.without)
        {
            isClear = false
        }
    }
}
