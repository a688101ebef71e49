/* What embedding costs: the time to load the library, beside libiio's, and the time and memory for
 * 100 million pushed samples. Usage: embedding PATH-OF-LIBOTOLITH */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <otolith.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOADS = 51, RATE = 1000, LOOP = 4 * RATE, SAMPLES = 100000000 };

#define FIND(name)                            \
    __typeof__(otolith_monitor_##name) *name; \
    *(void **)&name = dlsym(library, "otolith_monitor_" #name)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Each load is the first in a new process. */
static void time_loading(const char *path) {
    double times[LOADS];
    int ends[2];
    if (pipe(ends)) exit(1);
    for (int i = 0; i < LOADS; i++) {
        if (fork() == 0) {
            double start = now(), took = dlopen(path, RTLD_NOW) ? now() - start : NAN;
            _exit(write(ends[1], &took, sizeof took) < 0);
        }
        if (wait(NULL) < 0 || read(ends[0], &times[i], sizeof *times) < 0) exit(1);
    }
    qsort(times, LOADS, sizeof *times, ascending);
    printf("%s loads in %.2f ms (median of %d)\n", path, times[LOADS / 2] * 1e3, LOADS);
}

static void count(const otolith_event *event, void *events) { *(long *)events += event != NULL; }

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: embedding PATH-OF-LIBOTOLITH\n", stderr), 2;
    time_loading(argv[1]);
    time_loading("libiio.so.0");

    /* An upright device that rocks 30 degrees to each side every four seconds. */
    static double accel[LOOP][3], gyro[LOOP][3];
    for (int i = 0; i < LOOP; i++) {
        double phase = 2 * M_PI * i / LOOP, angle = M_PI / 6 * sin(phase);
        accel[i][0] = 9.81 * sin(angle), accel[i][1] = 9.81 * cos(angle);
        gyro[i][2] = M_PI / 6 * cos(phase) * 2 * M_PI * RATE / LOOP;
    }
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library) return fprintf(stderr, "%s\n", dlerror()), 1;
    FIND(create);
    FIND(subscribe);
    FIND(descriptor);
    FIND(start);
    FIND(push);
    FIND(dispatch);
    otolith_monitor *monitor;
    long events = 0;
    uint32_t kinds = OTOLITH_EVENT_TILT | OTOLITH_EVENT_DEVICE_MOTION;
    if (create("push", NULL, &monitor) < 0 || subscribe(monitor, kinds, count, &events, NULL) < 0 ||
        descriptor(monitor) < 0 || start(monitor) < 0)
        return 1;
    double began = now();
    for (int64_t i = 1; i <= SAMPLES; i++) {
        if (push(monitor, i * (1000000000 / RATE), accel[i % LOOP], gyro[i % LOOP], NULL) < 0)
            return 1;
        if (i % RATE == 0) dispatch(monitor);
        if (i != SAMPLES / 100 && i != SAMPLES / 10 && i != SAMPLES) continue;
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%9ld samples, %7ld events: %.0f ns a sample, peak memory %ld KB\n", (long)i, events,
               (now() - began) * 1e9 / i, usage.ru_maxrss);
    }
}
