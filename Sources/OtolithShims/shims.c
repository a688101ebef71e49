#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#pragma GCC visibility push(hidden)
#include "otolith_shims.h"

int otolith_shim_eventfd(void) { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

void otolith_shim_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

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
