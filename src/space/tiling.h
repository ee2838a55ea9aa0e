/* Spatial sorting by sort-tile-recursive packing (Leutenegger, Lopez and Edgington, 1997). */
#ifndef MYR_SPACE_TILING_H
#define MYR_SPACE_TILING_H

#include "base/env.h"

/* More slabs save passes, but cut clumped data along an axis that only its outliers are long in. */
#define MYR_MOST_SLABS 8u

typedef struct myr_item {
    float position[3];
    uint32_t ref;
} myr_item;

typedef struct myr_item_box {
    float min[4], max[4]; /* the fourth means nothing */
} myr_item_box;

typedef struct myr_slabs {
    size_t count, starts[MYR_MOST_SLABS + 1];
    int axis; /* along which the items are now roughly in order */
} myr_slabs;

/* Of all the items; and of a sample, which costs the same however many they are. */
myr_item_box myr_items_measure(const myr_item *items, size_t count);
myr_item_box myr_items_estimate(const myr_item *items, size_t count);

/* One step of myr_tile, for more than `run` items: moves them to `to`, as slabs of whole runs.
 * With an `env`, it shares the work among the host's threads. */
myr_slabs myr_slice(myr_env *env, myr_item *from, myr_item *to, size_t count, size_t run);

/* Orders items so that each `run` in a row lie close together. `spare` has room for as many. */
void myr_tile(myr_item *items, myr_item *spare, size_t count, size_t run);

#endif
