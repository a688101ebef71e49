/* Many rounds, many monitors and many threads. */
#include "check.h"

#include <malloc.h>

static void round_of(const char *source, int round) {
    int events = 0;
    otolith_monitor *monitor;
    OK(otolith_monitor_create(source, NULL, &monitor));
    OK(otolith_monitor_subscribe(monitor, 0xff, count_event, &events, NULL));
    if (round % 4 < 2) OK(otolith_monitor_descriptor(monitor));
    OK(otolith_monitor_start(monitor));
    if (!strcmp(source, "push"))
        OK(otolith_monitor_push(monitor, 0, (const double[]){0, 9.81, 0}, NULL, NULL));
    OK(otolith_monitor_stop(monitor));
    otolith_monitor_destroy(monitor);
}

static void ten_thousand_rounds(void) {
    int rounds = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 10000;
    for (int round = 0; round < 100; round++) round_of(round % 2 ? "demo" : "push", round);
    int descriptors = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task");
    size_t heap = mallinfo2().uordblks;
    for (int round = 0; round < rounds; round++) round_of(round % 2 ? "demo" : "push", round);
    CHECK(entries_in("/proc/self/fd") == descriptors);
    AWAIT(entries_in("/proc/self/task") <= threads);
    /* One leaked block a round would be 160,000 bytes or more. */
    CHECK(mallinfo2().uordblks < heap + 100000);
}

static void a_hundred_monitors(void) {
    otolith_monitor *monitors[100];
    int tilts[100] = {0};
    for (int i = 0; i < 100; i++) {
        monitors[i] = pushed_monitor();
        OK(otolith_monitor_subscribe(monitors[i], OTOLITH_EVENT_TILT, count_event, &tilts[i], NULL));
        OK(otolith_monitor_start(monitors[i]));
    }
    for (int second = 0; second < 3; second++)
        for (int i = 0; i < 100; i++) OK(push_second(monitors[i], second));
    for (int i = 0; i < 100; i++) {
        OK(otolith_monitor_finish(monitors[i]));
        CHECK(otolith_monitor_wait(monitors[i], -1) == 1 && tilts[i] == 3);
        otolith_monitor_destroy(monitors[i]);
    }
}

SCENARIOS(SCENARIO(ten_thousand_rounds), SCENARIO(a_hundred_monitors))
