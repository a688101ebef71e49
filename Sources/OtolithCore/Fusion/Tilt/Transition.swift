/// The state transition F across one block, and the known input that goes with it.
package struct Transition {
    /// What four of the sensors' errors add along x and along y.
    typealias Jacobian = (x: Lanes, y: Lanes)

    // `Covariance` runs through these five as an array.
    /// The gyroscope's errors add to the tilt, and the accelerometer's to the velocity.
    private var byGyro: (Jacobian, Jacobian, Jacobian)
    private var byAccel: Jacobian
    /// A bias about the vertical turns the level axes under a known velocity.
    private var byVeer: Jacobian
    let veers: Bool
    /// The velocity that gravity adds for each radian of tilt, in m/s.
    package let lift: Scalar
    /// The cruise turns with the device, and keeps this share of itself.
    package let yaw: Yaw
    package let retention: Scalar
    /// The seconds for which the position gathers the stray velocity.
    package var travelTime: Scalar = 0
    /// What the block adds to the tilt in rad and to the velocity in m/s, if the sensors are perfect.
    private let input: (tilt: Vector3, velocity: Vector3)

    /// `block` was integrated with `calibration`, and ended with `up` as the vertical.
    /// `velocity` is that which the speed gives.
    @inline(__always)
    package init(_ block: Block, calibration: GyroErrors, up: Vector3, velocity: Vector3) {
        let (x, y) = block.tiltJacobian
        byGyro = ((x.lanes.0, y.lanes.0), (x.lanes.1, y.lanes.1), (x.lanes.2, y.lanes.2))
        byAccel = (block.velocityJacobian.x.lanes, block.velocityJacobian.y.lanes)
        let veer = Vector3(-velocity.y, velocity.x, 0) * block.duration
        (byVeer, veers) = ((Lanes(up) * veer.x, Lanes(up) * veer.y), veer != .zero)
        lift = block.velocityChange.z
        yaw = Yaw(block.turn.z)
        retention = 1 - block.duration / Tuning.Cruise.duration
        input = (
            -Vector3(x.dot(calibration), y.dot(calibration), 0),
            block.velocityChange - veer * up.dot(calibration.bias)
        )
    }

    /// What the sensors' errors add to the tilt and to the velocity, along x or y.
    package func jacobians(alongY: Bool) -> (tilt: StateVector, velocity: StateVector) {
        func part(_ jacobian: Jacobian) -> Lanes { alongY ? jacobian.y : jacobian.x }
        var (tilt, velocity) = (StateVector(), StateVector())
        (tilt.lanes.2, tilt.lanes.3, tilt.lanes.4) = (
            part(byGyro.0), part(byGyro.1), part(byGyro.2)
        )
        (velocity.lanes.2, velocity.lanes.5) = (part(byVeer), part(byAccel))
        return (tilt, velocity)
    }

    /// x ← F x + input.
    @inline(always) func advance(_ state: inout StateVector) {
        apply(to: &state)
        state[pair: State.tilt] += input.tilt
        state[pair: State.stray] += input.velocity
        state[pair: State.position] += input.velocity * travelTime
    }

    /// x ← F x.
    @inline(always) func apply(to x: UnsafeMutablePointer<StateVector>) {
        let errors = x.pointee.lanes
        let tilt = (
            byGyro.0.x * errors.2 + byGyro.1.x * errors.3 + byGyro.2.x * errors.4,
            byGyro.0.y * errors.2 + byGyro.1.y * errors.3 + byGyro.2.y * errors.4
        )
        let velocity = (
            byAccel.x * errors.5 + byVeer.x * errors.2, byAccel.y * errors.5 + byVeer.y * errors.2
        )
        move(
            UnsafeRawPointer(x).scalars, tiltBy: (tilt.0.total, tilt.1.total),
            velocityBy: (velocity.0.total, velocity.1.total))
    }

    /// The rest of F, given what the sensors' errors add. An element is a number, or four of a row.
    @inline(always) func move<Element: Linear>(
        _ x: UnsafeMutablePointer<Element>, tiltBy: (Element, Element),
        velocityBy: (Element, Element)
    ) {
        let (tilt, stray, cruise) = (x + State.tilt, x + State.stray, x + State.cruise)
        let (cos, sin) = (yaw.cos * retention - 1, yaw.sin * retention)
        let change = (cruise[0] * cos - cruise[1] * sin, cruise[0] * sin + cruise[1] * cos)
        stray[0] = stray[0] + (velocityBy.0 + tilt[1] * lift - change.0)
        stray[1] = stray[1] + (velocityBy.1 - tilt[0] * lift - change.1)
        (cruise[0], cruise[1]) = (cruise[0] + change.0, cruise[1] + change.1)
        (tilt[0], tilt[1]) = (tilt[0] + tiltBy.0, tilt[1] + tiltBy.1)
        guard travelTime > 0 else { return }
        let position = x + State.position
        position[0] = position[0] + stray[0] * travelTime
        position[1] = position[1] + stray[1] * travelTime
    }
}
