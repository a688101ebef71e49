/// The measurement that the velocity is the forward speed along the forward axis.
///
/// Its noise follows its own innovations, so a speed that does not fit the motion counts for little.
package struct SpeedAid {
    /// The velocity at the latest reading, in m/s and level axes, while that is recent.
    private(set) var velocity: Vector3?
    private var silence: Scalar = 0
    /// The mean square of the innovations, in (m/s)².
    private var misfit: Scalar = 0

    @inline(__always) init() {}

    @inline(__always) package var fits: Bool {
        velocity != nil && misfit < Tuning.Speed.misfit.squared
    }

    /// From 0 to 1: how surely the vehicle is under way, so that a steady rate may be a bend.
    @inline(__always) func headway(in block: Block) -> Scalar {
        guard let square = (block.speed?.latest ?? velocity)?.squared else { return 0 }
        return square / (square + Tuning.Speed.crawl.squared)
    }

    /// Takes the block's speed, if it has one, and returns its measurement noise in (m/s)².
    @inline(never) mutating func update(_ block: Block, kalman: inout Kalman) -> Scalar? {
        typealias K = Tuning.Speed
        silence = min(silence + block.duration, Tuning.longAgo)
        guard let speed = block.speed else {
            if silence > K.patience { velocity = nil }
            return nil
        }
        var innovation =
            speed.mean - kalman.state[pair: State.stray] - kalman.state[pair: State.cruise]
        if velocity == nil {
            // An IMU cannot feel a steady velocity, so the first reading sets it and says no more.
            kalman.state[pair: State.cruise] += innovation
            kalman.doubtCruise(by: K.unknown)
            innovation = .zero
        }
        let square = innovation.horizontalSquared
        misfit.approach(square, by: silence / K.memory)
        let variance =
            (K.floor.squared + K.byMisfit.squared * misfit) / min(silence, K.patience) + square
        (velocity, silence) = (speed.latest, 0)
        kalman.update(Self.measurements(of: speed.mean, variance: variance))
        return variance
    }

    /// A cruise that is measured need not be assumed steady. In (m/s)².
    @inline(__always) package static func cruiseNoise(over t: Scalar) -> Spread {
        Spread(even: Tuning.Speed.cruiseWalk.squared * t)
    }

    /// Of the velocity along x and along y.
    @inline(__always) package static func measurements(of velocity: Vector3, variance: Scalar)
        -> (Measurement, Measurement)
    {
        let (spacing, weights) = (State.cruise - State.stray, Vector3(1, 1, 0))
        return (
            Measurement(
                first: State.stray, spacing: spacing, weights: weights, value: velocity.x,
                variance: variance),
            Measurement(
                first: State.stray + 1, spacing: spacing, weights: weights, value: velocity.y,
                variance: variance)
        )
    }
}
