#include "mute.h"
#include "otolith_libiio.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#pragma GCC visibility push(hidden)

static struct otolith_libiio functions;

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
