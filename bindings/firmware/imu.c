/* QEMU has no IMU. This one stands level, leans, falls over, and then loses its wire. */
#include "board.h"

#include <math.h>

static float noise(void) {
    static uint32_t seed = 1;
    seed = seed * 1664525 + 1013904223;
    return (float)(seed >> 16) / 65536 - 0.5f;
}

bool imu_read(int64_t time, float accel[3], float gyro[3]) {
    static float angle;
    static int32_t last;
    int32_t now = (int32_t)(time / 1000000), second = now / 1000;
    float rate = second == 4 ? 0.3f : second == 9 ? 1.2f : 0;
    angle += rate * (float)(now - last) / 1000;
    last = now;
    for (int axis = 0; axis < 3; axis++)
        accel[axis] = 0.05f * noise(), gyro[axis] = 0.005f * noise();
    accel[1] += 9.81f * sinf(angle), accel[2] += 9.81f * cosf(angle), gyro[0] += rate;
    return second < 14;
}
