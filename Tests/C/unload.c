/* Loads the library at the path given, and unloads it while its threads run. */
#include "check.h"

#include <dlfcn.h>

#define FIND(name)                               \
    __typeof__(otolith_monitor_##name) *name;    \
    *(void **)&name = dlsym(library, "otolith_monitor_" #name)

int main(int argc, char **argv) {
    static int events;
    for (int round = 0; round < 3 && argc > 1; round++) {
        void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        if (!library) return 1;
        FIND(create);
        FIND(subscribe);
        FIND(start);
        otolith_monitor *monitor;
        if (create("demo", NULL, &monitor) < 0 ||
            subscribe(monitor, OTOLITH_EVENT_DEVICE_MOTION, count_event, &events, NULL) < 0 ||
            start(monitor) < 0 || dlclose(library) != 0)
            return 1;
        int before = LOAD(events);
        AWAIT(LOAD(events) > before + 10);
    }
    return puts("done") < 0;
}
