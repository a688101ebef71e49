import OtolithBus

/// The kinds of sensor that clients claim.
struct Sensors: OptionSet {
    let rawValue: Int32

    static var accelerometer: Self { Self(rawValue: Int32(OTOLITH_BUS_ACCELEROMETER)) }
    static var light: Self { Self(rawValue: Int32(OTOLITH_BUS_LIGHT)) }
    static var proximity: Self { Self(rawValue: Int32(OTOLITH_BUS_PROXIMITY)) }
    static var compass: Self { Self(rawValue: Int32(OTOLITH_BUS_COMPASS)) }
}
