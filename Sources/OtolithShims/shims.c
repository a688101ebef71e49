#include <linux/input.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>

#pragma GCC visibility push(hidden)
#include "otolith_shims.h"

int otolith_shim_eventfd(void) { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

void otolith_shim_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

int otolith_shim_input_axis(int descriptor, unsigned code, struct otolith_shim_axis *axis) {
    struct input_absinfo info = {0};
    int result = ioctl(descriptor, EVIOCGABS(code), &info);
    *axis = (struct otolith_shim_axis){info.value, info.maximum, info.resolution};
    return result;
}

void otolith_shim_input_use_monotonic_clock(int descriptor) {
    ioctl(descriptor, EVIOCSCLOCKID, &(int){CLOCK_MONOTONIC});
}

char *otolith_shim_thread_message(void) {
    static _Thread_local char message[OTOLITH_SHIM_MESSAGE_SIZE];
    return message;
}

int *otolith_shim_callback_depth(void) {
    static _Thread_local int depth;
    return &depth;
}

pthread_mutex_t otolith_shim_global = PTHREAD_MUTEX_INITIALIZER;
unsigned otolith_shim_generation;

static void enter_child(void) {
    otolith_shim_generation++;
    otolith_shim_global_unlock();
}

static char **arguments;

char **otolith_shim_arguments(void) { return arguments; }

/* glibc hands constructors the arguments of main. */
__attribute__((constructor)) static void set_up(int count, char **given) {
    (void)count;
    arguments = given;
    pthread_atfork(otolith_shim_global_lock, otolith_shim_global_unlock, enter_child);
}
