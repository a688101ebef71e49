/* Counts the allocations of every thread. Include check.h first. */
static long allocations;

/* A sanitizer has its own allocator. */
#ifndef SANITIZED
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t size) { return BUMP(allocations), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return BUMP(allocations), __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return BUMP(allocations), __libc_realloc(old, size); }
void *aligned_alloc(size_t to, size_t size) { return BUMP(allocations), __libc_memalign(to, size); }
int posix_memalign(void **out, size_t to, size_t size) { return !(*out = aligned_alloc(to, size)); }
#endif
