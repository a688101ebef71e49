/// The motion on both sides of a block, from which the smoother takes its noises.
struct Surroundings {
    private typealias K = Tuning.Hindsight

    private let acceleration: Vector3
    private let briskness, rocking, straying, slip: Scalar
    private let lastingSpread: Spread

    static func of(_ entries: [Entry]) -> [Surroundings] {
        /// An exponential mean in both directions, which stops at each start and fades in calm.
        func nearby<Value: Linear>(_ values: [Value], within reach: Scalar) -> [Value] {
            var sums = values.map { (value: $0, weight: Scalar(1)) }
            for order in [Array(values.indices), values.indices.reversed()] {
                var carried: (value: Value, weight: Scalar)?
                for index in order {
                    if entries[index].isStart {
                        carried = nil
                        continue
                    }
                    let (value, weight) = carried ?? (values[index] * 0, 0)
                    sums[index] = (sums[index].value + value, sums[index].weight + weight)
                    let forgetting = 1 / reach + entries[index].calm / K.calm
                    let retention = 1 / (1 + forgetting * Tuning.blockLength)
                    carried = ((value + values[index]) * retention, (weight + 1) * retention)
                }
            }
            return sums.map { $0.value * (1 / $0.weight) }
        }
        let accelerations = entries.map { entry in
            entry.block.accel == nil
                ? Vector3.zero
                : entry.block.velocityChange * (1 / entry.block.interval)
                    - Vector3(0, 0, entry.gravity)
        }
        let briskness = nearby(
            accelerations.map { $0.horizontalSquared + K.verticalShare * $0.z.squared },
            within: K.briskness)
        let lasting = nearby(accelerations, within: K.lasting)
        let spread = nearby(lasting.map { Spread(along: $0) }, within: K.lastingSpread)
        let rocking = nearby(entries.map(\.block.rocking), within: K.rocking)
        let straying = nearby(entries.map(\.roaming.squared), within: K.straying)
        let slip = nearby(entries.map(\.slip), within: K.slip)
        return entries.indices.map {
            Surroundings(
                acceleration: accelerations[$0], briskness: briskness[$0], rocking: rocking[$0],
                straying: straying[$0], slip: slip[$0], lastingSpread: spread[$0])
        }
    }

    func processNoise(_ block: Block, cruise: Vector3) -> ProcessNoise {
        let (t, shaking) = (block.duration, acceleration.squared + (block.accel?.variance ?? 0))
        let walk =
            K.walk.squared + (K.walkByRate.squared + K.slipShare.squared * slip) * block.rocking
            + K.walkByAccel.squared * shaking
        let vehicle = 1 / (1 + rocking / K.cruiseRocking.squared) + K.cruiseLeastShare.squared
        let steering =
            lastingSpread * (K.cruiseWalk.squared * vehicle)
            + Spread(even: Tuning.Cruise.walk.squared) + Spread(along: cruise)
            * K.cruiseByItself.squared
        let unseen = block.accel == nil ? Tuning.Input.unseenAccel * t : block.unseenVelocity
        return ProcessNoise(
            tilt: walk * t + block.unseenTurn.squared,
            velocity: Tuning.Stray.walk.squared * t + unseen.squared, cruise: steering * t,
            position: (K.roaming.squared + K.roamingByLasting.squared * lastingSpread.trace) * t,
            gyroBias: (K.biasWalk.squared + K.biasWalkByAccel.squared * shaking) * t)
    }

    /// The measurement noise of the position, in m².
    func positionNoise(over t: Scalar) -> Spread {
        let density =
            K.floor.squared + K.byAccel.squared * briskness * briskness.squareRoot()
            + K.byStraying.squared * straying
        return Spread(even: density / t)
    }
}
