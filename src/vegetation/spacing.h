#ifndef MYR_VEGETATION_SPACING_H
#define MYR_VEGETATION_SPACING_H

#include "base/env.h"

#include <myriad/scatter.h>

/* Sets `crowded` for each point that has one of higher priority within `spacing` (Matern's second
 * hard-core process). It depends on those neighbours alone, so regions agree along their edges. */
myr_result myr_find_crowded(myr_env *env, const myr_point *points, size_t count, myr_axis up,
                            float spacing, bool *crowded);

#endif
