/* Sensors */

/** An accelerometer, a gyroscope or a magnetometer. */
typedef struct otolith_sensor_part {
    /** Such as "iio:device0". It can change when the device is plugged in again. */
    const char *id;
    /** The driver's name for the chip. */
    const char *name;
    /** The present rate in Hz, or NaN. */
    double rate;
    /** The rates on offer in Hz; for a continuous range, its two ends. */
    const double *rates;
    size_t rate_count;
    /** The largest reading on one axis in m/s^2, rad/s or uT, or NaN. */
    double range;
} otolith_sensor_part;

/**
 * An accelerometer, with the gyroscope and magnetometer that move with it. It and all that it
 * points to are the library's, for one callback. What is absent or unknown is NULL.
 */
typedef struct otolith_sensor {
    const otolith_sensor_part *accel, *gyro, *mag;
    /** The setting "sensor" takes either of these, or the accelerometer's id or name. */
    const char *label, *location;
    /** The mount matrix in force: nine numbers, by rows. NULL if the sensor cannot be used. */
    const double *matrix;
    /** "normal" (+1 g on the axis that points up) or "inverted". */
    const char *sign;
    /** Where each came from: "default", "driver", "udev" or "calibration". */
    const char *matrix_origin, *sign_origin;
    /** The calibration file in force, and where to save one for the monitor to find it. */
    const char *calibration, *calibration_destination;
    /** What is wrong or doubtful, and the cure, one matter to a line. */
    const char *warnings;
} otolith_sensor;

typedef void (*otolith_sensor_callback)(const otolith_sensor *sensor, void *user_data);

/**
 * Calls `callback` on this thread for each sensor, the default one first, and returns how many
 * there are. `uri` is NULL for this machine, or a libiio URI. Nothing is changed on any device.
 */
int otolith_sensor_list(const char *uri, otolith_sensor_callback callback, void *user_data);

/* Calibration */

/** The parts of a calibration. */
enum {
    OTOLITH_CALIBRATION_MATRIX = 1 << 0,
    OTOLITH_CALIBRATION_SIGN = 1 << 1,
    OTOLITH_CALIBRATION_ACCEL_OFFSET = 1 << 2,
    OTOLITH_CALIBRATION_ACCEL_SCALE = 1 << 3,
    OTOLITH_CALIBRATION_GYRO_BIAS = 1 << 4,
    OTOLITH_CALIBRATION_HARD_IRON = 1 << 5,
    OTOLITH_CALIBRATION_SOFT_IRON = 1 << 6
};

/**
 * How a sensor is mounted, and the errors of its readings. Start from {.size = sizeof(...)}.
 *
 *     accel = sign * matrix * (accel_scale * (reading - accel_offset))
 *     gyro  = matrix * (reading - gyro_bias)
 *     mag   = matrix * soft_iron * (reading - hard_iron)
 *
 * Readings are rows of x, y, z in the chip's axes, in the order they were taken; each `count` is
 * in rows. A fit that refuses its readings gives OTOLITH_ERROR_DATA and changes nothing. `error`
 * may be NULL. The struct is the caller's, who keeps two threads from changing it at once.
 */
typedef struct otolith_calibration {
    size_t size;
    /** The OTOLITH_CALIBRATION_* bits of the parts that are known. The others are ignored. */
    uint32_t known;
    /** 1 for normal, -1 for inverted. */
    int32_t sign;
    /** Matrices are by rows. */
    double matrix[9];
    double accel_offset[3], accel_scale[3], gyro_bias[3], hard_iron[3];
    double soft_iron[9];
} otolith_calibration;

/** Replaces `calibration` with the content of a calibration file. */
int otolith_calibration_load(otolith_calibration *calibration, const char *path);

/** Writes a calibration file atomically, making its folder if need be. */
int otolith_calibration_save(const otolith_calibration *calibration, const char *path);

/**
 * Finds accel_offset and accel_scale from rests on each of the device's six sides. Movement between
 * them is ignored. `error` gets the uncertainty that remains, in degrees of tilt.
 */
int otolith_calibration_fit_accel(otolith_calibration *calibration, const double *accel,
                                  size_t count, double *error);

/**
 * Finds matrix and sign from `count` accelerometer readings in each of three poses: with the top
 * edge up, face up, and standing on the left edge. `error` gets how far the worst pose was from
 * square, in degrees.
 */
int otolith_calibration_fit_mounting(otolith_calibration *calibration, const double *upright,
                                     const double *face_up, const double *on_left_edge,
                                     size_t count, double *error);

/** Finds gyro_bias from the device lying still. `error` gets the uncertainty, in degrees/s. */
int otolith_calibration_fit_gyro(otolith_calibration *calibration, const double *gyro, size_t count,
                                 double *error);

/**
 * Finds hard_iron and soft_iron from the device being turned to face every way. `accel` is NULL,
 * or the accelerometer's reading for each row; then a magnetometer with axes of its own is turned
 * to match. `error` gets the scatter of the field's strength, in uT.
 */
int otolith_calibration_fit_mag(otolith_calibration *calibration, const double *mag,
                                const double *accel, size_t count, double *error);

/** Corrects readings in place, and turns them into the device's axes. Any array may be NULL. */
int otolith_calibration_apply(const otolith_calibration *calibration, double *accel, double *gyro,
                              double *mag, size_t count);
