import OtolithModel

/// The mount matrix and the sign in force for one sensor, and where each came from.
struct Mounting: Equatable {
    /// Everything that has a say, from the weakest to the strongest.
    struct Evidence {
        var isHIDHub = false
        var isInBase = false
        /// Whether ACPI named the chip. Its matrix then has the desktop's convention, as udev's has.
        var isFromACPI = false
        var sysfs: String?
        var udev: String?
        var calibration = Calibration()
        var settings = SensorSettings()
    }

    let matrix: Matrix3
    let matrixOrigin: SensorInfo.Origin
    let sign: AccelSign
    let signOrigin: SensorInfo.Origin
    /// What `matrix` says about how the chip is turned, with any change of sign taken out.
    let rotation: Matrix3
    /// From the accelerometer's readings to ours, sign and all.
    let accelMatrix: Matrix3
    /// The driver's matrix for the accelerometer, if it has a usable one.
    private let driver: Matrix3?

    init(_ evidence: Evidence, of sensor: String) throws(OtolithError) {
        let native: AccelSign = evidence.isHIDHub ? .inverted : .normal
        matrixOrigin =
            evidence.settings.matrix != nil
            ? .setting
            : evidence.calibration.matrix != nil
                ? .calibration
                : evidence.udev != nil ? .udev : evidence.sysfs != nil ? .driver : .default
        let isDesktops =
            matrixOrigin == .udev
            || evidence.isFromACPI && [.driver, .default].contains(matrixOrigin)
        if let chosen = evidence.settings.sign {
            (sign, signOrigin) = (chosen, .setting)
        } else if let found = evidence.calibration.sign {
            (sign, signOrigin) = (found, .calibration)
        } else if isDesktops {
            (sign, signOrigin) = (.inverted, matrixOrigin == .udev ? .udev : .driver)
        } else {
            (sign, signOrigin) = (native, evidence.isHIDHub ? .driver : .default)
        }

        let handedness = isDesktops ? sign.factor * native.factor : nil
        let text = evidence.udev ?? evidence.sysfs ?? Matrix3.identity.description
        if let chosen = evidence.settings.matrix ?? evidence.calibration.matrix {
            matrix = chosen
        } else {
            let home = matrixOrigin == .udev ? "udev" : "sysfs"
            matrix = try Self.parse(text, handedness: handedness, from: home, of: sensor)
        }

        // The desktop's matrix both turns the chip and converts its sign.
        let turned = isDesktops && evidence.isInBase ? .lidFold * matrix : matrix
        accelMatrix = turned * sign.factor
        rotation = isDesktops ? accelMatrix * native.factor : turned
        driver = evidence.sysfs.flatMap { Matrix3($0) }.flatMap { $0.isUsable ? $0 : nil }
    }

    /// Gives `calibration` the matrix and the sign that do what this mounting does.
    func complete(_ calibration: inout Calibration) {
        (calibration.matrix, calibration.sign) = (
            rotation, accelMatrix == rotation ? .normal : .inverted
        )
    }

    /// No chip can be mounted as a mirror image, so one axis is probably reversed.
    var isMirror: Bool { rotation.determinant < 0 }

    /// From the axes of a gyroscope or a magnetometer to the accelerometer's. The driver's matrices
    /// tell that, and it still holds when the accelerometer's is replaced.
    func alignment(sysfs own: Matrix3?, inSameDevice: Bool) -> Matrix3 {
        own == nil && inSameDevice ? .identity : (driver ?? .identity).inverse * (own ?? .identity)
    }

    /// The desktop has long ignored the sign of z, so its matrices' third rows say nothing. With a
    /// `handedness`, that row is derived from the other two.
    private static func parse(
        _ text: String, handedness: Double?, from home: String, of sensor: String
    )
        throws(OtolithError) -> Matrix3
    {
        var matrix = Matrix3(text)
        if let handedness, let rows = matrix {
            matrix?.z = rows.x.cross(rows.y) * handedness + .zero
        }
        if let matrix, matrix.isUsable { return matrix }
        throw OtolithError(
            .data,
            "The mount matrix of \(sensor) in \(home), \"\(String(text.prefix(120)).printable)\", "
                + "is \(matrix == nil ? "malformed" : "singular"). Run `otolith calibrate` to find "
                + "the right one, or give it in the setting sensor.matrix.")
    }
}

extension Matrix3 {
    /// Half a turn about the hinge. In udev, a base has the display's axes when the lid is shut;
    /// in Otolith, when it is opened flat.
    package static var lidFold: Matrix3 { Matrix3(diagonal: Vector3(1, -1, -1)) }
}
