/* libiio 1.x's own interface. Its compatibility layer prints on stdout, and fails for good after a
 * timeout. The declarations follow its commit 4e3cfe6. */
#include "version1.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parameters {
    FILE *out, *err;
    int log_level, stderr_level, timestamp_level, timeout_ms;
    unsigned flags;
    char reserved[32];
};

#define FUNCTIONS(F)                                                                               \
    F(struct iio_context *, create_context, const struct parameters *, const char *)               \
    F(const struct iio_device *, device_get_trigger, const struct iio_device *)                    \
    F(ssize_t, attr_read_raw, const void *, char *, size_t)                                        \
    F(ssize_t, attr_write_raw, const void *, const void *, size_t)                                 \
    F(void *, create_channels_mask, unsigned)                                                      \
    F(void, channels_mask_destroy, void *)                                                         \
    F(void, channel_enable, const struct iio_channel *, void *)                                    \
    F(ssize_t, device_get_sample_size, const struct iio_device *, const void *)                    \
    F(void *, device_get_buffer, const struct iio_device *, unsigned)                              \
    F(void *, buffer_open, void *, const void *)                                                   \
    F(void, buffer_close, void *)                                                                  \
    F(int, buffer_stream_start, void *)                                                            \
    F(int, buffer_stream_stop, void *)                                                             \
    F(void, buffer_stream_cancel, void *)                                                          \
    F(void *, buffer_stream_create_block, void *, size_t)                                          \
    F(void, block_destroy, void *)                                                                 \
    F(int, block_enqueue, void *, size_t, bool)                                                    \
    F(int, block_dequeue, void *, bool)                                                            \
    F(void *, block_start, const void *)                                                           \
    F(void *, block_first, const void *, const struct iio_channel *)

static struct { FUNCTIONS(OTOLITH_LIBIIO_FIELD) } table;
static const struct otolith_libiio *both;
static bool quiet;

struct iio_buffer {
    void *stream, *block;
    size_t step, size;
    /* A block that is enqueued after a cancel would be waited for for ever. */
    pthread_mutex_t mutex;
    bool is_started, is_cancelled;
};

/* A failure is a negative errno in place of the pointer. */
static void *checked(const void *pointer) {
    if ((uintptr_t)pointer < (uintptr_t)-4095) return (void *)pointer;
    errno = (int)-(intptr_t)pointer;
    return NULL;
}

static struct iio_context *create_context_from_uri(const char *uri) {
    enum { NO_LOG = 1, WARNINGS = 3 };
    struct parameters parameters = {.out = stderr, .log_level = quiet ? NO_LOG : WARNINGS};
    /* A cancel waits for the read that is under way. */
    if (!strcmp(uri, "local:")) parameters.timeout_ms = 300;
    return checked(table.create_context(&parameters, uri));
}

static int device_get_trigger(const struct iio_device *device, const struct iio_device **trigger) {
    *trigger = checked(table.device_get_trigger(device));
    return 0;
}

static ssize_t read_attribute(const void *attribute, char *text, size_t size) {
    return attribute ? table.attr_read_raw(attribute, text, size) : -ENOENT;
}

static ssize_t write_attribute(const void *attribute, const void *text, size_t size) {
    return attribute ? table.attr_write_raw(attribute, text, size) : -ENOENT;
}

#define ATTRIBUTES(owner)                                                                          \
    static ssize_t owner##_attr_read(const struct iio_##owner *it, const char *name, char *text,   \
                                     size_t size) {                                                \
        return read_attribute(both->owner##_find_attr(it, name), text, size);                      \
    }                                                                                              \
    static ssize_t owner##_attr_write_raw(const struct iio_##owner *it, const char *name,          \
                                          const void *text, size_t size) {                         \
        return write_attribute(both->owner##_find_attr(it, name), text, size);                     \
    }

ATTRIBUTES(device)
ATTRIBUTES(channel)

static void buffer_destroy(struct iio_buffer *buffer) {
    if (buffer->is_started) table.buffer_stream_stop(buffer->stream);
    if (buffer->block) table.block_destroy(buffer->block);
    if (buffer->stream) table.buffer_close(buffer->stream);
    pthread_mutex_destroy(&buffer->mutex);
    free(buffer);
}

static bool start(struct iio_buffer *buffer, const struct iio_device *device, void *mask,
                  size_t batch) {
    void *own = checked(table.device_get_buffer(device, 0));
    if (!own) return errno = ENOSYS, false;
    if (!(buffer->stream = checked(table.buffer_open(own, mask)))) return false;
    buffer->step = (size_t)table.device_get_sample_size(device, mask);
    buffer->size = buffer->step * batch;
    buffer->block = checked(table.buffer_stream_create_block(buffer->stream, buffer->size));
    if (!buffer->block) return false;
    errno = -table.buffer_stream_start(buffer->stream);
    return buffer->is_started = errno == 0;
}

/* It has no say in the depth. */
static struct iio_buffer *open_buffer(const struct iio_device *device,
                                      struct iio_channel *const *channels, size_t count,
                                      size_t batch, unsigned depth) {
    (void)depth;
    void *mask = checked(table.create_channels_mask(both->device_get_channels_count(device)));
    struct iio_buffer *buffer = mask ? calloc(1, sizeof *buffer) : NULL;
    int failure = ENOMEM;
    if (buffer) {
        pthread_mutex_init(&buffer->mutex, NULL);
        for (size_t i = 0; i < count; i++) table.channel_enable(channels[i], mask);
        if (!start(buffer, device, mask, batch)) {
            failure = errno;
            buffer_destroy(buffer);
            buffer = NULL;
        }
    }
    if (mask) table.channels_mask_destroy(mask);
    errno = failure;
    return buffer;
}

static ssize_t buffer_refill(struct iio_buffer *buffer) {
    pthread_mutex_lock(&buffer->mutex);
    int result = buffer->is_cancelled ? -EBADF : table.block_enqueue(buffer->block, 0, false);
    pthread_mutex_unlock(&buffer->mutex);
    if (result == 0) result = table.block_dequeue(buffer->block, false);
    return result < 0 ? result : (ssize_t)buffer->size;
}

static void buffer_cancel(struct iio_buffer *buffer) {
    pthread_mutex_lock(&buffer->mutex);
    buffer->is_cancelled = true;
    pthread_mutex_unlock(&buffer->mutex);
    table.buffer_stream_cancel(buffer->stream);
}

static void *buffer_start(const struct iio_buffer *buffer) {
    return table.block_start(buffer->block);
}

static void *buffer_first(const struct iio_buffer *buffer, const struct iio_channel *channel) {
    return table.block_first(buffer->block, channel);
}

static ptrdiff_t buffer_step(const struct iio_buffer *buffer) { return (ptrdiff_t)buffer->step; }

bool otolith_libiio_adapt_version_1(void *library, struct otolith_libiio *functions, bool is_quiet) {
    FUNCTIONS(RESOLVE)
#define ADAPT(result, name, ...) functions->name = name;
    OTOLITH_LIBIIO_IN_VERSION_0(ADAPT)
    functions->open_buffer = open_buffer;
    both = functions, quiet = is_quiet;
    return true;
}
