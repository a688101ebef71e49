#include "mute.h"
#include "otolith_libiio.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

static struct otolith_libiio functions;

/* From the libxml2 that libiio uses, if any. The handler is the calling thread's own. */
static void (*set_xml_handler)(void *context, void (*handler)(void *, const char *, ...));

static bool fail(void *library, char *reason, size_t size) {
    const char *message = dlerror();
    snprintf(reason, size, "%s", message ? message : "unknown error");
    if (library) dlclose(library);
    return false;
}

static bool load(char *reason, size_t size) {
    void *library = dlopen("libiio.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library) return fail(library, reason, size);
#define RESOLVE(result, name, ...)                                                                 \
    functions.name = (result(*)(__VA_ARGS__))dlsym(library, "iio_" #name);                         \
    if (!functions.name) return fail(library, reason, size);
    OTOLITH_LIBIIO_FUNCTIONS(RESOLVE)
    set_xml_handler = (__typeof__(set_xml_handler))dlsym(library, "xmlSetGenericErrorFunc");
    if (!getenv("OTOLITH_LIBIIO_MESSAGES"))
        otolith_libiio_filter_messages((const void *)functions.buffer_refill);
    return true;
}

bool otolith_libiio_load(char *reason, size_t size) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&mutex);
    bool result = loaded = loaded || load(reason, size);
    pthread_mutex_unlock(&mutex);
    return result;
}

const struct otolith_libiio *otolith_libiio_functions(void) { return &functions; }

static void ignore(void *context, const char *format, ...) { (void)context, (void)format; }

struct iio_context *otolith_libiio_create_context(const char *uri) {
    if (set_xml_handler) set_xml_handler(NULL, ignore);
    struct iio_context *context = functions.create_context_from_uri(uri);
    int failure = errno;
    /* libxml2 knows a thread by its id, which a thread of the host's may get next. */
    if (set_xml_handler) set_xml_handler(NULL, NULL);
    errno = failure;
    return context;
}
