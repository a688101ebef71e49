/* Reads raw counts from an MPU-6050 with no kernel driver, and prints each change of tilt.
 * Usage: push_counts /dev/i2c-1 */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <otolith.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { ADDRESS = 0x68, FIRST_READING = 0x3B, POWER = 0x6B };

static void show(const otolith_event *event, void *out) {
    fprintf(out, "%s\n", event->text);
    fflush(out);
}

static double count(const uint8_t *bytes) { return (int16_t)(bytes[0] << 8 | bytes[1]); }

/* A sample that cannot be read is left out. If that lasts, the monitor stalls and says so. */
static int push(int bus, otolith_monitor *monitor) {
    uint8_t bytes[14] = {FIRST_READING};
    if (write(bus, bytes, 1) != 1 || read(bus, bytes, sizeof bytes) != sizeof bytes) return 0;
    double accel[3], gyro[3];
    for (int i = 0; i < 3; i++) accel[i] = count(bytes + 2 * i), gyro[i] = count(bytes + 8 + 2 * i);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return otolith_monitor_push(monitor, now.tv_sec * INT64_C(1000000000) + now.tv_nsec, accel, gyro,
                                NULL);
}

int main(int argc, char **argv) {
    int bus = open(argc > 1 ? argv[1] : "/dev/i2c-1", O_RDWR);
    if (bus < 0 || ioctl(bus, I2C_SLAVE, ADDRESS) < 0 || write(bus, (uint8_t[]){POWER, 0}, 2) != 2)
        return perror("Cannot wake the MPU-6050"), 1;

    const uint32_t kinds = OTOLITH_EVENT_TILT | OTOLITH_EVENT_STATUS;
    otolith_config *config;
    otolith_monitor *monitor = NULL;
    int failed = otolith_config_create(&config) < 0 ||
                 otolith_config_set(config, "accel_unit", "g/16384") < 0 ||
                 otolith_config_set(config, "gyro_unit", "deg/s/131") < 0 ||
                 otolith_monitor_create("push", config, &monitor) < 0 ||
                 otolith_monitor_subscribe(monitor, kinds, show, stdout, NULL) < 0 ||
                 otolith_monitor_start(monitor) < 0;
    while (!failed && push(bus, monitor) >= 0) nanosleep(&(struct timespec){0, 10000000}, NULL);
    fprintf(stderr, "%s\n", otolith_last_error());
    otolith_monitor_destroy(monitor);
    otolith_config_destroy(config);
    return 1;
}
