/* A tip-over alarm with no operating system. `make run` starts it on an emulated Cortex-M4F. */
#include "board.h"

#include <otolith_core.h>
#include <stddef.h>

static otolith_core core;

static void report(int changed) {
    static const char *const levels[] = {"unknown\n", "level\n", "out of level\n", "TIPPED\n"};
    otolith_core_state state;
    if (changed <= 0 || otolith_core_get_state(&core, &state) < 0) return;
    if (changed & OTOLITH_CORE_STATUS && state.status == OTOLITH_CORE_STATUS_STALLED)
        board_print("the sensor has failed\n");
    if (changed & OTOLITH_CORE_LEVEL)
        board_print(levels[state.level.level - OTOLITH_CORE_LEVEL_UNKNOWN]);
}

int main(void) {
    otolith_core_settings settings;
    otolith_core_default_settings(&settings);
    settings.detect = OTOLITH_CORE_LEVEL;
    settings.level.tipped = 40;
    if (otolith_core_init(&core, &settings) < 0) return 1;

    for (int64_t time = 0; time < 16 * SECOND; time = board_wait_for_tick()) {
        float accel[3], gyro[3];
        if (imu_read(time, accel, gyro))
            report(otolith_core_update(&core, time, accel, gyro, NULL));
        else
            report(otolith_core_advance(&core, time));
    }
    return 0;
}
