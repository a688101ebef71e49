/* iio-sensor-proxy's interface on the system bus. It is C because sd-bus declares objects with
 * macros and builds messages with variadic calls. There is one service, on one thread. */
#ifndef OTOLITH_BUS_H
#define OTOLITH_BUS_H

#include <signal.h>
#include <stdbool.h>
#include <systemd/sd-device.h>
#include <systemd/sd-event.h>

/* A set of sensors is a sum of these. */
enum {
    OTOLITH_BUS_ACCELEROMETER = 1,
    OTOLITH_BUS_LIGHT = 2,
    OTOLITH_BUS_PROXIMITY = 4,
    OTOLITH_BUS_COMPASS = 8,
};

struct otolith_bus_values {
    int present;
    /* Strings that live for ever. */
    const char *orientation, *tilt;
    double light, heading;
    bool near;
};

/* Connects and takes the name; 0 or a negative errno. The loop exits when the name is taken over,
 * with 0, or the bus goes away, with 1. */
int otolith_bus_open(sd_event *loop);

/* The sensors that some client has claimed. */
int otolith_bus_claimed(void);

/* Tells each claimant what has changed. Then answers the claims of the sensors that are `ready`. */
void otolith_bus_publish(struct otolith_bus_values values, int ready);

#endif
