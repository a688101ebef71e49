#include "otolith_libiio.h"

/* Fills `table.name` from `library`, or makes the calling function return false. */
#define RESOLVE(result, name, ...)                                                                 \
    if (!(table.name = (result(*)(__VA_ARGS__))dlsym(library, "iio_" #name))) return false;

/* Completes `functions`, which has those that both versions share, from libiio.so.1. */
__attribute__((visibility("hidden"))) bool
otolith_libiio_adapt_version_1(void *library, struct otolith_libiio *functions, bool is_quiet);
