/* Feeds the rig's fake sensor from one process and reads it in another. Prints a line of JSON.
 * Usage: bench otolith|libiio RATE SECONDS all|tilt|batched
 *
 * "libiio" is the peer: a bare refill loop that converts the three axes. With "all", Otolith calls
 * back for every sample; with "tilt" it runs as the README's example does, and "batched" adds
 * a sensor.latency of 0.1 s. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <iio.h>
#include <otolith.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_SCANS = 256 };
static struct shared { long dropped; int64_t written[]; } *shared;
static int64_t *latencies;
static long total, received, measured;

static int64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void sleep_until(int64_t time) {
    struct timespec due = {time / 1000000000, time % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static long resident_kib(void) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%*d %ld", &pages) != 1) abort();
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

static long watermark(void) {
    long scans = 0;
    FILE *file = fopen("/sys/bus/iio/devices/iio:device0/buffer/watermark", "r");
    if (fscanf(file, "%ld", &scans) != 1 || scans < 1 || scans > MOST_SCANS) abort();
    fclose(file);
    return scans;
}

/* Like the kernel, it wakes the reader at the watermark, and drops what finds the queue full. */
static void feed(int64_t start, int64_t period) {
    struct scan { int16_t axes[3]; int64_t stamp; } scans[MOST_SCANS];
    int pipe = open("/dev/iio:device0", O_RDWR | O_NONBLOCK);
    sleep_until(start - 10000000);
    for (long index = 0, batch = watermark(); index < total; index++) {
        int64_t due = start + index * period;
        scans[index % batch] = (struct scan){{rand() % 9, 977 + rand() % 9, 0}, due};
        sleep_until(due);
        shared->written[index] = now(CLOCK_MONOTONIC);
        if ((index + 1) % batch == 0 && write(pipe, scans, batch * sizeof *scans) < 0)
            shared->dropped += batch;
    }
    _exit(0);
}

static void arrive(long skipped) {
    received += skipped + 1;
    if (received <= total)
        latencies[measured++] = now(CLOCK_MONOTONIC) - shared->written[received - 1];
}

static void on_event(const otolith_event *event, void *unused) {
    (void)unused;
    if (event->kind == OTOLITH_EVENT_DEVICE_MOTION) arrive((long)event->lost);
}

static struct iio_channel *axes[3];

static void *read_bare(void *buffer) {
    while (iio_buffer_refill(buffer) > 0) {
        int16_t value;
        for (int i = 0; i < 3; i++)
            iio_channel_convert(axes[i], &value, iio_buffer_first(buffer, axes[i]));
        arrive(0);
    }
    return NULL;
}

static struct iio_buffer *open_bare(void) {
    struct iio_device *device = iio_context_get_device(iio_create_local_context(), 0);
    for (unsigned i = 0; i < iio_device_get_channels_count(device); i++) {
        iio_channel_enable(iio_device_get_channel(device, i));
        if (i < 3) axes[i] = iio_device_get_channel(device, i);
    }
    return iio_device_create_buffer(device, 1, false);
}

static otolith_monitor *open_monitor(const char *mode) {
    int every_sample = !strcmp(mode, "all");
    otolith_config *config;
    otolith_monitor *monitor;
    uint32_t kinds = OTOLITH_EVENT_TILT | (every_sample ? OTOLITH_EVENT_DEVICE_MOTION : 0);
    if (otolith_config_create(&config) < 0 ||
        otolith_config_set(config, "sensor.access", "buffered") < 0 ||
        otolith_config_set(config, "sensor.latency", strcmp(mode, "batched") ? "0" : "0.1") < 0 ||
        (every_sample && otolith_config_set_number(config, "device_motion.rate", 1e6) < 0) ||
        otolith_monitor_create(NULL, config, &monitor) < 0 ||
        otolith_monitor_subscribe(monitor, kinds, on_event, NULL, NULL) < 0 ||
        otolith_monitor_start(monitor) < 0)
        fprintf(stderr, "%s\n", otolith_last_error()), exit(1);
    otolith_config_destroy(config);
    return monitor;
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    int64_t period = 1000000000 / atol(argv[2]), start = now(CLOCK_MONOTONIC) + 200000000;
    total = atol(argv[2]) * atol(argv[3]);
    size_t size = sizeof *shared + total * sizeof(int64_t);
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE;
    shared = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    latencies = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (fork() == 0) feed(start, period);

    pthread_t thread;
    struct iio_buffer *buffer = strcmp(argv[1], "libiio") ? NULL : open_bare();
    otolith_monitor *monitor = buffer ? NULL : open_monitor(argv[4]);
    if (buffer) pthread_create(&thread, NULL, read_bare, buffer);

    /* The first second is for starting up. */
    sleep_until(start + 1000000000);
    long memory = resident_kib();
    int64_t wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    wait(NULL);
    double share = (double)(now(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (now(CLOCK_MONOTONIC) - wall);
    memory = resident_kib() - memory;
    sleep_until(now(CLOCK_MONOTONIC) + 200000000);
    otolith_monitor_destroy(monitor);
    if (buffer) iio_buffer_cancel(buffer), pthread_join(thread, NULL), iio_buffer_destroy(buffer);

    qsort(latencies, measured, sizeof *latencies, by_value);
    printf("{\"sent\": %ld, \"dropped\": %ld, \"received\": %ld, \"median\": %.0f, \"p99\": %.0f, "
           "\"cpu\": %.3f, \"growth\": %ld}\n",
           total, shared->dropped, received, latencies[measured / 2] / 1e3,
           latencies[measured * 99 / 100] / 1e3, 100 * share, memory);
    return 0;
}
