/* Start-up, a timer and a serial port for Arm's MPS2 boards, as QEMU emulates them. */
#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define RESET_CONTROL REGISTER(0xE000ED0C)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)

enum { CLOCK_HERTZ = 25000000, TICK_HERTZ = 100 };

/* From board.ld. */
extern char data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

int main(void);

static volatile uint32_t ticks;

int64_t board_wait_for_tick(void) {
    /* The 32-bit count wraps, so only its differences are used. */
    static uint32_t seen;
    static int64_t time;
    while (ticks == seen) __asm__ volatile("wfi");
    uint32_t passed = ticks - seen;
    seen += passed;
    return time += passed * (SECOND / TICK_HERTZ);
}

void board_print(const char *text) {
    for (; *text; text++) {
        while (UART_STATE & 1) continue;
        UART_DATA = (uint8_t)*text;
    }
}

static void tick(void) { ticks++; }

/* QEMU's -no-reboot turns this into an exit. */
static void restart(void) {
    RESET_CONTROL = 0x05FA0004;
    for (;;) continue;
}

static void fault(void) {
    board_print("fault\n");
    restart();
}

void reset(void) {
    /* The floating-point unit is off at reset, and the core needs it. */
    COPROCESSOR_ACCESS |= 0xF << 20;
    __asm__ volatile("dsb; isb" ::: "memory");
    memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    UART_DIVIDER = CLOCK_HERTZ / 115200, UART_CONTROL = 1;
    SYSTICK_RELOAD = CLOCK_HERTZ / TICK_HERTZ - 1, SYSTICK_CONTROL = 7;
    if (main() != 0) board_print("a setting is out of range\n");
    restart();
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void), (*faults[2])(void), (*unused[11])(void), (*systick)(void);
} vectors = {stack_top, reset, {fault, fault}, {0}, tick};
