/*
 * Otolith: gravity, attitude and tilt events from an IMU. This header is the C reference.
 *
 * Errors    A function that can fail returns a negative OTOLITH_ERROR_* code, and
 *           otolith_last_error() then names the cause and the cure. NULL is an error, except
 *           where a comment allows it and in the destroy functions, which ignore it.
 * Threads   Any thread may call any function, except where a comment says otherwise.
 * Structs   Structs only ever grow at the end. Set `size` in one that you hand in to be filled.
 * Axes      x to the right, y to the top, z out of the screen or board.
 * Units     Times are nanoseconds. Readings are m/s^2 (+9.81 on the axis that points up), rad/s
 *           and uT. Gravity is in g and points down, as in Core Motion.
 *
 * The library prints nothing and installs no signal handler.
 */
#ifndef OTOLITH_H
#define OTOLITH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors and names */

enum {
    /** An argument or a setting cannot be used. */
    OTOLITH_ERROR_INVALID = -1,
    /** The call does not fit the object's present state. */
    OTOLITH_ERROR_STATE = -2,
    /** There is no such sensor, file or library. */
    OTOLITH_ERROR_NOT_FOUND = -3,
    /** The sensor or file may not be opened. */
    OTOLITH_ERROR_PERMISSION = -4,
    /** The system or the device failed. */
    OTOLITH_ERROR_IO = -5,
    /** A file's content, or a set of readings, cannot be used as it is. */
    OTOLITH_ERROR_DATA = -6
};

/** The message of this thread's latest failure, in UTF-8. It stands until the next failure. */
const char *otolith_last_error(void);

/** The library's version, such as "0.1.0". The string is static. */
const char *otolith_version(void);

/**
 * The word for an OTOLITH_STATUS_*, FRONTAL, LATERAL, POSITION, LEVEL, ORIENTATION, POSTURE or
 * MOTION_STATE constant, such as "not-vertical"; "invalid" for any other number. The string is
 * static.
 */
const char *otolith_name(int value);

/** Called exactly once, when the library will never use `user_data` again. */
typedef void (*otolith_release)(void *user_data);

#include "parts/fusion.h"

/* Configuration */

/** Settings by name. `otolith help settings` lists them, with their units and defaults. */
typedef struct otolith_config otolith_config;

/** Makes a configuration with the defaults. The caller destroys it. */
int otolith_config_create(otolith_config **config);

void otolith_config_destroy(otolith_config *config);

/** Sets a setting from text, as in ("detect", "tilt,level"). Numbers have a decimal point. */
int otolith_config_set(otolith_config *config, const char *name, const char *value);

/** Sets a number, as in ("tilt.hold", 0.5), or a switch, with 0 or 1. */
int otolith_config_set_number(otolith_config *config, const char *name, double value);

/** Adds a file to the source, for a log that has one for each sensor. */
int otolith_config_add_file(otolith_config *config, const char *path);

/* States and events */

enum {
    OTOLITH_STATUS_STOPPED = 0x100,
    /** Started, with no sample yet. */
    OTOLITH_STATUS_STARTING,
    OTOLITH_STATUS_RUNNING,
    /** The sensor is silent, frozen or gone. The monitor runs again when it is back. */
    OTOLITH_STATUS_STALLED,
    /** The source has nothing more. The last states stand. */
    OTOLITH_STATUS_ENDED,
    /** The source cannot go on. */
    OTOLITH_STATUS_FAILED
};

enum {
    OTOLITH_FRONTAL_UNKNOWN = 0x200,
    OTOLITH_FRONTAL_NONE,
    OTOLITH_FRONTAL_UP,
    OTOLITH_FRONTAL_DOWN
};

enum {
    OTOLITH_LATERAL_UNKNOWN = 0x300,
    OTOLITH_LATERAL_NONE,
    OTOLITH_LATERAL_LEFT,
    OTOLITH_LATERAL_RIGHT
};

enum { OTOLITH_POSITION_UNKNOWN = 0x400, OTOLITH_POSITION_VERTICAL, OTOLITH_POSITION_NOT_VERTICAL };

enum {
    OTOLITH_LEVEL_UNKNOWN = 0x500,
    OTOLITH_LEVEL_LEVEL,
    OTOLITH_LEVEL_OUT_OF_LEVEL,
    OTOLITH_LEVEL_TIPPED
};

