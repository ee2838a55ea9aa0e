#include "scene/frozen.h"

void myr_shelf_fill(myr_shelf *shelf, const myr_frozen_set *sets) {
    *shelf = (myr_shelf){.all = myr_box_empty()};
    for (uint32_t place = 0; place < MYR_ROW_BOXES; place++) {
        const myr_frozen_set *set = &sets[place];
        shelf->drawn |= (uint32_t)(set->layers != 0) << place;
        shelf->layers_by_error |= set->flags & MYR_SET_LOD_BY_ERROR ? set->layers : 0;
        if (!set->boxed)
            continue;
        if (!shelf->boxed)
            memcpy(shelf->boxes.origin, set->outer.min, sizeof set->outer.min);
        shelf->boxed |= 1u << place;
        shelf->lone |= (uint32_t)!set->nodes << place;
        shelf->all = myr_box_union(&shelf->all, &set->outer);
        myr_box_row_put(&shelf->boxes, place, &set->outer);
    }
}

myr_verdicts myr_shelf_sift(const myr_shelf *shelf, const myr_frustum *world) {
    uint32_t count = 0;
    while (shelf->boxed >> count)
        count += 4;
    const myr_verdicts verdicts =
        count ? myr_frustum_sift(world, &shelf->boxes, count, &shelf->all, (myr_padding){1, 0},
                                 (1u << world->count) - 1)
              : (myr_verdicts){0};
    return (myr_verdicts){verdicts.outside & shelf->boxed,
                          (verdicts.crossing & ~shelf->lone) | ~shelf->boxed};
}
