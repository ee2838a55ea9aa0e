#include "scene/frozen.h"

#include <cglm/vec3.h>

static float longest_side(const myr_box *box) {
    vec3 sides;
    glm_vec3_sub((float *)box->max, (float *)box->min, sides);
    return glm_vec3_max(sides);
}

void myr_shelf_fill(myr_shelf *shelf, const myr_frozen_set *sets) {
    *shelf = (myr_shelf){.all = myr_box_empty()};
    for (uint32_t place = 0; place < MYR_ROW_BOXES; place++) {
        const myr_frozen_set *set = &sets[place];
        shelf->drawn |= (uint32_t)(set->layers != 0) << place;
        shelf->layers_by_error |= set->flags & MYR_SET_LOD_BY_ERROR ? set->layers : 0;
        if (!set->boxed)
            continue;
        if (!shelf->boxed)
            memcpy(shelf->boxes.origin, set->world_box.min, sizeof set->world_box.min);
        shelf->boxed |= 1u << place;
        shelf->all = myr_box_union(&shelf->all, &set->world_box);
        myr_box_row_put(&shelf->boxes, place, &set->world_box);
    }
    /* The shelf's test is as loose as the shelf is large, or far out. */
    const float coarse = longest_side(&shelf->all) + 0x1p-16f * glm_vec3_norm(shelf->all.min);
    for (uint32_t left = shelf->boxed; left; left &= left - 1) {
        const myr_frozen_set *set = &sets[myr_lowest_bit(left)];
        if (!set->nodes && 4 * longest_side(&set->world_box) > coarse)
            shelf->settled |= 1u << myr_lowest_bit(left);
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
                          (verdicts.crossing & ~shelf->settled) | ~shelf->boxed};
}
