import OtolithModel

/// The mount matrix and the sign in force for one sensor, and where each came from.
struct Mounting: Equatable {
    /// Everything that has a say, from the weakest to the strongest.
    struct Evidence {
        var isHIDHub = false
        var isInBase = false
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
        if let chosen = evidence.settings.matrix {
            (matrix, matrixOrigin) = (chosen, .setting)
        } else if let found = evidence.calibration.matrix {
            (matrix, matrixOrigin) = (found, .calibration)
        } else if let text = evidence.udev {
            (matrix, matrixOrigin) = (try Self.parse(text, from: "udev", of: sensor), .udev)
        } else if let text = evidence.sysfs {
            (matrix, matrixOrigin) = (try Self.parse(text, from: "sysfs", of: sensor), .driver)
        } else {
            (matrix, matrixOrigin) = (.identity, .default)
        }

        let native: AccelSign = evidence.isHIDHub ? .inverted : .normal
        if let chosen = evidence.settings.sign {
            (sign, signOrigin) = (chosen, .setting)
        } else if let found = evidence.calibration.sign {
            (sign, signOrigin) = (found, .calibration)
        } else if matrixOrigin == .udev {
            (sign, signOrigin) = (.inverted, .udev)
        } else {
            (sign, signOrigin) = (native, evidence.isHIDHub ? .driver : .default)
        }

        // A matrix from udev both turns the chip and converts its sign to the desktop's.
        let turned = matrixOrigin == .udev && evidence.isInBase ? .lidFold * matrix : matrix
        accelMatrix = turned * sign.factor
        rotation = matrixOrigin == .udev ? accelMatrix * native.factor : turned
        driver = evidence.sysfs.flatMap { Matrix3($0) }.flatMap { $0.isUsable ? $0 : nil }
    }

    /// No chip can be mounted as a mirror image, so one axis is probably reversed.
    var isMirror: Bool { rotation.determinant < 0 }

    /// From the axes of a gyroscope or a magnetometer to the accelerometer's. The driver's matrices
    /// tell that, and it still holds when the accelerometer's is replaced.
    func alignment(sysfs own: Matrix3?, inSameDevice: Bool) -> Matrix3 {
        own == nil && inSameDevice ? .identity : (driver ?? .identity).inverse * (own ?? .identity)
    }

    private static func parse(_ text: String, from home: String, of sensor: String)
        throws(OtolithError) -> Matrix3
    {
        let matrix = Matrix3(text)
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
