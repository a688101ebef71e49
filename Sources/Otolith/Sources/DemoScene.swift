import Glibc

/// One step of the demo: the device moves to a pose, and stays there or does something.
struct DemoScene {
    enum Act { case rest, swing, shake, drop }

    struct Instant {
        var attitude: Quaternion
        /// What an accelerometer feels, in g, in east-north-up.
        var force: Vector3
        /// In degrees.
        var hinge: Double
    }

    static let all = [
        DemoScene(stay: 1),
        DemoScene(back: 30),
        DemoScene(left: 25),
        DemoScene(back: -30),
        DemoScene(left: -25),
        DemoScene(back: 30, left: 25),
        DemoScene(back: -30, left: 25),
        DemoScene(back: -30, left: -25),
        DemoScene(back: 30, left: -25),
        DemoScene(),
        DemoScene(act: .swing, stay: 2),
        DemoScene(left: 90, hinge: 360, stay: 1),
        DemoScene(left: 180, hinge: 360),
        DemoScene(back: -25, left: 180, hinge: 310, stay: 1),
        DemoScene(left: -90, hinge: 360),
        DemoScene(back: 90, hinge: 360, stay: 2),
        DemoScene(back: 90, hinge: 360, act: .shake, stay: 2),
        DemoScene(back: 90, hinge: 360, act: .drop, stay: 2),
        DemoScene(),
        DemoScene(back: -90, hinge: 0, stay: 1),
        DemoScene(),
    ]

    /// Seconds taken to reach the pose.
    private static let move = 0.5

    let pose: Quaternion
    let duration: Double
    private let hinge: Double
    private let act: Act

    /// Angles are degrees from upright: first leaning back, then turned in the screen's plane.
    private init(
        back: Double = 0, left: Double = 0, hinge: Double = 110, act: Act = .rest,
        stay: Double = 0.5
    ) {
        pose =
            Quaternion(rotation: Vector3(radians(90 - back), 0, 0))
            * Quaternion(rotation: Vector3(0, 0, radians(left)))
        duration = Self.move + stay
        self.hinge = hinge
        self.act = act
    }

    /// The shortest rotation vector, in device axes, between two attitudes.
    static func turn(from start: Quaternion, to end: Quaternion) -> Vector3 {
        let change = start.inverse * end
        let axis = Vector3(change.x, change.y, change.z) * (change.w < 0 ? -1 : 1)
        return axis == .zero ? .zero : axis.normalized * (2 * atan2(axis.length, abs(change.w)))
    }

    func instant(at time: Double, after previous: DemoScene) -> Instant {
        let share = (1 - cos(.pi * min(time / Self.move, 1))) / 2
        var instant = Instant(
            attitude: previous.pose
                * Quaternion(rotation: Self.turn(from: previous.pose, to: pose) * share),
            force: Vector3(0, 0, 1), hinge: previous.hinge + (hinge - previous.hinge) * share)
        let acting = max(time - Self.move, 0)
        switch act {
        case .rest: break
        case .swing:
            let angle = radians(20) * sin(2 * .pi * 2 * acting)
            instant.attitude = instant.attitude * Quaternion(rotation: Vector3(0, 0, angle))
        case .shake:
            if acting > 0 && acting < 1.5 { instant.force.x = 2 * cos(2 * .pi * 4 * acting) }
        case .drop:
            if acting > 0 && acting < 0.45 { instant.force.z = acting < 0.4 ? 0 : 9 }
        }
        return instant
    }
}
