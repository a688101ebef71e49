/* Logs falls and impacts from the program's own event loop. Usage: poll_for_drops [SOURCE] */
#include <otolith.h>
#include <poll.h>
#include <stdio.h>

static void on_event(const otolith_event *event, void *running) {
    const otolith_state *state = event->state;
    if (event->kind == OTOLITH_EVENT_STATUS)
        *(int *)running =
            state->status != OTOLITH_STATUS_ENDED && state->status != OTOLITH_STATUS_FAILED;
    else if (state->motion == OTOLITH_MOTION_FREE_FALL)
        puts("falling");
    else if (state->motion == OTOLITH_MOTION_IMPACT)
        printf("hit at %.0f g\n", state->impact_peak);
    fflush(stdout);
}

int main(int argc, char **argv) {
    otolith_monitor *monitor;
    int running = 1, kinds = OTOLITH_EVENT_MOTION | OTOLITH_EVENT_STATUS;
    struct pollfd ready = {.events = POLLIN};
    int failed = otolith_monitor_create(argc > 1 ? argv[1] : NULL, NULL, &monitor) < 0 ||
                 otolith_monitor_subscribe(monitor, kinds, on_event, &running, NULL) < 0 ||
                 (ready.fd = otolith_monitor_descriptor(monitor)) < 0 ||
                 otolith_monitor_start(monitor) < 0;
    while (!failed && running) {
        poll(&ready, 1, -1);
        failed = otolith_monitor_dispatch(monitor) < 0;
    }
    failed = failed || otolith_monitor_stop(monitor) < 0;
    if (failed) fprintf(stderr, "%s\n", otolith_last_error());
    otolith_monitor_destroy(monitor);
    return failed;
}
