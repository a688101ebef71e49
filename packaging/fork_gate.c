/* Makes fork wait until no thread is inside a lock of the Swift runtime.
 *
 * The runtime has no fork handlers, so a child would inherit such a lock held by a thread that it
 * does not have, and hang when it makes a monitor. The build routes the locking in our private copy
 * of the runtime through here. The runtime locks only while it meets a type for the first time. */
#include <pthread.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local int depth;

static void enter(void) {
    if (depth++ == 0) pthread_rwlock_rdlock(&gate);
}

static void leave(void) {
    if (--depth == 0) pthread_rwlock_unlock(&gate);
}

#pragma GCC visibility push(hidden)

int otolith_runtime_lock(pthread_mutex_t *mutex) {
    enter();
    return pthread_mutex_lock(mutex);
}

int otolith_runtime_unlock(pthread_mutex_t *mutex) {
    int result = pthread_mutex_unlock(mutex);
    leave();
    return result;
}

/* The first run of each of the runtime's lazy globals, and of ours. The build defines ONCE. */
typedef void once_function(void *predicate, void (*initialize)(void *), void *context);
once_function real_once __asm__("__real_" ONCE), gated_once __asm__("__wrap_" ONCE);

void gated_once(void *predicate, void (*initialize)(void *), void *context) {
    enter();
    real_once(predicate, initialize, context);
    leave();
}

static void close_gate(void) { pthread_rwlock_wrlock(&gate); }

static void open_gate(void) { pthread_rwlock_unlock(&gate); }

static void renew_gate(void) { pthread_rwlock_init(&gate, NULL); }

/* Registered first, so that it closes last: whoever holds the handle table may need the runtime. */
__attribute__((constructor(101))) static void watch_forks(void) {
    pthread_atfork(close_gate, open_gate, renew_gate);
}
