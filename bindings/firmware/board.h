/* All that main.c needs of a board. For your own, replace board.c, board.ld and imu.c. */
#include <stdbool.h>
#include <stdint.h>

#define SECOND INT64_C(1000000000)

/* Sleeps until the next of 100 ticks a second, and returns nanoseconds since the start. */
int64_t board_wait_for_tick(void);

void board_print(const char *text);

/* In m/s^2 and rad/s. False if the sensor does not answer. */
bool imu_read(int64_t time, float accel[3], float gyro[3]);
