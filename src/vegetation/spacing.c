#include "vegetation/spacing.h"

#include "vegetation/rules.h"

#include <cglm/vec3.h>

typedef struct grid {
    const myr_point *points;
    const uint8_t *axes;
    uint32_t *firsts, *nexts; /* chains of points, by the hash of their cell */
    uint32_t *priorities;
    uint32_t mask;
    float spacing;
} grid;

/* Cells are two spacings wide, so a point's neighbours lie in the eight around its nearest corner.
 * A `shift` of -0.5 gives the first of those. The cell is in u, v and height. */
static void find_cell(const grid *cells, const float position[3], double shift, uint32_t cell[3]) {
    for (int k = 0; k < 3; k++) {
        const double place = position[cells->axes[k]] / (2.0 * cells->spacing) + shift;
        const int64_t whole = (int64_t)place;
        cell[k] = (uint32_t)(whole - ((double)whole > place));
    }
}

/* Points come in rows along u, and a row's buckets follow each other, which spares the cache. */
static uint32_t row_of(uint32_t v, uint32_t height) {
    return myr_hash(v + height * 2654435761u);
}

static bool is_crowded(const grid *cells, uint32_t index) {
    const float *position = cells->points[index].position;
    uint32_t first[3];
    find_cell(cells, position, -0.5, first);
    for (uint32_t corner = 0; corner < 8; corner++) {
        const uint32_t bucket =
            row_of(first[1] + corner / 2 % 2, first[2] + corner / 4) + first[0] + corner % 2;
        for (uint32_t other = cells->firsts[bucket & cells->mask]; other != MYR_NONE;
             other = cells->nexts[other])
            if (glm_vec3_distance2((float *)position, (float *)cells->points[other].position) <
                    cells->spacing * cells->spacing &&
                other != index && cells->priorities[other] >= cells->priorities[index])
                return true;
    }
    return false;
}

myr_result myr_find_crowded(myr_env *env, const myr_point *points, size_t count, myr_axis up,
                            float spacing, bool *crowded) {
    grid cells = {points, myr_axes_of(up), .spacing = spacing};
    while (cells.mask < count)
        cells.mask = 2 * cells.mask + 1;
    cells.firsts = myr_alloc(env, (size_t)cells.mask + 1 + 2 * count, sizeof(uint32_t));
    if (!cells.firsts)
        return MYR_ERROR_MEMORY;
    cells.nexts = cells.firsts + cells.mask + 1;
    cells.priorities = cells.nexts + count;
    memset(cells.firsts, 0xff, ((size_t)cells.mask + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits[3], cell[3];
        find_cell(&cells, points[i].position, 0, cell);
        uint32_t *first = &cells.firsts[(row_of(cell[1], cell[2]) + cell[0]) & cells.mask];
        memcpy(bits, points[i].position, sizeof bits);
        cells.priorities[i] = myr_hash(bits[0] + myr_hash(bits[1] + myr_hash(bits[2])));
        cells.nexts[i] = *first;
        *first = i;
    }
    for (uint32_t i = 0; i < count; i++)
        crowded[i] = is_crowded(&cells, i);
    myr_free(env, cells.firsts);
    return MYR_OK;
}
