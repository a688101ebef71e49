#include "otolith_kernels.h"

#include <stdlib.h>
#include <string.h>

bool otolith_kernel_has_avx2;

#ifdef __x86_64__
/* Valgrind 3.19 cannot decode one form of vmovq that the compiler emits, and kills the host. */
static bool is_under_valgrind(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
}

__attribute__((constructor)) static void choose_instruction_set(void) {
    __builtin_cpu_init();
    otolith_kernel_has_avx2 =
        __builtin_cpu_supports("avx2") && !getenv("OTOLITH_PORTABLE") && !is_under_valgrind();
}
#endif
