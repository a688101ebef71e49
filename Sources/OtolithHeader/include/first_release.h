/* Where each caller-allocated struct ended in the first release. No header has a smaller one. */
#include "otolith.h"

#define END_OF(type, field) (offsetof(type, field) + sizeof((type *)0)->field)

enum {
    FIRST_SIZE_OF_DEVICE_MOTION = END_OF(otolith_device_motion, flags),
    FIRST_SIZE_OF_DEVICE_MOTIONS = END_OF(otolith_device_motions, flags),
    FIRST_SIZE_OF_STATE = END_OF(otolith_state, impact_peak),
    FIRST_SIZE_OF_CALIBRATION = END_OF(otolith_calibration, soft_iron)
};
