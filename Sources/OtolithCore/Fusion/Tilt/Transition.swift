/// The state transition F across one block, and the known input that goes with it.
package struct Transition {
    package var tiltJacobian = (x: GyroErrors(), y: GyroErrors())
    package var velocityJacobian = (x: AccelErrors(), y: AccelErrors())
    /// The velocity that gravity adds for each radian of tilt, in m/s.
    package var lift: Scalar = 0
    /// The cruise turns with the device, and keeps this share of itself.
    package var yaw = Yaw()
    package var retention: Scalar = 1
    /// A bias about the vertical turns the level axes under a known velocity: the vertical in
    /// device axes, and the change of velocity in m/s for each rad/s about it.
    package var up = Vector3.zero
    package var veer = Vector3.zero
    /// The seconds for which the position gathers the stray velocity.
    package var travelTime: Scalar = 0
    /// What the block adds to the tilt in rad and to the velocity in m/s, if the sensors are perfect.
    var input = (tilt: Vector3.zero, velocity: Vector3.zero)

    @inline(__always) package init() {}

    /// `block` was integrated with `calibration`, and ended with `up` as the vertical.
    /// `velocity` is that which the speed gives.
    @inline(__always) package init(
        _ block: Block, calibration: GyroErrors, up: Vector3, velocity: Vector3
    ) {
        (tiltJacobian, velocityJacobian) = (block.tiltJacobian, block.velocityJacobian)
        lift = block.velocityChange.z
        yaw = Yaw(block.turn.z)
        retention = 1 - block.duration / Tuning.Cruise.duration
        (self.up, veer) = (up, Vector3(-velocity.y, velocity.x, 0) * block.duration)
        input.tilt = -Vector3(tiltJacobian.x.dot(calibration), tiltJacobian.y.dot(calibration), 0)
        input.velocity = block.velocityChange - veer * up.dot(calibration.bias)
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
        let (gyro, accel) = (x.pointee.gyro, x.pointee.accel)
        let drift = up.dot(gyro.bias)
        move(
            UnsafeRawPointer(x).scalars,
            tiltBy: (tiltJacobian.x.dot(gyro), tiltJacobian.y.dot(gyro)),
            velocityBy: (
                velocityJacobian.x.dot(accel) + drift * veer.x,
                velocityJacobian.y.dot(accel) + drift * veer.y
            ))
    }

    /// P ← F P, for the rows of P.
    @inline(always) func apply<Row: Linear>(toRows p: UnsafeMutablePointer<Row>) {
        /// The sums of the rows `states`, weighted by each of a Jacobian's two rows.
        @inline(always) func weigh(_ states: Range<Int>, by jacobian: UnsafeRawPointer)
            -> (Row, Row)
        {
            let (rows, x, y) = (
                p + states.lowerBound, jacobian.scalars, jacobian.scalars + states.count
            )
            var sums = (rows[0] * x[0], rows[0] * y[0])
            for index in 1..<states.count {
                sums = (sums.0 + rows[index] * x[index], sums.1 + rows[index] * y[index])
            }
            return sums
        }
        var (byGyro, byAccel) = (tiltJacobian, velocityJacobian)
        var velocity = weigh(State.accelBias..<State.count, by: &byAccel)
        if _slowPath(veer != .zero) {
            let bias = p + State.gyroBias
            let drift = bias[0] * up.x + bias[1] * up.y + bias[2] * up.z
            velocity = (velocity.0 + drift * veer.x, velocity.1 + drift * veer.y)
        }
        move(p, tiltBy: weigh(State.gyroBias..<State.accelBias, by: &byGyro), velocityBy: velocity)
    }

    /// The rest of F, given what the sensors' errors add. An element is a number or a row.
    @inline(always) private func move<Element: Linear>(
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
