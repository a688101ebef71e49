/// Metres per second squared in one g.
@inlinable package var standardGravity: Double { 9.80665 }

@inlinable package func radians(_ degrees: Double) -> Double { degrees * (.pi / 180) }

@inlinable package func degrees(_ radians: Double) -> Double { radians * (180 / .pi) }

@inlinable package func seconds(_ nanoseconds: Int64) -> Double { Double(nanoseconds) / 1e9 }

/// The nearest count of nanoseconds; nil for NaN and for what does not fit.
@inlinable package func nanoseconds(_ seconds: Double) -> Int64? {
    Int64(exactly: (seconds * 1e9).rounded())
}
