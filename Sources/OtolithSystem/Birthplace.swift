import OtolithModel
import OtolithShims

/// The process that made an object. In the child of a fork, threads that exist only in the parent
/// may hold the object's locks.
package struct Birthplace: Sendable {
    private let process = otolith_shim_process_generation()

    package init() {}

    package var isThisProcess: Bool { process == otolith_shim_process_generation() }

    package func require(_ name: StaticString) throws(OtolithError) {
        guard isThisProcess else {
            throw OtolithError(
                .state,
                "This \(name) belongs to the process before the fork. Make a new one in the child.")
        }
    }
}
