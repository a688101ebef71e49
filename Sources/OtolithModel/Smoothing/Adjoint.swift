// The transposes that carry the smoother's adjoint λ backwards.

extension StateVector {
    func dot(_ other: StateVector) -> Scalar {
        var sum: Scalar = 0
        for state in 0..<State.count { sum += self[state] * other[state] }
        return sum
    }
}

extension Measurement {
    /// λ ← λ + Hᵀ factor.
    func add(to adjoint: inout StateVector, times factor: Scalar) {
        adjoint[first] += weights.x * factor
        adjoint[first + spacing] += weights.y * factor
        adjoint[first + 2 * spacing] += weights.z * factor
    }
}

extension Transition {
    /// λ ← Fᵀ λ.
    func retreat(_ adjoint: inout StateVector) {
        adjoint[pair: State.stray] += adjoint[pair: State.position] * travelTime
        let (tilt, stray) = (adjoint[pair: State.tilt], adjoint[pair: State.stray])
        let (x, y) = (jacobians(alongY: false), jacobians(alongY: true))
        adjoint = adjoint + x.tilt * tilt.x + y.tilt * tilt.y
        adjoint = adjoint + x.velocity * stray.x + y.velocity * stray.y
        adjoint[pair: State.tilt] += Vector3(-stray.y, stray.x, 0) * lift
        var back = yaw
        back.sin.negate()
        adjoint[pair: State.cruise] =
            stray + back.rotate(adjoint[pair: State.cruise] - stray) * retention
    }
}
