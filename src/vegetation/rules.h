/* Scatter rules, checked and with their defaults, for the CPU's scatter and the GPU's. */
#ifndef MYR_VEGETATION_RULES_H
#define MYR_VEGETATION_RULES_H

#include "vegetation/map.h"

/* Fills in the rules' part of `sowing`. */
myr_result myr_rules_settle(myr_env *env, const myr_scatter_rules *rules, myr_gpu_sowing *sowing);

/* The same as the GLSL's. */
static inline uint32_t myr_hash(uint32_t value) {
    const uint32_t state = value * 747796405u + 2891336453u;
    const uint32_t word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    return word >> 22 ^ word;
}

/* myr_points_add; or with `tufts`, in the grass's way: scaled by height, with the width in alpha.
 */
myr_result myr_points_store(myr_context *context, myr_set set, const myr_point *points,
                            size_t count, myr_axis model_up, bool tufts, myr_instance *handles);

/* myr_scatter, with these hooks in place of the descriptor's. */
myr_result myr_scatter_with(myr_env *env, const myr_scatter_desc *desc, myr_rect region,
                            myr_points *points);

float myr_width_code(float width, float height);

#endif
