/* Prints each change of tilt. Usage: watch_tilt [SOURCE] */
#include <otolith.h>
#include <stdio.h>

static void show(const otolith_event *event, void *out) {
    fprintf(out, "%.3f s  %s\n", event->elapsed / 1e9, event->text);
    fflush(out);
}

int main(int argc, char **argv) {
    otolith_monitor *monitor;
    int failed = otolith_monitor_create(argc > 1 ? argv[1] : NULL, NULL, &monitor) < 0 ||
                 otolith_monitor_subscribe(monitor, OTOLITH_EVENT_TILT, show, stdout, NULL) < 0 ||
                 otolith_monitor_start(monitor) < 0 || otolith_monitor_wait(monitor, -1) < 0;
    if (failed) fprintf(stderr, "%s\n", otolith_last_error());
    otolith_monitor_destroy(monitor);
    return failed;
}
