#include "vegetation/rules.h"

#include <cglm/util.h>
#include <float.h>

static myr_result check(myr_env *env, const myr_scatter_rules *rules) {
    if ((unsigned)rules->up > MYR_X_UP)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "`up` must be a myr_axis.");
#define CHECK(field, least, most) MYR_TRY(myr_check_value(env, #field, rules->field, least, most))
    CHECK(density, 1e-12, 1e6);
    CHECK(noise_size, rules->noise_size == 0 ? 0 : 1e-3, MYR_MAX_MAGNITUDE);
    CHECK(noise_threshold, 0, 1);
    CHECK(min_slope, 0, GLM_PIf);
    CHECK(max_slope, rules->max_slope == 0 ? 0 : rules->min_slope, GLM_PIf);
    CHECK(min_height, -MYR_MAX_MAGNITUDE, MYR_MAX_MAGNITUDE);
    CHECK(max_height, rules->min_height, MYR_MAX_MAGNITUDE);
    CHECK(align, 0, 1);
    CHECK(width, 0, 1e6);
    CHECK(height, 0, 1e6);
    CHECK(size_variation, 0, 1);
#undef CHECK
    MYR_TRY(myr_map_check(env, "density_map", &rules->density_map));
    return myr_map_check(env, "size_map", &rules->size_map);
}

float myr_width_code(float width, float height) {
    return sqrtf(fminf(width / height / (float)MYR_WIDEST, 1));
}

myr_result myr_rules_settle(myr_env *env, const myr_scatter_rules *rules, myr_gpu_sowing *sowing) {
    MYR_TRY(check(env, rules));
    const bool any_height = rules->min_height == 0 && rules->max_height == 0;
    *sowing = (myr_gpu_sowing){
        .seed = myr_hash(rules->seed),
        .noise_seed = myr_hash(~rules->seed),
        .align = rules->align,
        .noise_scale = rules->noise_size > 0 ? 1 / rules->noise_size : 0,
        .noise_threshold = rules->noise_threshold,
        .least_level = rules->max_slope > 0 ? cosf(rules->max_slope) : -2,
        .most_level = rules->min_slope > 0 ? cosf(rules->min_slope) : 2,
        .least_height = any_height ? -FLT_MAX : rules->min_height,
        .most_height = any_height ? FLT_MAX : rules->max_height,
        .size_variation = rules->size_variation,
        .turn = rules->no_turn ? 0 : 2 * GLM_PIf,
        .height = rules->height > 0 ? rules->height : 1,
    };
    sowing->width_code = myr_width_code(rules->width > 0 ? rules->width : 1, sowing->height);
    bool white = true;
    for (int i = 0; i < 8; i++)
        white &= rules->colors[i / 4][i % 4] == 0;
    for (int c = 0; c < 2; c++)
        for (int k = 0; k < 4; k++)
            sowing->colors[c][k] = white ? 1 : (float)rules->colors[c][k] / UINT8_MAX;
    for (int k = 0; k < 3; k++)
        sowing->to_ground[myr_axes_of(rules->up)[k]][k] = 1;
    return MYR_OK;
}
