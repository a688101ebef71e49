import Glibc

/// Swift ends the process when an allocation fails. So work that needs much memory first asks for
/// all of it, in a way that can be refused.
@inline(never) @_optimize(none) package func hasMemory(_ bytes: Int) -> Bool {
    guard let block = malloc(max(bytes, 1)) else { return false }
    free(block)
    return true
}

/// `job` completes "There is not enough memory to".
package func requireMemory(_ count: Int, of size: Int = 1, to job: StaticString)
    throws(OtolithError)
{
    let (bytes, overflow) = count.multipliedReportingOverflow(by: size)
    guard overflow || !hasMemory(bytes) else { return }
    let megabytes = (Double(count) * Double(size) / 1e6).rounded(.up).fixed(0)
    throw OtolithError(
        .memory,
        "There is not enough memory to \(job), which takes \(megabytes) MB more. Free some, or "
            + "give less at a time.")
}

extension Array {
    /// Makes room for `extra` more elements, as `append` would.
    package mutating func makeRoom(for extra: Int = 1, to job: StaticString) throws(OtolithError) {
        guard capacity - count < extra else { return }
        let wanted = Swift.max(2 * capacity, count + extra)
        try requireMemory(wanted, of: MemoryLayout<Element>.stride, to: job)
        reserveCapacity(wanted)
    }
}
