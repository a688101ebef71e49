/* Streams */

/** Up to four numbers and their time. It is the library's, for one callback. */
typedef struct otolith_value {
    /** Nanoseconds on the source's clock. Operators leave it alone, so it may be in the past. */
    int64_t time;
    /** How many of the numbers are in use, from 0 to 4. */
    size_t count;
    double numbers[4];
} otolith_value;

/**
 * A recipe for values: a source, and the operators that have been added to it, at most 256 in all.
 * Each subscription runs the recipe as it is at that moment, with state of its own.
 *
 * Operators measure time by their sources' timestamps, so a replay gives what the live run gave.
 * Sources that are combined must share a clock.
 *
 * The callbacks of one subscription come one at a time, on the thread of the source, with no lock
 * held. They may call anything but otolith_monitor_wait. What they send to a subject reaches a
 * subscription that is busy as soon as that is free. `user_data` and `release` may always be NULL,
 * and `release` is not called if the function that took it fails.
 */
typedef struct otolith_stream otolith_stream;

/** A source into which the host sends values. */
typedef struct otolith_subject otolith_subject;

/** Makes a subject, which the caller destroys. */
int otolith_subject_create(otolith_subject **subject);

/** Finishes the subject and frees it. */
void otolith_subject_destroy(otolith_subject *subject);

/**
 * Sends `count` numbers, at most four, to the present subscribers. What is due by `time` happens
 * first. `time` must not run backwards.
 */
int otolith_subject_send(otolith_subject *subject, int64_t time, const double *numbers,
                         size_t count);

/** Lets time pass without a value, so that what is due by `time` happens. */
int otolith_subject_advance(otolith_subject *subject, int64_t time);

/** Says that no more values will be sent. */
int otolith_subject_finish(otolith_subject *subject);

/** Makes a stream of a subject's values. The caller destroys it. */
int otolith_stream_from_subject(otolith_subject *subject, otolith_stream **stream);

/**
 * Makes a stream of one part of a monitor's state. The caller destroys it.
 *
 *   part            numbers
 *   "gravity"       x, y, z in g, at "device_motion.rate"
 *   "attitude"      w, x, y, z, at the same rate
 *   "status"        OTOLITH_STATUS_*
 *   "tilt"          OTOLITH_FRONTAL_*, OTOLITH_LATERAL_*, OTOLITH_POSITION_*, inverted
 *   "level"         OTOLITH_LEVEL_*, degrees
 *   "orientation"   OTOLITH_ORIENTATION_*
 *   "hinge"         OTOLITH_POSTURE_*, degrees
 *   "motion"        OTOLITH_MOTION_STATE_*, an impact's peak in g
 *
 * A state gives a value at each change, and its detector runs while there is a subscription. The
 * stream finishes when the source ends or the monitor is destroyed, and fails if the source does.
 * Its time stands still while the monitor is stalled or stopped.
 */
int otolith_stream_from_monitor(otolith_monitor *monitor, const char *part,
                                otolith_stream **stream);

/** Ends the stream's subscriptions, as otolith_stream_unsubscribe does, and frees it. */
void otolith_stream_destroy(otolith_stream *stream);

/** Changes the numbers and their count in place. A negative result fails the stream. */
typedef int (*otolith_transform)(otolith_value *value, void *user_data);

/** Returns 1 to pass the value, and 0 to drop it. A negative result fails the stream. */
typedef int (*otolith_predicate)(const otolith_value *value, void *user_data);

/** Folds `value` into `total`, in place. A negative result fails the stream. */
typedef int (*otolith_accumulator)(otolith_value *total, const otolith_value *value,
                                   void *user_data);

/** Transforms each value. */
int otolith_stream_map(otolith_stream *stream, otolith_transform transform, void *user_data,
                       otolith_release release);

/** Passes the values that satisfy `predicate`. */
int otolith_stream_filter(otolith_stream *stream, otolith_predicate predicate, void *user_data,
                          otolith_release release);

/** Gives a running total, which starts as the `count` numbers at `initial`, after each value. */
int otolith_stream_scan(otolith_stream *stream, const double *initial, size_t count,
                        otolith_accumulator accumulator, void *user_data, otolith_release release);

/** Drops each value whose numbers equal those of the one before. NaN equals NaN. */
int otolith_stream_remove_duplicates(otolith_stream *stream);

/**
 * Passes a value once `interval` nanoseconds have gone by without another. One that is still
 * pending at the end is lost.
 */
int otolith_stream_debounce(otolith_stream *stream, int64_t interval);

/** Passes at most one value each `interval` nanoseconds: the newest if `latest`, else the first. */
int otolith_stream_throttle(otolith_stream *stream, int64_t interval, int latest);

/**
 * Fails with OTOLITH_ERROR_IO once `interval` nanoseconds go by without a value, counting from the
 * first time that a source tells.
 */
int otolith_stream_timeout(otolith_stream *stream, int64_t interval);

/** Interleaves the values of `other`, whose recipe is copied. It finishes when both have. */
int otolith_stream_merge(otolith_stream *stream, const otolith_stream *other);

/**
 * Once both streams have a value, gives the latest numbers of `stream` and then those of `other`
 * whenever either changes, with the later time. It fails if they are more than four.
 */
int otolith_stream_combine_latest(otolith_stream *stream, const otolith_stream *other);

typedef void (*otolith_value_callback)(const otolith_value *value, void *user_data);

/** `error` is 0 for a finish, with an empty `message`; otherwise it is an OTOLITH_ERROR_*. */
typedef void (*otolith_end_callback)(int error, const char *message, void *user_data);

/**
 * Calls `on_value` with each value, and then `on_end`, which may be NULL, at most once. Returns the
 * subscription's number, which is positive.
 */
int64_t otolith_stream_subscribe(otolith_stream *stream, otolith_value_callback on_value,
                                 otolith_end_callback on_end, void *user_data,
                                 otolith_release release);

/**
 * Cancels a subscription, if it has not ended by itself; no call to it follows. Outside a callback
 * it waits for a running call, and for the release hook. Inside one it returns at once.
 */
int otolith_stream_unsubscribe(otolith_stream *stream, int64_t subscription);
