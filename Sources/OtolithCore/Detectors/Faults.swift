extension DeviceMotion.Flags {
    /// Those that tell of a faulty sensor.
    package var faults: Self { intersection([.stuck, .biasTooLarge]) }

    /// The cause and the cure of each of those.
    package var complaints: [String] {
        let all: [(Self, String)] = [
            (
                .stuck,
                "An axis of the accelerometer or the gyroscope is stuck, so that sensor is left "
                    + "out. Reset or replace it."
            ),
            (
                .biasTooLarge,
                "The gyroscope reads over \(degrees(Tuning.Bias.most).fixed(0)) °/s steadily, "
                    + "which is too much to learn as bias. Unless the device spins, check the "
                    + "gyroscope's unit, or calibrate it."
            ),
        ]
        return all.filter { contains($0.0) }.map(\.1)
    }
}
