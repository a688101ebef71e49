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

/**
 * The filter alone, with no monitor and no thread. It is a plain value of 8 KB that owns nothing:
 * put it anywhere, copy it by assignment, and never destroy it. Its bytes mean something only to
 * this version of the library. One thread at a time may use each filter.
 */
typedef struct otolith_fusion {
    uint64_t opaque[1024] __attribute__((aligned(16)));
} otolith_fusion;

/**
 * Starts a filter, or starts it afresh. The ranges are each sensor's largest reading on one axis,
 * in m/s^2 and rad/s; INFINITY leaves clipping to be recognised from the readings.
 */
int otolith_fusion_init(otolith_fusion *fusion, double accel_range, double gyro_range);

/**
 * Takes one sample, and never allocates. `time` is in nanoseconds on any clock. Each reading is
 * x, y, z in m/s^2, rad/s and uT, or NULL where that sensor has nothing new. Damaged readings are
 * passed over, and a gap or a jump of the clock makes the filter converge again; the motion's
 * flags tell of both.
 */
int otolith_fusion_update(otolith_fusion *fusion, int64_t time, const double *accel,
                          const double *gyro, const double *mag);

/** The estimate after the latest sample. Set motion->size first. */
int otolith_fusion_get_motion(const otolith_fusion *fusion, otolith_motion *motion);

/**
 * The caller's arrays for the fields of otolith_motion, with one row for each sample. NULL leaves
 * a field out, and saves its cost.
 */
typedef struct otolith_motions {
    /** sizeof(otolith_motions). */
    size_t size;
    /** Three numbers a row. */
    double *gravity, *user_acceleration;
    /** Four numbers a row. */
    double *attitude;
    /** Three numbers a row. */
    double *rotation_rate, *gyro_bias;
    /** One number a row. */
    double *heading, *tilt_error;
    uint32_t *flags;
} otolith_motions;

/**
 * Takes `count` samples as otolith_fusion_update does, and writes the motion after each. A
 * sensor's array has three numbers a row, with NaN where it has nothing new, or is NULL.
 */
int otolith_fusion_update_many(otolith_fusion *fusion, size_t count, const int64_t *times,
                               const double *accel, const double *gyro, const double *mag,
                               const otolith_motions *motions);

/**
 * Like otolith_fusion_update_many, but estimates each motion from the whole recording. Of `fusion`
 * it uses only the ranges. It allocates about 15 KB for each second recorded, until it returns.
 */
int otolith_fusion_smooth(const otolith_fusion *fusion, size_t count, const int64_t *times,
                          const double *accel, const double *gyro, const double *mag,
                          const otolith_motions *motions);

/** The earth's axes, in the order x, y, z. Every attitude that Otolith gives is east-north-up. */
enum { OTOLITH_FRAME_ENU, OTOLITH_FRAME_NED, OTOLITH_FRAME_NWU };

/*
 * Each of these reads `count` east-north-up attitudes of four numbers, and writes as many rows,
 * with `frame` as the earth's axes. The device's axes stay as they are. Any thread may call.
 */

/** Rows of four: the quaternion w, x, y, z. */
int otolith_attitude_to_frame(const double *attitudes, size_t count, int frame, double *rows);

/** Rows of three, in degrees: roll, pitch and yaw, applied as yaw about z, pitch, then roll. */
int otolith_attitude_to_euler_angles(const double *attitudes, size_t count, int frame,
                                     double *rows);

/** Rows of nine: the matrix, row by row, that turns a column vector from device axes. */
int otolith_attitude_to_matrix(const double *attitudes, size_t count, int frame, double *rows);
