import Foundation

@testable import Otolith

/// Feeds a pipeline with simulated readings, with no thread and no clock.
final class Simulation {
    private(set) var events: [Monitor.Event] = []
    var pipeline: Pipeline!
    var wanted: Monitor.Event.Kind
    var time = 0.0
    var rate = 100.0
    var noise = 0.02
    private var seed: UInt64

    init(
        _ wanted: Monitor.Event.Kind = .tilt, seed: UInt64 = 1,
        configure: (inout Monitor.Configuration) -> Void = { _ in }
    ) {
        self.wanted = wanted
        self.seed = seed
        var configuration = Monitor.Configuration()
        configuration.detect = []
        configure(&configuration)
        pipeline = Pipeline(configuration) { [unowned self] in events.append($0) }
    }

    var now: Int64 { nanoseconds(time)! }

    /// `reading` gets the seconds since this call began, and gives gravity in g and a rate.
    func run(for duration: Double, _ reading: (Double) -> (gravity: Vector3, gyro: Vector3?)) {
        for step in 0..<Int((duration * rate).rounded()) {
            let (gravity, gyro) = reading(Double(step) / rate)
            send(
                .sample(
                    Sample(
                        time: now, accel: gravity * -standardGravity + jitter(noise),
                        gyro: gyro.map { $0 + jitter(noise / 10) })))
            time += 1 / rate
        }
    }

    func hold(_ gravity: Vector3, for duration: Double, gyro: Vector3? = nil) {
        run(for: duration) { _ in (gravity, gyro) }
    }

    func send(_ input: SourceInput) { pipeline.receive(input, wanted: wanted) }

    func events(_ kind: Monitor.Event.Kind) -> [Monitor.Event] { events.filter { $0.kind == kind } }

    var statuses: [Monitor.Status] { events(.status).map(\.state.status) }

    /// Nearly normal noise on each axis.
    func jitter(_ deviation: Double) -> Vector3 {
        func uniform() -> Double {
            seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return Double(seed >> 11) / Double(1 << 53) - 0.5
        }
        func normal() -> Double { 2 * (uniform() + uniform() + uniform()) }
        return Vector3(normal(), normal(), normal()) * deviation
    }
}

extension Vector3 {
    static let upright = Vector3(0, -1, 0)
    static let faceUp = Vector3(0, 0, -1)

    /// Gravity of an upright device that leans.
    static func leaning(x: Double = 0, z: Double = 0) -> Vector3 {
        Vector3(x, -(1 - x * x - z * z).squareRoot(), z)
    }
}

func wave(_ hertz: Double, at time: Double) -> Double { sin(2 * .pi * hertz * time) }
