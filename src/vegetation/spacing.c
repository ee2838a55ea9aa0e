#include "vegetation/spacing.h"

#include "vegetation/rules.h"

#include <cglm/vec3.h>

typedef struct grid {
    const myr_point *points;
    uint32_t *firsts, *nexts; /* chains of points, by the hash of their cell */
    uint32_t *priorities;
    uint32_t mask;
    float spacing;
} grid;

/* Cells are two spacings wide, so a point's neighbours lie in the eight around its nearest corner.
 */
static uint32_t bucket_of(const grid *cells, const float position[3], int corner) {
    uint32_t hash = 0;
    for (int k = 0; k < 3; k++) {
        const double shift = corner < 0 ? 0 : (corner >> k & 1) - 0.5;
        hash =
            myr_hash(hash + (uint32_t)(int64_t)floor(position[k] / (2.0 * cells->spacing) + shift));
    }
    return hash & cells->mask;
}

static bool is_crowded(const grid *cells, uint32_t index) {
    const float *position = cells->points[index].position;
    for (int corner = 0; corner < 8; corner++)
        for (uint32_t other = cells->firsts[bucket_of(cells, position, corner)]; other != MYR_NONE;
             other = cells->nexts[other])
            if (other != index && cells->priorities[other] >= cells->priorities[index] &&
                glm_vec3_distance2((float *)position, (float *)cells->points[other].position) <
                    cells->spacing * cells->spacing)
                return true;
    return false;
}

myr_result myr_find_crowded(myr_env *env, const myr_point *points, size_t count, float spacing,
                            bool *crowded) {
    grid cells = {.points = points, .spacing = spacing};
    while (cells.mask < count)
        cells.mask = 2 * cells.mask + 1;
    cells.firsts = myr_alloc(env, (size_t)cells.mask + 1 + 2 * count, sizeof(uint32_t));
    if (!cells.firsts)
        return MYR_ERROR_MEMORY;
    cells.nexts = cells.firsts + cells.mask + 1;
    cells.priorities = cells.nexts + count;
    memset(cells.firsts, 0xff, ((size_t)cells.mask + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits[3], *first = &cells.firsts[bucket_of(&cells, points[i].position, -1)];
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
