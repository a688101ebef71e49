extension Tuning {
    /// The smoother's constants. It knows the motion on both sides of each block, so it needs no
    /// doubt at the start, and can hold the sensors' errors more steady. Units are as live.
    enum Hindsight {
        /// Times that the recording is solved. The second integrates with the first one's result.
        static let rounds = 2

        /// The prior. The lead is wide, since it also absorbs a swing about a pivot.
        static let gyroScale = 0.004
        static let gyroSkew = 0.009
        static let accelBias = 0.08
        static let accelLead = 0.03
        /// m/s at a start, of the stray velocity and of the cruise, and m of the position.
        static let stray = 6.0
        static let cruise = 8.0
        static let position = 10.0

        /// Seconds on either side that count as nearby, for each mean of the motion.
        static let briskness = 14.0
        static let rocking = 30.0
        static let lasting = 1.0
        static let lastingSpread = 25.0
        static let straying = 2.0
        static let slip = 25.0
        static let verticalShare = 2.0

        /// The process noise of the tilt, of the bias, and the share of the live filter's slip.
        static let walk = 0.0014
        static let walkByRate = 0.0005
        static let walkByAccel = 0.00035
        static let biasWalk = 0.00002
        static let biasWalkByAccel = 0.000018
        static let slipShare = 0.86

        /// The process noise of the cruise, for each m/s² that lasts.
        static let cruiseWalk = 21.0
        static let cruiseRocking = 0.027
        static let cruiseLeastShare = 0.006

        /// m/√s. How the place that the device stays near roams: always, and for each m/s² that lasts.
        static let roaming = 0.05
        static let roamingByLasting = 0.9
        /// m·√s. The measurement noise of the position: at rest, for each (m/s²)^1.5, and for each
        /// m/s of roaming that the last round found.
        static let floor = 0.1
        static let byAccel = 0.35
        static let byStraying = 4.0

        /// Multiples of the live measurement noise of the mean rate.
        static let verticalRate = 1.9
        static let horizontalRate = 0.36

        /// How fast certainty fades on its way back in time, in °/s, and the error with hindsight
        /// as a share of the error without.
        static let fading = 0.2
        static let errorShare = 0.75
    }
}
