#include "mute.h"
#include "version1.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

static struct otolith_libiio table;

/* From the libxml2 that libiio uses, if any. The handler is the calling thread's own. */
static void (*set_xml_handler)(void *context, void (*handler)(void *, const char *, ...));

static void (*channel_enable)(struct iio_channel *);
static int (*set_kernel_buffers_count)(const struct iio_device *, unsigned);
static struct iio_buffer *(*create_buffer)(const struct iio_device *, size_t, bool);

static struct iio_buffer *open_buffer(const struct iio_device *device,
                                      struct iio_channel *const *channels, size_t count,
                                      size_t batch, unsigned depth) {
    for (size_t i = 0; i < count; i++) channel_enable(channels[i]);
    set_kernel_buffers_count(device, depth);
    return create_buffer(device, batch, false);
}

#define FIND(variable, name) (variable = (__typeof__(variable))dlsym(library, name))

static bool resolve(void *library, int version) {
    bool is_quiet = !getenv("OTOLITH_LIBIIO_MESSAGES");
    FIND(set_xml_handler, "xmlSetGenericErrorFunc");
    OTOLITH_LIBIIO_IN_BOTH(RESOLVE)
    if (version == 1) return otolith_libiio_adapt_version_1(library, &table, is_quiet);
    OTOLITH_LIBIIO_IN_VERSION_0(RESOLVE)
    table.open_buffer = open_buffer;
    if (!FIND(channel_enable, "iio_channel_enable") ||
        !FIND(set_kernel_buffers_count, "iio_device_set_kernel_buffers_count") ||
        !FIND(create_buffer, "iio_device_create_buffer"))
        return false;
    if (is_quiet) otolith_libiio_filter_messages((const void *)table.buffer_refill);
    return true;
}

static bool load(char *reason, size_t size) {
    for (int version = 1; version >= 0; version--) {
        void *library = dlopen(version ? "libiio.so.1" : "libiio.so.0", RTLD_NOW | RTLD_LOCAL);
        if (library && resolve(library, version)) return true;
        const char *message = dlerror();
        snprintf(reason, size, "%s", message ? message : "unknown error");
        if (library) dlclose(library);
    }
    return false;
}

bool otolith_libiio_load(char *reason, size_t size) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&mutex);
    bool result = loaded = loaded || load(reason, size);
    pthread_mutex_unlock(&mutex);
    return result;
}

const struct otolith_libiio *otolith_libiio_functions(void) { return &table; }

static void ignore(void *context, const char *format, ...) { (void)context, (void)format; }

struct iio_context *otolith_libiio_create_context(const char *uri) {
    if (set_xml_handler) set_xml_handler(NULL, ignore);
    struct iio_context *context = table.create_context_from_uri(uri);
    int failure = errno;
    /* libxml2 knows a thread by its id, which a thread of the host's may get next. */
    if (set_xml_handler) set_xml_handler(NULL, NULL);
    errno = failure;
    return context;
}
