import Glibc
import Otolith
import OtolithHeader

/// A state whose C constants count up from `first`, in the order of its raw values.
protocol Constant: RawRepresentable<Int32>, CustomStringConvertible {
    static var first: Int { get }
}

extension Constant {
    var constant: Int32 { Int32(Self.first) + rawValue }

    fileprivate static var names: [(Int32, String)] {
        (0..<0x100).compactMap(Self.init(rawValue:)).map { ($0.constant, $0.description) }
    }
}

extension Monitor.Status: Constant { static var first: Int { OTOLITH_STATUS_STOPPED } }
extension Tilt.Frontal: Constant { static var first: Int { OTOLITH_FRONTAL_UNKNOWN } }
extension Tilt.Lateral: Constant { static var first: Int { OTOLITH_LATERAL_UNKNOWN } }
extension Tilt.Position: Constant { static var first: Int { OTOLITH_POSITION_UNKNOWN } }
extension Level.State: Constant { static var first: Int { OTOLITH_LEVEL_UNKNOWN } }
extension Orientation: Constant { static var first: Int { OTOLITH_ORIENTATION_UNKNOWN } }
extension Hinge.Posture: Constant { static var first: Int { OTOLITH_POSTURE_UNKNOWN } }
extension Motion.State: Constant { static var first: Int { OTOLITH_MOTION_UNKNOWN } }

extension otolith_state {
    init(_ state: Monitor.State) {
        let reference = state.level.reference ?? Vector3(.nan, .nan, .nan)
        self.init(
            size: MemoryLayout<Self>.size, status: state.status.constant,
            error: state.error?.code.rawValue ?? 0, frontal: state.tilt.frontal.constant,
            lateral: state.tilt.lateral.constant, position: state.tilt.position.constant,
            inverted: state.tilt.inverted ? 1 : 0, level: state.level.state.constant,
            orientation: state.orientation.constant, posture: state.hinge.posture.constant,
            motion: state.motion.state.constant, level_angle: state.level.angle ?? .nan,
            level_reference: (reference.x, reference.y, reference.z),
            hinge_angle: state.hinge.angle ?? .nan, impact_peak: state.motion.peak ?? .nan)
    }
}

extension Monitor.Event {
    /// Lends the event in its C form, on the stack.
    func withC(_ body: (UnsafePointer<otolith_event>) -> Void) {
        withUnsafePointer(to: otolith_state(state)) { cState in
            withUnsafePointer(to: otolith_device_motion(state.deviceMotion)) { cMotion in
                text.withCString { cText in
                    let event = otolith_event(
                        kind: kind.rawValue, sequence: sequence, time: time, elapsed: elapsed,
                        lost: lost, text: cText, state: cState, device_motion: cMotion)
                    withUnsafePointer(to: event, body)
                }
            }
        }
    }
}

private enum StaticText {
    nonisolated(unsafe) static let version = strdup(otolithVersion)
    nonisolated(unsafe) static let invalid = strdup("invalid")
    nonisolated(unsafe) static let names = Dictionary(
        uniqueKeysWithValues: [
            Monitor.Status.names, Tilt.Frontal.names, Tilt.Lateral.names, Tilt.Position.names,
            Level.State.names, Orientation.names, Hinge.Posture.names, Motion.State.names,
        ].joined()
    ).compactMapValues { strdup($0) }
}

@_cdecl("otolith_name") @implementation
public func otolith_name(_ value: Int32) -> UnsafePointer<CChar>! {
    UnsafePointer(StaticText.names[value] ?? StaticText.invalid)
}

@_cdecl("otolith_version") @implementation
public func otolith_version() -> UnsafePointer<CChar>! { UnsafePointer(StaticText.version) }
