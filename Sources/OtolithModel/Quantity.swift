/// What a sensor, or a column of a log, measures.
package enum Quantity: CaseIterable {
    case accel, gravity, gyro, mag, speed, time

    package var noun: String {
        switch self {
        case .accel: "accelerometer"
        case .gravity: "gravity"
        case .gyro: "gyroscope"
        case .mag: "magnetometer"
        case .speed: "speed"
        case .time: "time"
        }
    }
}
