/* Makes the build notice edits to the headers. */
#include "first_release.h"