/** The names say which edge is up, as iio-sensor-proxy's do. */
enum {
    OTOLITH_ORIENTATION_UNKNOWN = 0x600,
    OTOLITH_ORIENTATION_NORMAL,
    OTOLITH_ORIENTATION_BOTTOM_UP,
    OTOLITH_ORIENTATION_LEFT_UP,
    OTOLITH_ORIENTATION_RIGHT_UP,
    OTOLITH_ORIENTATION_FACE_UP,
    OTOLITH_ORIENTATION_FACE_DOWN
};

enum {
    OTOLITH_POSTURE_UNKNOWN = 0x700,
    OTOLITH_POSTURE_CLOSED,
    OTOLITH_POSTURE_LAPTOP,
    OTOLITH_POSTURE_TENT,
    OTOLITH_POSTURE_TABLET
};

enum {
    OTOLITH_MOTION_STATE_UNKNOWN = 0x800,
    OTOLITH_MOTION_STATE_STILL,
    OTOLITH_MOTION_STATE_MOVING,
    OTOLITH_MOTION_STATE_SHAKE,
    OTOLITH_MOTION_STATE_FREE_FALL,
    OTOLITH_MOTION_STATE_IMPACT
};

/**
 * What a monitor's detectors say at one instant. A detector runs while somebody subscribes to it
 * or the setting "detect" names it (by default, tilt); otherwise its state is unknown.
 */
typedef struct otolith_state {
    /** sizeof(otolith_state). Set it before passing your own struct to be filled. */
    size_t size;
    /** OTOLITH_STATUS_*. */
    int32_t status;
    /** Zero, or the OTOLITH_ERROR_* with which the source or the recording failed. */
    int32_t error;
    /** The tilt: OTOLITH_FRONTAL_*, OTOLITH_LATERAL_* and OTOLITH_POSITION_*. */
    int32_t frontal, lateral, position;
    /** 1 when vertical but upside down, otherwise 0. */
    int32_t inverted;
    /** OTOLITH_LEVEL_*. */
    int32_t level;
    /** OTOLITH_ORIENTATION_*. */
    int32_t orientation;
    /** The hinge: OTOLITH_POSTURE_*. */
    int32_t posture;
    /** OTOLITH_MOTION_STATE_*. */
    int32_t motion;
    /** Degrees from the reference pose; NaN while the level is unknown. */
    double level_angle;
    /** Gravity in the reference pose, to keep for "level.reference"; NaN until there is one. */
    double level_reference[3];
    /** Degrees: 0 is shut, 180 flat, 360 folded back. NaN while the posture is unknown. */
    double hinge_angle;
    /** An impact's largest reading, in g; NaN in the other motion states. */
    double impact_peak;
} otolith_state;

/** Kinds of event. They are bits, so that one subscription can take several. */
enum {
    OTOLITH_EVENT_STATUS = 1 << 0,
    /** State changes were lost behind a slow host. Events with the current states follow. */
    OTOLITH_EVENT_OVERFLOW = 1 << 1,
    /** Gravity and attitude, at "device_motion.rate" (60 Hz). */
    OTOLITH_EVENT_DEVICE_MOTION = 1 << 2,
    OTOLITH_EVENT_TILT = 1 << 3,
    OTOLITH_EVENT_LEVEL = 1 << 4,
    OTOLITH_EVENT_ORIENTATION = 1 << 5,
    OTOLITH_EVENT_HINGE = 1 << 6,
    OTOLITH_EVENT_MOTION = 1 << 7
};

/** Something that happened. It and all that it points to are the library's, for one callback. */
typedef struct otolith_event {
    /** One OTOLITH_EVENT_* bit. */
    uint32_t kind;
    /** Counts the events of one run, of all kinds, from 1. */
    uint64_t sequence;
    /** On the samples' clock, which for a sensor is CLOCK_MONOTONIC. */
    int64_t time;
    /** Since the first sample. */
    int64_t elapsed;
    /**
     * How many events were dropped just before this one: device motions before a device motion,
     * and state changes before any other.
     */
    uint64_t lost;
    /** A sentence for display, such as "The device is tilted left". Never NULL. */
    const char *text;
    /** The whole state just after the event. Never NULL. */
    const otolith_state *state;
    /** Gravity and attitude at the event. Never NULL. */
    const otolith_motion *device_motion;
} otolith_event;

/**
 * Callbacks of one monitor come one at a time and in order, with no lock held. They may call
 * anything but otolith_monitor_wait, and must return: no longjmp and no C++ exception.
 */
typedef void (*otolith_callback)(const otolith_event *event, void *user_data);

