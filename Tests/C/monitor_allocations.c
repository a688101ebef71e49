/* Counts allocations on every thread, from the source to the callback. */
#include "check.h"

#include "allocations.h"

#include <poll.h>

enum { SAMPLES = 40000, FIRST_MOTION = 3000, LAST_MOTION = 15000 };
static long at_first, at_last;
static int motions;

static void measure(const otolith_event *event, void *unused) {
    (void)unused;
    if (event->kind != OTOLITH_EVENT_DEVICE_MOTION) return;
    if (++motions == FIRST_MOTION) at_first = LOAD(allocations);
    if (motions == LAST_MOTION) at_last = LOAD(allocations);
}

/* Upright and noisy at 100 Hz. A short jerk each second starts the tilt's timers. */
static void reading(int step, double *values) {
    const double upright[9] = {0, 9.81, 0, 0, 0, 0, 0, -40, -20};
    for (int i = 0; i < 9; i++) values[i] = upright[i] + (rand() / (double)RAND_MAX - 0.5) * 0.02;
    int phase = step % 100;
    double angle = 0.03 * (phase < 5 ? phase : phase < 10 ? 10 - phase : 0);
    values[0] += 9.81 * sin(angle), values[1] *= cos(angle);
    values[5] += phase == 0 || phase > 10 ? 0 : phase <= 5 ? 3 : -3;
}

static void run(otolith_monitor *monitor, int pushes) {
    OK(otolith_monitor_subscribe(monitor, 0xff, measure, NULL, NULL));
    struct pollfd ready = {otolith_monitor_descriptor(monitor), POLLIN, 0};
    OK(otolith_monitor_start(monitor));
    for (int step = 0; motions < LAST_MOTION; step++) {
        double v[9];
        reading(step, v);
        if (pushes) OK(otolith_monitor_push(monitor, step * INT64_C(10000000), v, v + 3, v + 6));
        if (!pushes) poll(&ready, 1, -1);
        OK(otolith_monitor_dispatch(monitor));
    }
    otolith_monitor_destroy(monitor);
    if (at_last != at_first) fprintf(stderr, "%ld allocations\n", at_last - at_first);
    CHECK(at_first > 0 && at_last == at_first);
}

static void pushed_samples(void) { run(pushed_monitor(), 1); }

static void samples_from_a_file(void) {
    FILE *file = fopen("samples.csv", "w");
    fputs("t,ax,ay,az,gx,gy,gz,mx,my,mz", file);
    for (int step = 0; step < SAMPLES; step++) {
        double values[9];
        reading(step, values);
        fprintf(file, "\n%.2f", step / 100.0);
        for (int i = 0; i < 9; i++) fprintf(file, ",%.6f", values[i]);
    }
    fputs("\n", file);
    fclose(file);
    run(monitor_with("samples.csv", (const char *const[]){NULL}), 0);
}

SCENARIOS(SCENARIO(pushed_samples), SCENARIO(samples_from_a_file))
