/* Fusion: gravity and attitude from samples. */

/** Bits of otolith_motion.flags. */
enum {
    /** The tilt is still settling, after the start or a fault. */
    OTOLITH_MOTION_CONVERGING = 1 << 0,
    /** The device has been still for a second or more. */
    OTOLITH_MOTION_AT_REST = 1 << 1,
    /** The magnetic field is not the earth's alone, so the heading leans on the gyroscope. */
    OTOLITH_MOTION_FIELD_DISTURBED = 1 << 2,
    /** A sensor has lately read at the end of its range. */
    OTOLITH_MOTION_CLIPPED = 1 << 3,
    /** Usable accelerometer readings are arriving. Without them the tilt is not to be trusted. */
    OTOLITH_MOTION_HAS_ACCEL = 1 << 4,
    /** Usable gyroscope readings are arriving. */
    OTOLITH_MOTION_HAS_GYRO = 1 << 5,
    /** Usable magnetometer readings are arriving, so the heading counts from magnetic north. */
    OTOLITH_MOTION_HAS_MAG = 1 << 6
};

/**
 * What the filter makes of the device's movement at one instant. Every number is finite.
 * Vectors are x, y, z in device axes: to the right, to the top, and out of the screen or board.
 */
typedef struct otolith_motion {
    /** sizeof(otolith_motion). Set it before passing your own struct to be filled. */
    size_t size;
    /** The time of the latest sample, in nanoseconds. */
    int64_t time;
    /** In g: upright is (0, -1, 0). Zero until the first usable accelerometer reading. */
    double gravity[3];
    /** In g. Added to gravity, it gives minus the accelerometer's reading, as in Core Motion. */
    double user_acceleration[3];
    /** A unit quaternion w, x, y, z, from device axes to east-north-up. */
    double attitude[4];
    /** The gyroscope's reading less its bias, in rad/s; zero without a gyroscope. */
    double rotation_rate[3];
    /** In rad/s. */
    double gyro_bias[3];
    /**
     * Degrees clockwise from magnetic north, from 0 to 360, of the top of a device that lies face
     * up, or the back of one that stands upright. Without a magnetometer it starts at 0.
     */
    double heading;
    /** The filter's own estimate of the RMS error of gravity, in degrees; 180 if it is unknown. */
    double tilt_error;
    /** OTOLITH_MOTION_* bits. */
    uint32_t flags;
} otolith_motion;
