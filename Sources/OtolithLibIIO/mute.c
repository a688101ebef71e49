/* libiio 0.x prints to stderr, with no switch to stop it. Redirecting the descriptor or the global
 * stream would also swallow what the host's other threads print. So libiio's own reference to
 * `stderr`, one word in its global offset table, is pointed at a stream that drops what Otolith's
 * threads write and passes on the rest. A host that also calls libiio sees no difference. */
#define _GNU_SOURCE
#include "mute.h"
#include "otolith_libiio.h"

#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

static _Thread_local bool muted;
static FILE *filter;

void otolith_libiio_mute_thread(void) { muted = true; }

static ssize_t pass_on(void *cookie, const char *text, size_t size) {
    (void)cookie;
    return (ssize_t)(muted ? size : fwrite(text, 1, size, stderr));
}

struct span { uintptr_t start, end; };

static struct span span_of(const struct dl_phdr_info *object, int segment) {
    uintptr_t start = object->dlpi_addr + object->dlpi_phdr[segment].p_vaddr;
    return (struct span){start, start + object->dlpi_phdr[segment].p_filesz};
}

static bool holds(struct span span, uintptr_t address) {
    return span.start <= address && address < span.end;
}

/* The loader has made the whole pages of `sealed` read-only. */
__attribute__((no_sanitize("address"))) static void redirect(struct span data, struct span sealed) {
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE), word = sizeof(void *);
    sealed = (struct span){sealed.start & -page_size, sealed.end & -page_size};
    for (uintptr_t at = (data.start + word - 1) & -word; at + word <= data.end; at += word) {
        FILE ***slot = (FILE ***)at;
        if (*slot != &stderr) continue;
        void *page = (void *)(at & -page_size);
        if (holds(sealed, at) && mprotect(page, page_size, PROT_READ | PROT_WRITE)) continue;
        __atomic_store_n(slot, &filter, __ATOMIC_RELEASE);
        if (holds(sealed, at)) mprotect(page, page_size, PROT_READ);
    }
}

static int visit(struct dl_phdr_info *object, size_t size, void *function) {
    (void)size;
    bool is_libiio = false;
    struct span sealed = {0, 0};
    for (int i = 0; i < object->dlpi_phnum; i++) {
        struct span span = span_of(object, i);
        if (object->dlpi_phdr[i].p_type == PT_LOAD) is_libiio |= holds(span, (uintptr_t)function);
        if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO)
            sealed = (struct span){span.start, span.start + object->dlpi_phdr[i].p_memsz};
    }
    for (int i = 0; is_libiio && i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_W)
            redirect(span_of(object, i), sealed);
    return is_libiio;
}

void otolith_libiio_filter_messages(const void *function) {
    filter = fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on});
    if (!filter) return;
    setvbuf(filter, NULL, _IONBF, 0);
    dl_iterate_phdr(visit, (void *)function);
}
