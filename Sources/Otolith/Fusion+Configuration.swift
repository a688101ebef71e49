extension Fusion {
    /// A filter with the configuration's `device` settings, its units and `forward`. It corrects
    /// each sample itself. The state file is left to `loadState` and `saveState`.
    public init(_ configuration: Monitor.Configuration) throws(OtolithError) {
        try configuration.check(for: .push)
        let device = configuration.device
        self.init(accelRange: device.accel.range, gyroRange: device.gyro.range)
        adopt(device)
        forward = configuration.forward
        correct(by: device.corrections(from: configuration.log.units))
    }

    /// Carries on from a state file. Returns false if there is none, and throws if it is damaged.
    @discardableResult
    public mutating func loadState(from path: String) throws(OtolithError) -> Bool {
        var file = try StateFile(path: path)
        let learnt = file.state(for: StateFile.Owner(sensor: nil, corrections: 0))
        if let note = file.note { throw OtolithError(.data, note) }
        learnt.map { restore($0) }
        return learnt != nil
    }

    /// Writes what has been learnt, safely against a power cut. It replaces only a sound state.
    public func saveState(to path: String) throws(OtolithError) {
        var (file, copy) = (try StateFile(path: path), self)
        if file.isSpared { throw OtolithError(.data, file.note ?? "") }
        try file.save(copy.learnt())
    }
}
