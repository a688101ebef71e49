/* Counts the times that the device is left face down. Usage: count_flips [SOURCE] */
#include <otolith.h>
#include <stdio.h>

static int face_down(otolith_value *gravity, void *unused) {
    (void)unused;
    gravity->numbers[0] = gravity->numbers[2] > 0.5;
    gravity->count = 1;
    return 0;
}

static int is_true(const otolith_value *value, void *unused) {
    (void)unused;
    return value->numbers[0] != 0;
}

static int add(otolith_value *total, const otolith_value *value, void *unused) {
    (void)unused;
    total->numbers[0] += value->numbers[0];
    return 0;
}

static void show(const otolith_value *flip, void *out) {
    fprintf(out, "%.3f s  flip %.0f\n", flip->time / 1e9, flip->numbers[0]);
    fflush(out);
}

int main(int argc, char **argv) {
    const double zero = 0;
    otolith_monitor *monitor = NULL;
    otolith_stream *flips = NULL;
    int failed = otolith_monitor_create(argc > 1 ? argv[1] : NULL, NULL, &monitor) < 0 ||
                 otolith_stream_from_monitor(monitor, "gravity", &flips) < 0 ||
                 otolith_stream_map(flips, face_down, NULL, NULL) < 0 ||
                 otolith_stream_remove_duplicates(flips) < 0 ||
                 otolith_stream_debounce(flips, 500000000) < 0 ||
                 otolith_stream_remove_duplicates(flips) < 0 ||
                 otolith_stream_filter(flips, is_true, NULL, NULL) < 0 ||
                 otolith_stream_scan(flips, &zero, 1, add, NULL, NULL) < 0 ||
                 otolith_stream_subscribe(flips, show, NULL, stdout, NULL) < 0 ||
                 otolith_monitor_start(monitor) < 0 || otolith_monitor_wait(monitor, -1) < 0;
    if (failed) fprintf(stderr, "%s\n", otolith_last_error());
    otolith_stream_destroy(flips);
    otolith_monitor_destroy(monitor);
    return failed;
}
