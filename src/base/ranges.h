/* A first-fit allocator of ranges in something else's address space. */
#ifndef MYR_BASE_RANGES_H
#define MYR_BASE_RANGES_H

#include "base/list.h"

typedef struct myr_range {
    uint32_t first, count;
} myr_range;

typedef struct myr_ranges {
    MYR_LIST(myr_range) holes; /* sorted, apart from each other, and all below `end` */
    uint32_t end, limit;
    size_t taken;
} myr_ranges;

/* Sets range->first to MYR_NONE if there is no room below the limit. The range is empty then, and
 * after a failure. */
myr_result myr_ranges_take(myr_env *env, myr_ranges *ranges, uint32_t count, uint32_t alignment,
                           myr_range *range);

/* Never allocates. An empty range is allowed. */
void myr_ranges_give_back(myr_ranges *ranges, myr_range range);

#endif
