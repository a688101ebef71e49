// A host with a Swift runtime of its own, beside the one inside the library.
import Dispatch

final class Texts { var all: [String] = [] }

func replay() -> [String] {
    let texts = Texts()
    var config: OpaquePointer?
    var monitor: OpaquePointer?
    otolith_config_create(&config)
    otolith_config_set(config, "realtime", "false")
    otolith_monitor_create("demo", config, &monitor)
    otolith_monitor_subscribe(
        monitor, UInt32(OTOLITH_EVENT_TILT),
        { event, data in
            let texts = Unmanaged<Texts>.fromOpaque(data!).takeUnretainedValue()
            texts.all.append(String(cString: event!.pointee.text))
        }, Unmanaged.passRetained(texts).toOpaque(), { Unmanaged<Texts>.fromOpaque($0!).release() })
    otolith_monitor_start(monitor)
    otolith_monitor_wait(monitor, -1)
    otolith_monitor_destroy(monitor)
    otolith_config_destroy(config)
    return texts.all
}

let expected = replay()
precondition(expected.contains("The device is tilted left"))
DispatchQueue.concurrentPerform(iterations: 4) { _ in precondition(replay() == expected) }
print("done")
