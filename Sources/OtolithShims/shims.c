#include "otolith_shims.h"

#include <sys/eventfd.h>
#include <sys/prctl.h>

int otolith_shim_eventfd(void) { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

void otolith_shim_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

char *otolith_shim_thread_message(void) {
    static _Thread_local char message[OTOLITH_SHIM_MESSAGE_SIZE];
    return message;
}
