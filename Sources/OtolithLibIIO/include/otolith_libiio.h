/* The part of libiio that Otolith calls, in the form of its 0.x interface. It is declared here and
 * loaded on first use, so that neither building nor loading Otolith needs libiio. */
#ifndef OTOLITH_LIBIIO_H
#define OTOLITH_LIBIIO_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct iio_buffer;
struct iio_channel;
struct iio_context;
struct iio_device;

/* libiio's iio_data_format, as it has been since 0.9. */
struct otolith_libiio_format {
    unsigned length, bits, shift;
    bool is_signed, is_fully_defined, is_be, with_scale;
    double scale;
    unsigned repeat;
};

/* Each name is libiio's without its `iio_`. */
#define OTOLITH_LIBIIO_IN_BOTH(F)                                                                  \
    F(void, context_destroy, struct iio_context *)                                                 \
    F(unsigned, context_get_devices_count, const struct iio_context *)                             \
    F(struct iio_device *, context_get_device, const struct iio_context *, unsigned)               \
    F(const char *, device_get_id, const struct iio_device *)                                      \
    F(const char *, device_get_name, const struct iio_device *)                                    \
    F(const char *, device_get_label, const struct iio_device *)                                   \
    F(bool, device_is_trigger, const struct iio_device *)                                          \
    F(int, device_set_trigger, const struct iio_device *, const struct iio_device *)               \
    F(const void *, device_find_attr, const struct iio_device *, const char *)                     \
    F(unsigned, device_get_channels_count, const struct iio_device *)                              \
    F(struct iio_channel *, device_get_channel, const struct iio_device *, unsigned)               \
    F(const char *, channel_get_id, const struct iio_channel *)                                    \
    F(bool, channel_is_output, const struct iio_channel *)                                         \
    F(bool, channel_is_scan_element, const struct iio_channel *)                                   \
    F(const struct otolith_libiio_format *, channel_get_data_format, const struct iio_channel *)   \
    F(const void *, channel_find_attr, const struct iio_channel *, const char *)

/* version1.c makes these of 1.x's functions. */
#define OTOLITH_LIBIIO_IN_VERSION_0(F)                                                             \
    F(struct iio_context *, create_context_from_uri, const char *)                                 \
    F(int, device_get_trigger, const struct iio_device *, const struct iio_device **)              \
    F(ssize_t, device_attr_read, const struct iio_device *, const char *, char *, size_t)          \
    F(ssize_t, device_attr_write_raw, const struct iio_device *, const char *, const void *, size_t) \
    F(ssize_t, channel_attr_read, const struct iio_channel *, const char *, char *, size_t)        \
    F(ssize_t, channel_attr_write_raw, const struct iio_channel *, const char *, const void *,     \
      size_t)                                                                                      \
    F(ssize_t, buffer_refill, struct iio_buffer *)                                                 \
    F(void *, buffer_start, const struct iio_buffer *)                                             \
    F(void *, buffer_first, const struct iio_buffer *, const struct iio_channel *)                 \
    F(ptrdiff_t, buffer_step, const struct iio_buffer *)                                           \
    F(void, buffer_cancel, struct iio_buffer *)                                                    \
    F(void, buffer_destroy, struct iio_buffer *)

#define OTOLITH_LIBIIO_FIELD(result, name, ...) result (*name)(__VA_ARGS__);

struct otolith_libiio {
    OTOLITH_LIBIIO_IN_BOTH(OTOLITH_LIBIIO_FIELD)
    OTOLITH_LIBIIO_IN_VERSION_0(OTOLITH_LIBIIO_FIELD)
    /* A refill gives `batch` scans, and the kernel is asked to queue `depth` of those. On failure,
     * it is NULL and sets errno. */
    struct iio_buffer *(*open_buffer)(const struct iio_device *, struct iio_channel *const *channels,
                                      size_t count, size_t batch, unsigned depth);
};

/* Loads libiio.so.1 or else libiio.so.0, once and for good. On failure, writes the loader's reason
 * and is false. */
bool otolith_libiio_load(char *reason, size_t size);

/* The functions, which may be called once otolith_libiio_load has succeeded. */
const struct otolith_libiio *otolith_libiio_functions(void);

/* Like create_context_from_uri, but libxml2 prints nothing about a malformed list of devices. */
struct iio_context *otolith_libiio_create_context(const char *uri);

/* From now on, discards what libiio prints on the calling thread. */
void otolith_libiio_mute_thread(void);

#endif