/* The monitor */

/**
 * Reads a source, fuses it, runs the detectors, and calls back when a state changes. A handle that
 * was destroyed, or inherited through fork, gives an error.
 */
typedef struct otolith_monitor otolith_monitor;

/**
 * Makes a monitor, which the caller destroys. Nothing is opened until it starts.
 *
 * `source` is NULL for this machine's sensor, a libiio URI such as "ip:192.168.1.20", a file, a
 * folder, "demo", or "push" for samples from otolith_monitor_push. `config` is copied, and may be
 * NULL for the defaults.
 */
int otolith_monitor_create(const char *source, const otolith_config *config,
                           otolith_monitor **monitor);

/** Stops the monitor, ends its subscriptions and frees it. Legal inside a callback. */
void otolith_monitor_destroy(otolith_monitor *monitor);

/**
 * Calls `callback` for each event of the `kinds` given, and runs their detectors meanwhile.
 * Returns the subscription's number, which is positive. `user_data` and `release` may be NULL;
 * `release` is not called if this fails.
 */
int64_t otolith_monitor_subscribe(otolith_monitor *monitor, uint32_t kinds,
                                  otolith_callback callback, void *user_data,
                                  otolith_release release);

/**
 * Ends a subscription; no call to it follows. Outside a callback it waits for a running call, and
 * for the release hook. Inside a callback, of any monitor, it returns at once.
 */
int otolith_monitor_unsubscribe(otolith_monitor *monitor, int64_t subscription);

/**
 * Opens the source and begins; after a stop or the source's end, begins afresh. Callbacks come on
 * a thread of the monitor's own, unless otolith_monitor_descriptor has been called.
 */
int otolith_monitor_start(otolith_monitor *monitor);

/**
 * Closes the source and drops pending events; no callback follows. It waits for a running callback
 * as otolith_monitor_unsubscribe does. It always stops, but returns the error if the source or the
 * recording had failed.
 */
int otolith_monitor_stop(otolith_monitor *monitor);

/**
 * Waits until the monitor is stopped or its source's end has been delivered. Returns 1 then, 0 if
 * `timeout` nanoseconds pass first, or the error with which the source or the recording failed.
 * A negative `timeout` waits for ever. Not for a monitor that the host dispatches.
 */
int otolith_monitor_wait(otolith_monitor *monitor, int64_t timeout);

/**
 * Returns a descriptor that is readable while events are pending. Call this before starting; the
 * monitor then calls back only inside otolith_monitor_dispatch. The descriptor is the monitor's:
 * poll it, but do not read or close it.
 */
int otolith_monitor_descriptor(otolith_monitor *monitor);

/**
 * Runs the callbacks for the pending events on this thread, and returns how many events there
 * were. It never waits: while another call is dispatching, it returns 0.
 */
int otolith_monitor_dispatch(otolith_monitor *monitor);

/** Fills in the present state. Inside a callback, that is the state of the callback's event. */
int otolith_monitor_get_state(otolith_monitor *monitor, otolith_state *state);

/** Fills in the present gravity and attitude. Inside a callback, those of the callback's event. */
int otolith_monitor_get_device_motion(otolith_monitor *monitor, otolith_motion *motion);

/**
 * Writes the present sentence for one kind of event, such as OTOLITH_EVENT_TILT, into `size`
 * bytes at `text`. Like snprintf, it returns the length of the whole sentence.
 */
int otolith_monitor_get_text(otolith_monitor *monitor, uint32_t kind, char *text, size_t size);

/**
 * Hands a sample to a running monitor whose source is "push". `time` is on any clock that does
 * not run backwards. Each reading is x, y, z, or NULL where that sensor has nothing new. A reading
 * that is not finite gives an error, but the sample's other readings and its time still count.
 */
int otolith_monitor_push(otolith_monitor *monitor, int64_t time, const double *accel,
                         const double *gyro, const double *mag);

/** Hands over a reading of the accelerometer in a laptop's base, for the hinge. */
int otolith_monitor_push_base(otolith_monitor *monitor, int64_t time, const double *accel);

/** Says that no more samples will be pushed. The status becomes ended. */
int otolith_monitor_finish(otolith_monitor *monitor);

/** "This is level": takes the present pose as the level detector's reference. */
int otolith_monitor_mark_level(otolith_monitor *monitor);

#include "parts/streams.h"
#include "parts/sensors.h"
#include "parts/logs.h"

#ifdef __cplusplus
}
#endif

#endif
