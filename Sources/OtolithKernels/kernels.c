#include "otolith_kernels.h"

#include <stdlib.h>

bool otolith_kernel_has_avx2;

#ifdef __x86_64__
__attribute__((constructor)) static void choose_instruction_set(void) {
    __builtin_cpu_init();
    otolith_kernel_has_avx2 = __builtin_cpu_supports("avx2") && !getenv("OTOLITH_PORTABLE");
}
#endif
