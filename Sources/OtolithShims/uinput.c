#include <errno.h>
#include <fcntl.h>
#include <linux/uinput.h>
#include <string.h>
#include <unistd.h>

#include "otolith_shims.h"

int otolith_shim_tablet_switch_create(const char *name) {
    struct uinput_setup setup = {.id.bustype = BUS_VIRTUAL};
    strncpy(setup.name, name, sizeof setup.name - 1);
    int descriptor = open("/dev/uinput", O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return -1;
    if (ioctl(descriptor, UI_SET_EVBIT, EV_SW) == 0 &&
        ioctl(descriptor, UI_SET_SWBIT, SW_TABLET_MODE) == 0 &&
        ioctl(descriptor, UI_DEV_SETUP, &setup) == 0 && ioctl(descriptor, UI_DEV_CREATE) == 0)
        return descriptor;
    int failure = errno;
    close(descriptor);
    errno = failure;
    return -1;
}

void otolith_shim_tablet_switch_set(int descriptor, int value) {
    struct input_event events[] = {{.type = EV_SW, .code = SW_TABLET_MODE, .value = value},
                                   {.type = EV_SYN, .code = SYN_REPORT}};
    /* uinput takes a write whole and at once. */
    (void)!write(descriptor, events, sizeof events);
}
