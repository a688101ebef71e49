import Otolith
import OtolithHeader
import OtolithShims

/// Runs an entry point's body. A failure becomes its code, and this thread's message.
@inline(__always)
func reporting<Result: SignedInteger>(_ body: () throws -> Result) -> Result {
    do { return try body() } catch { return Result(report(error)) }
}

/// For a body with no result: success is 0.
@inline(__always)
func reporting(_ body: () throws -> Void) -> Int32 {
    do { try body() } catch { return report(error) }
    return 0
}

func report(_ error: any Error) -> Int32 {
    let error = error as? OtolithError ?? OtolithError(.io, "\(error)")
    _ = copy(error.message, to: otolith_shim_thread_message(), size: OTOLITH_SHIM_MESSAGE_SIZE)
    return error.code.rawValue
}

@_cdecl("otolith_last_error") @implementation
public func otolith_last_error() -> UnsafePointer<CChar>! {
    UnsafePointer(otolith_shim_thread_message())
}
