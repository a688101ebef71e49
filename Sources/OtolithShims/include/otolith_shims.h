/* What the library needs from Linux and Swift's Glibc module leaves out. */
#ifndef OTOLITH_SHIMS_H
#define OTOLITH_SHIMS_H

/* A non-blocking eventfd that is closed on exec, or -1 with errno set. */
int otolith_shim_eventfd(void);

void otolith_shim_name_thread(const char *_Nonnull name);

/* The calling thread's error message: a buffer that lives as long as the thread. */
enum { OTOLITH_SHIM_MESSAGE_SIZE = 2048 };
char *_Nonnull otolith_shim_thread_message(void);

#endif
