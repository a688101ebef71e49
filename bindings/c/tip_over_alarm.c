/* Raises an alarm when a machine leans or falls, and when it can no longer tell.
 * Usage: tip_over_alarm POSE-FILE [SOURCE]. The first run saves the level pose in POSE-FILE. */
#include <math.h>
#include <otolith.h>
#include <stdio.h>

static void save_pose(const char *path, const double *pose) {
    FILE *file = isnan(pose[0]) ? NULL : fopen(path, "wbx");
    if (!file) return;
    fwrite(pose, sizeof *pose, 3, file);
    fclose(file);
}

/* A file that was cut short leaves NaN, which is refused. */
static int load_pose(const char *path, otolith_config *config) {
    double pose[3];
    FILE *file = fopen(path, "rb");
    if (!file) return 0;
    if (fread(pose, sizeof *pose, 3, file) != 3) pose[0] = pose[1] = pose[2] = NAN;
    fclose(file);
    return otolith_config_set_numbers(config, "level.reference", pose, 3);
}

static void on_level(const otolith_event *event, void *path) {
    save_pose(path, event->state->level_reference);
    printf("%s: %s\n", event->state->level == OTOLITH_LEVEL_LEVEL ? "ok" : "ALARM", event->text);
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc < 2) return fputs("usage: tip_over_alarm POSE-FILE [SOURCE]\n", stderr), 2;
    otolith_config *config;
    otolith_monitor *monitor = NULL;
    int failed =
        otolith_config_create(&config) < 0 || load_pose(argv[1], config) < 0 ||
        otolith_monitor_create(argv[2], config, &monitor) < 0 ||
        otolith_monitor_subscribe(monitor, OTOLITH_EVENT_LEVEL, on_level, argv[1], NULL) < 0 ||
        otolith_monitor_start(monitor) < 0 || otolith_monitor_wait(monitor, -1) < 0;
    if (failed) fprintf(stderr, "%s\n", otolith_last_error());
    otolith_monitor_destroy(monitor);
    otolith_config_destroy(config);
    return failed;
}
