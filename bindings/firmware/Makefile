# On Debian: apt install gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm

CORE = ../../build/core/alarm
CC = arm-none-eabi-gcc
CFLAGS = -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=picolibc.specs \
	-Os -Wall -Wextra -Werror
SOURCES = main.c board.c imu.c

alarm.elf: $(SOURCES) board.h board.ld $(CORE)/libotolith-core.a
	$(CC) $(CFLAGS) -I$(CORE) $(SOURCES) -o $@ \
		-nostartfiles -T board.ld -Wl,--gc-sections -L$(CORE) -lotolith-core -lm

$(CORE)/libotolith-core.a:
	../../scripts/core --no-compass cortex-m4f $(CORE)

# With sleep=off, the emulated seconds pass as fast as they can.
run: alarm.elf
	qemu-system-arm -M mps2-an386 -display none -serial stdio -no-reboot \
		-icount shift=5,sleep=off -kernel $<

.PHONY: run
