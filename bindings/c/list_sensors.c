/* Prints each sensor. Usage: list_sensors [URI] */
#include <otolith.h>
#include <stdio.h>

static void show(const otolith_sensor *sensor, void *out) {
    fprintf(out, "%s at %g Hz, in the %s\n", sensor->accel->name, sensor->accel->rate,
            sensor->location ? sensor->location : "device");
}

int main(int argc, char **argv) {
    if (otolith_sensor_list(argc > 1 ? argv[1] : NULL, show, stdout) >= 0) return 0;
    fprintf(stderr, "%s\n", otolith_last_error());
    return 1;
}
