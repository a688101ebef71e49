#ifndef OTOLITH_H
#define OTOLITH_H

#include <stddef.h>
#include <stdint.h>

#include "parts/fusion.h"
#include "parts/streams.h"
#include "parts/sensors.h"
#include "parts/logs.h"

#endif
