/// One degree, in radians.
@inline(__always) var degree: Double { .pi / 180 }

extension Double {
    @inline(__always) var squared: Double { self * self }

    /// This angle in radians, brought between −π and π.
    @inline(__always) var wrapped: Double {
        abs(self) <= .pi ? self : remainder(dividingBy: 2 * .pi)
    }

    /// One step of an exponential average.
    @inline(__always) mutating func approach(_ target: Double, by share: Double) {
        self += (target - self) * min(share, 1)
    }
}

extension Vector3 {
    /// One step of an exponential average.
    @inline(__always) mutating func approach(_ target: Vector3, by share: Double) {
        self += (target - self) * min(share, 1)
    }
}
