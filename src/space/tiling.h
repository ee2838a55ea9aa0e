/* Spatial sorting by sort-tile-recursive packing (Leutenegger, Lopez and Edgington, 1997). */
#ifndef MYR_SPACE_TILING_H
#define MYR_SPACE_TILING_H

#include <stddef.h>
#include <stdint.h>

typedef struct myr_item {
    float position[3];
    uint32_t ref;
} myr_item;

/* Orders items so that each `run` in a row lie close together. `spare` has room for as many. */
void myr_tile(myr_item *items, myr_item *spare, size_t count, size_t run);

#endif
