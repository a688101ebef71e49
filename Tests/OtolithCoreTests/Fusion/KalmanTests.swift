import XCTest

@testable import OtolithCore
@testable import OtolithModel

/// Holds the sparse arithmetic to the dense formulae of docs/filter.md.
final class KalmanTests: XCTestCase {
    private typealias Matrix = [[Double]]

    private let states = 0..<State.count
    private var seed = 0.0

    private func number() -> Double {
        seed += 1
        return sin(seed * seed)
    }

    private func vector() -> StateVector {
        var vector = StateVector()
        for state in states { vector[state] = number() }
        return vector
    }

    private func product(_ a: Matrix, transposed b: Matrix) -> Matrix {
        a.map { row in b.map { zip(row, $0).map(*).reduce(0, +) } }
    }

    private func kalman() -> (Kalman, covariance: Matrix) {
        let root = states.map { _ in states.map { _ in number() } }
        let covariance = product(root, transposed: root)
        var kalman = Kalman(prior: Tuning.prior)
        kalman.state = vector()
        for i in states { for j in states { kalman[i, j] = covariance[i][j] } }
        return (kalman, covariance)
    }

    private func transition() -> Transition {
        var transition = Transition()
        transition.tiltJacobian = (vector().gyro, vector().gyro)
        transition.velocityJacobian = (vector().accel, vector().accel)
        (transition.lift, transition.retention, transition.travelTime) = (2.4, 0.9, 0.25)
        (transition.yaw, transition.up) = (Yaw(0.3), Vector3(0.6, 0, 0.8))
        transition.veer = Vector3(-1, 2, 0)
        return transition
    }

    /// F, written out as the derivation has it.
    private func matrix(of t: Transition) -> Matrix {
        var f = states.map { i in states.map { $0 == i ? 1.0 : 0 } }
        let turn = [[t.yaw.cos, -t.yaw.sin], [t.yaw.sin, t.yaw.cos]]
        for axis in 0..<2 {
            let (tilt, stray, cruise) = (State.tilt + axis, State.stray + axis, State.cruise + axis)
            var jacobians = StateVector()
            jacobians.gyro = axis == 0 ? t.tiltJacobian.x : t.tiltJacobian.y
            jacobians.accel = axis == 0 ? t.velocityJacobian.x : t.velocityJacobian.y
            for j in State.gyroBias..<State.count {
                f[j < State.accelBias ? tilt : stray][j] = jacobians[j]
            }
            for (j, up) in [t.up.x, t.up.y, t.up.z].enumerated() {
                f[stray][State.gyroBias + j] = up * (axis == 0 ? t.veer.x : t.veer.y)
            }
            f[stray][State.tilt + 1 - axis] = axis == 0 ? t.lift : -t.lift
            for j in 0..<2 {
                f[cruise][State.cruise + j] = t.retention * turn[axis][j]
                f[stray][State.cruise + j] = (j == axis ? 1 : 0) - t.retention * turn[axis][j]
            }
            for j in states { f[State.position + axis][j] += t.travelTime * f[stray][j] }
        }
        return f
    }

    private func assert(_ kalman: Kalman, has covariance: Matrix, line: UInt = #line) {
        var kalman = kalman
        for i in states {
            for j in states {
                XCTAssertEqual(kalman[i, j], covariance[i][j], accuracy: 1e-10, line: line)
                XCTAssertEqual(kalman[i, j], kalman[j, i], line: line)
            }
        }
    }

    func testPredictionIsTheProductWithTheTransitionOnBothSides() {
        var (kalman, covariance) = kalman()
        let (transition, before) = (transition(), states.map { kalman.state[$0] })
        let f = matrix(of: transition)
        kalman.predict(transition)
        assert(kalman, has: product(product(f, transposed: covariance), transposed: f))
        for (i, row) in product(f, transposed: [before]).enumerated() {
            XCTAssertEqual(kalman.state[i], row[0], accuracy: 1e-12)
        }
    }

    func testTheSmootherRetreatsByTheTranspose() {
        let (transition, x, adjoint) = (transition(), vector(), vector())
        var (advanced, retreated) = (x, adjoint)
        transition.apply(to: &advanced)
        transition.retreat(&retreated)
        XCTAssertEqual(advanced.dot(adjoint), retreated.dot(x), accuracy: 1e-12)
    }

    func testTwoScalarUpdatesAreTheJointOne() {
        var (kalman, p) = kalman()
        let (before, a, b) = (kalman.state, State.stray, State.stray + 1)
        let noise = Spread(along: Vector3(2, -1, 0)) + Spread(even: 0.5)
        kalman.update(Measurement.zero(pair: a, noise: noise))

        let s = (xx: p[a][a] + noise.xx, xy: p[a][b] + noise.xy, yy: p[b][b] + noise.yy)
        let determinant = s.xx * s.yy - s.xy * s.xy
        let gain = p.map {
            [$0[a] * s.yy - $0[b] * s.xy, $0[b] * s.xx - $0[a] * s.xy].map { $0 / determinant }
        }
        for i in states {
            let expected = before[i] - gain[i][0] * before[a] - gain[i][1] * before[b]
            XCTAssertEqual(kalman.state[i], expected, accuracy: 1e-12)
        }
        let loss = product(gain, transposed: p.map { [$0[a], $0[b]] })
        assert(kalman, has: zip(p, loss).map { zip($0, $1).map(-) })
    }
}
