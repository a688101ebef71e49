/* Pushes COUNT samples of a rocking device at 100 Hz, with 6 axes. See instructions.py. */
#define _DEFAULT_SOURCE
#include <math.h>
#include <otolith.h>
#include <stdlib.h>

enum { RATE = 100, LOOP = 8 * RATE };

static void ignore(const otolith_event *event, void *data) { (void)event, (void)data; }

int main(int argc, char **argv) {
    static double accel[LOOP][3], gyro[LOOP][3];
    for (int i = 0; i < LOOP; i++) {
        double phase = 2 * M_PI * i / LOOP, angle = M_PI / 6 * sin(phase);
        accel[i][0] = 9.81 * sin(angle), accel[i][1] = 9.81 * cos(angle);
        gyro[i][2] = M_PI / 6 * cos(phase) * 2 * M_PI * RATE / LOOP;
        for (int axis = 0; axis < 3; axis++)
            accel[i][axis] += 0.1 * (drand48() - 0.5), gyro[i][axis] += 0.005 * (drand48() - 0.5);
    }
    otolith_monitor *monitor;
    if (argc != 3 || otolith_monitor_create("push", NULL, &monitor) < 0 ||
        otolith_monitor_subscribe(monitor, (uint32_t)atoi(argv[2]), ignore, NULL, NULL) < 0 ||
        otolith_monitor_descriptor(monitor) < 0 || otolith_monitor_start(monitor) < 0)
        return 1;
    for (int64_t i = 0, count = atoi(argv[1]); i < count; i++) {
        if (otolith_monitor_push(monitor, i * (1000000000 / RATE), accel[i % LOOP], gyro[i % LOOP],
                                 NULL) < 0)
            return 1;
        if (i % RATE == 0) otolith_monitor_dispatch(monitor);
    }
    otolith_monitor_destroy(monitor);
}
