/* What a callback may do, and what holds once it has been taken away. */
#include "check.h"

#include <poll.h>

static otolith_monitor *monitor, *other;
static int64_t subscription;
static int calls, releases, entered, returned, leave;

static void count_release(void *data) {
    CHECK(data == &calls && LOAD(entered) == LOAD(returned));
    BUMP(releases);
}

static void subscribe(uint32_t kinds, otolith_callback callback) {
    OK(subscription = otolith_monitor_subscribe(monitor, kinds, callback, &calls, count_release));
}

static void destroy_it(const otolith_event *event, void *counter) {
    BUMP(entered);
    otolith_monitor_destroy(monitor);
    CHECK(strlen(event->text) > 0 && LOAD(releases) == 0);
    count_event(event, counter);
    BUMP(returned);
}

static void destroy_inside_callback(void) {
    monitor = fast_demo();
    subscribe(OTOLITH_EVENT_TILT, destroy_it);
    OK(otolith_monitor_start(monitor));
    AWAIT(LOAD(releases));
    usleep(50000);
    CHECK(LOAD(calls) == 1 && LOAD(releases) == 1);
}

static void destroy_inside_dispatch(void) {
    monitor = fast_demo();
    subscribe(OTOLITH_EVENT_TILT, destroy_it);
    struct pollfd ready = {otolith_monitor_descriptor(monitor), POLLIN, 0};
    OK(otolith_monitor_start(monitor));
    while (!calls && poll(&ready, 1, -1) == 1) OK(otolith_monitor_dispatch(monitor));
    CHECK(calls == 1 && releases == 1);
}

static void unsubscribe_it(const otolith_event *event, void *counter) {
    BUMP(entered);
    OK(otolith_monitor_unsubscribe(monitor, subscription));
    FAILS(otolith_monitor_wait(monitor, -1), OTOLITH_ERROR_STATE, "callback");
    count_event(event, counter);
    BUMP(returned);
}

static void unsubscribe_inside_callback(void) {
    monitor = fast_demo();
    subscribe(OTOLITH_EVENT_TILT, unsubscribe_it);
    OK(otolith_monitor_start(monitor));
    CHECK(otolith_monitor_wait(monitor, -1) == 1 && calls == 1 && releases == 1);
    otolith_monitor_destroy(monitor);
    CHECK(releases == 1);
}

static void restart_it(const otolith_event *event, void *counter) {
    CHECK(BUMP(entered) == LOAD(returned) + 1 && event->sequence == 1);
    OK(otolith_monitor_stop(monitor));
    if (BUMP(*(int *)counter) < 50) OK(otolith_monitor_start(monitor));
    usleep(1000);
    BUMP(returned);
}

static void restart_inside_callback(void) {
    monitor = fast_demo();
    subscribe(OTOLITH_EVENT_STATUS, restart_it);
    OK(otolith_monitor_start(monitor));
    AWAIT(LOAD(calls) == 50);
    otolith_monitor_destroy(monitor);
    CHECK(returned == 50 && releases == 1);
}

static void linger(const otolith_event *event, void *counter) {
    BUMP(entered);
    usleep(100000);
    count_event(event, counter);
    BUMP(returned);
}

static void teardown_waits_for_a_running_callback(void) {
    for (int way = 0; way < 3; way++) {
        calls = releases = entered = returned = 0;
        monitor = fast_demo();
        subscribe(OTOLITH_EVENT_DEVICE_MOTION, linger);
        OK(otolith_monitor_start(monitor));
        AWAIT(LOAD(entered));
        if (way == 0) OK(otolith_monitor_unsubscribe(monitor, subscription));
        if (way == 1) OK(otolith_monitor_stop(monitor));
        if (way == 2) otolith_monitor_destroy(monitor);
        int before = LOAD(entered);
        CHECK(LOAD(returned) == before && LOAD(releases) == (way != 1));
        usleep(50000);
        CHECK(LOAD(entered) == before);
        otolith_monitor_destroy(monitor);
        CHECK(releases == 1);
    }
}

static void block_once(const otolith_event *event, void *counter) {
    AWAIT(LOAD(leave));
    if (event->kind != OTOLITH_EVENT_TILT) return;
    int expected = *(int *)counter % 2 ? OTOLITH_FRONTAL_UP : OTOLITH_FRONTAL_NONE;
    CHECK(event->state->frontal == expected && event->lost == 0);
    count_event(event, counter);
}

static void a_blocked_callback_loses_no_state_change(void) {
    monitor = pushed_monitor();
    subscribe(OTOLITH_EVENT_TILT | OTOLITH_EVENT_DEVICE_MOTION, block_once);
    OK(otolith_monitor_start(monitor));
    for (int second = 0; second < 200; second++) OK(push_second(monitor, second));
    OK(otolith_monitor_finish(monitor));
    sleep(2);
    BUMP(leave);
    CHECK(otolith_monitor_wait(monitor, -1) == 1 && calls == 200);
    otolith_monitor_destroy(monitor);
}

static void stop_the_other(const otolith_event *event, void *target) {
    (void)event;
    BUMP(entered);
    AWAIT(LOAD(entered) >= 2);
    OK(otolith_monitor_stop(target));
    BUMP(returned);
}

static void two_callbacks_stop_each_other(void) {
    monitor = fast_demo(), other = fast_demo();
    OK(otolith_monitor_subscribe(monitor, OTOLITH_EVENT_STATUS, stop_the_other, other, NULL));
    OK(otolith_monitor_subscribe(other, OTOLITH_EVENT_STATUS, stop_the_other, monitor, NULL));
    OK(otolith_monitor_start(monitor));
    OK(otolith_monitor_start(other));
    AWAIT(LOAD(returned) >= 2);
    otolith_monitor_destroy(monitor);
    otolith_monitor_destroy(other);
}

SCENARIOS(SCENARIO(destroy_inside_callback), SCENARIO(destroy_inside_dispatch),
          SCENARIO(unsubscribe_inside_callback), SCENARIO(restart_inside_callback),
          SCENARIO(teardown_waits_for_a_running_callback),
          SCENARIO(a_blocked_callback_loses_no_state_change),
          SCENARIO(two_callbacks_stop_each_other))
