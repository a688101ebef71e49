/* A C host for the rig. Usage: host SOURCE [NAME=VALUE...]
 *
 * Prints a line of tab-separated fields for each status, tilt and hinge event. SIGUSR1 prints what
 * the process holds; SIGTERM stops the monitor and prints that once more. SIGPIPE is left deadly,
 * and the locale is the environment's, as in any program. */
#define _GNU_SOURCE
#include <dirent.h>
#include <locale.h>
#include <otolith.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_memalign(size_t, size_t);
static long allocations;
static void count(void) { __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED); }
void *malloc(size_t size) { return count(), __libc_malloc(size); }
void *calloc(size_t n, size_t size) { return count(), __libc_calloc(n, size); }
int posix_memalign(void **out, size_t to, size_t size) {
    return count(), !(*out = __libc_memalign(to, size));
}

static int entries(const char *path) {
    DIR *folder = opendir(path);
    int found = 0;
    for (struct dirent *entry; (entry = readdir(folder));) found += entry->d_name[0] != '.';
    closedir(folder);
    return found;
}

static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void report(const char *word, long took) {
    int descriptors = entries("/proc/self/fd"), threads = entries("/proc/self/task");
    /* The two folders above were each allocated. */
    long others = __atomic_sub_fetch(&allocations, 2, __ATOMIC_RELAXED);
    printf("%s\t%d\t%d\t%ld\t%ld\n", word, descriptors, threads, others, took);
}

static void show(const otolith_event *event, void *unused) {
    (void)unused;
    const otolith_state *state = event->state;
    if (event->kind == OTOLITH_EVENT_STATUS)
        printf("%s\t%s\n", otolith_name(state->status), event->text);
    else if (event->kind == OTOLITH_EVENT_TILT)
        printf("tilt\t%s %s\n", otolith_name(state->frontal), otolith_name(state->lateral));
    else
        printf("hinge\t%s\n", otolith_name(state->posture));
}

static int fail(void) { return printf("error\t%s\n", otolith_last_error()), 1; }

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("locale\t%.1f\n", 0.5);
    sigset_t signals;
    sigemptyset(&signals), sigaddset(&signals, SIGUSR1), sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    otolith_config *config;
    otolith_monitor *monitor;
    uint32_t kinds = OTOLITH_EVENT_STATUS | OTOLITH_EVENT_TILT;
    if (argc < 2 || otolith_config_create(&config) < 0) return 2;
    for (int i = 2; i < argc; i++) {
        if (!strcmp(argv[i], "detect=hinge")) kinds |= OTOLITH_EVENT_HINGE;
        char *name = strsep(&argv[i], "=");
        if (otolith_config_set(config, name, argv[i]) < 0) return fail();
    }
    /* An emulator has one of its own. */
    int threads_before = entries("/proc/self/task");
    report("before", 0);
    if (otolith_monitor_create(argv[1], config, &monitor) < 0 ||
        otolith_monitor_subscribe(monitor, kinds, show, NULL, NULL) < 0 ||
        otolith_monitor_start(monitor) < 0)
        return fail();

    for (int number; sigwait(&signals, &number) == 0 && number == SIGUSR1;) report("holding", 0);
    long began = milliseconds();
    otolith_monitor_destroy(monitor);
    long took = milliseconds() - began;
    /* A joined thread can still be listed for a moment. */
    for (int i = 0; i < 20 && entries("/proc/self/task") > threads_before; i++)
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    report("after", took);
    otolith_config_destroy(config);
    return 0;
}
