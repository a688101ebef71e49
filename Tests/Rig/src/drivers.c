/* Preloaded, it makes the fake tree's plain files behave as drivers do. A file in the folder "rig"
 * of a device switches each behaviour on:
 *
 *   busy     raw reads give EBUSY while the buffer is on, as in most drivers
 *   sleeps   each raw read waits for two of the chip's periods, as in ST's
 *   denied   nothing may be written, as without the udev rule
 *
 * It also lets a plain file stand for /dev/i2c-1, as the registers of one chip. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int bus = -1;

static int really_open(const char *path, int flags, int mode) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* The number in a device's file; -1 if there is none. */
static double number(const char *path, size_t folder, const char *file) {
    char name[512], text[32] = {0};
    snprintf(name, sizeof name, "%.*s/%s", (int)folder, path, file);
    int descriptor = really_open(name, O_RDONLY, 0);
    if (descriptor < 0) return -1;
    ssize_t size = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    return size < 0 ? -1 : atof(text);
}

static int is_refused(const char *path, int writes) {
    const char *root = "/sys/bus/iio/devices/";
    if (strncmp(path, root, strlen(root))) return 0;
    size_t folder = strlen(root) + strcspn(path + strlen(root), "/");
    if (writes && number(path, folder, "rig/denied") > 0) return errno = EACCES;
    if (strcmp(path + strlen(path) - 4, "_raw")) return 0;
    if (number(path, folder, "rig/busy") > 0 && number(path, folder, "buffer/enable") > 0)
        return errno = EBUSY;
    if (number(path, folder, "rig/sleeps") > 0)
        usleep((useconds_t)(2e6 / number(path, folder, "sampling_frequency")));
    return 0;
}

#define LAST_ARGUMENT(type, after) \
    va_list rest; \
    va_start(rest, after); \
    type last = va_arg(rest, type); \
    va_end(rest)

int open(const char *path, int flags, ...) {
    LAST_ARGUMENT(int, flags);
    return is_refused(path, flags & O_ACCMODE) ? -1 : really_open(path, flags, last);
}

FILE *fopen(const char *path, const char *mode) {
    FILE *(*next)(const char *, const char *);
    *(void **)&next = dlsym(RTLD_NEXT, "fopen");
    return is_refused(path, *mode != 'r') ? NULL : next(path, mode);
}

int open64(const char *, int, ...) __attribute__((alias("open")));
FILE *fopen64(const char *, const char *) __attribute__((alias("fopen")));

int ioctl(int descriptor, unsigned long request, ...) {
    LAST_ARGUMENT(void *, request);
    if (request == I2C_SLAVE) return bus = descriptor, 0;
    return (int)syscall(SYS_ioctl, descriptor, request, last);
}

/* On the bus, the first byte chooses a register. */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    size_t skipped = descriptor == bus;
    if (skipped) lseek(bus, *(const unsigned char *)bytes, SEEK_SET);
    long count = syscall(SYS_write, descriptor, (const char *)bytes + skipped, size - skipped);
    return count < 0 ? count : count + (long)skipped;
}
