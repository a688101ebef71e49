/* Logs: recordings and other loggers' files, read without a monitor. */

typedef struct otolith_log otolith_log;

/**
 * Opens a file, a folder, "-" for standard input, or "demo" for one round of it. `config` may be
 * NULL; it supplies further files, in which case `source` may be NULL, and the settings that
 * override what is inferred, such as "rate" and "gyro_unit". The caller destroys the log.
 */
int otolith_log_create(const char *source, const otolith_config *config, otolith_log **log);

/** A read that waits for a pipe on another thread returns. */
void otolith_log_destroy(otolith_log *log);

/**
 * Reads the next `capacity` samples, or as many as are left, and returns how many: 0 at the end.
 * `times` takes one value for each sample; the others take x, y and z, with NaN where the sensor
 * has no reading, and may be NULL. Samples that precede an error are returned before it.
 */
int64_t otolith_log_read(otolith_log *log, size_t capacity, int64_t *times, double *accel,
                         double *gyro, double *mag);

/**
 * Copies what was guessed, skipped or mended, one sentence on each line; complete once a read has
 * returned 0. Like snprintf, it returns the whole length, and `buffer` may be NULL if `size` is 0.
 */
int otolith_log_get_notes(otolith_log *log, char *buffer, size_t size);
