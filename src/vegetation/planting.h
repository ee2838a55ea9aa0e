/* Applies a scatter's rules to the places that its surface offers. */
#ifndef MYR_VEGETATION_PLANTING_H
#define MYR_VEGETATION_PLANTING_H

#include "vegetation/rules.h"

/* Places that may get a point, in u, v and height. */
typedef struct myr_candidates {
    size_t count;
    myr_run_floats places[3], normals[3];
    uint32_t randoms[MYR_RUN];
} myr_candidates;

typedef struct myr_scatterer {
    myr_env *env;
    const myr_scatter_desc *desc;
    myr_gpu_sowing rules;
    const uint8_t *axes;
    float width;
    myr_map_reader heights, densities, sizes, colors;
    myr_rect region; /* with room for the neighbours that spacing needs */
    myr_candidates run;
    MYR_LIST(myr_point) points;
} myr_scatterer;

static inline float myr_unit_of(uint32_t bits) {
    return (float)(int32_t)(bits & 0xffffu) * 0x1p-16f;
}

static inline bool myr_rect_holds(myr_rect rect, float u, float v) {
    return u >= rect.min[0] && u < rect.max[0] && v >= rect.min[1] && v < rect.max[1];
}

/* Drops those of the run that fail the tests that need no height. */
void myr_sift_run(myr_scatterer *self);

/* Makes points of the run, whose normals are of unit length, and empties it. */
myr_result myr_plant_run(myr_scatterer *self);

#endif
