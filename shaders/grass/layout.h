/* What the grass's C and GLSL share. */
#ifndef MYR_GRASS_LAYOUT_H
#define MYR_GRASS_LAYOUT_H

#include "layout.h"

/* In the order of myr_grass_kind. */
#define MYR_BLADES 0u
#define MYR_CROSSES 1u
#define MYR_BILLBOARDS 2u

/* In units of a point's height, which is its scale. Its alpha is sqrt(width / MYR_WIDEST). */
#define MYR_WIDEST 2.0
#define MYR_TUFT_RADIUS 0.3

#define MYR_GRASS_FALLOFF 1.5
#define MYR_TRAIL_SIZE 512

#define MYR_GRASS_UNITS 4

/* From ground coordinates to a map's texture coordinates. A scale of 0 is an absent map. */
MYR_STRUCT(myr_gpu_map) {
    float scale_u, scale_v, offset_u, offset_v;
};

/* Ground coordinates here are from the frame's origin. */
MYR_STRUCT(myr_gpu_grass) {
    myr_mat3 to_ground; /* to u, v and height */
    myr_gpu_map colors;
    myr_vec4 waves_u, waves_v; /* four waves' radians a unit */
    myr_vec4 phases, previous_phases;
    myr_vec3 wind; /* in world space, times its strength */
    float dense_distance;
    myr_vec3 ground_color;
    float distance;
    myr_vec3 tip_tint;
    float least_share;
    myr_ivec3 trail_first; /* the window's first texel, and the like below */
    float trail_scale;
    myr_vec3 trail_origin; /* the frame's origin: in texels from there, and its height */
    float recovery;
    float time, previous_time, unused_0, unused_1;
};

MYR_STRUCT(myr_gpu_grass_light) {
    myr_mat4 clip, cascades[4];
    myr_vec3 to_sun;
    float shadow_bias;
    myr_vec3 sun_color;
    float exposure;
    myr_vec3 sky_color;
    myr_u32 cascade_count;
    myr_vec3 fog_color;
    float fog_distance;
};

/* One layer of endless grass: a square window onto a lattice, which wraps around its slots. */
MYR_STRUCT(myr_gpu_sowing) {
    myr_mat3 to_ground;
    myr_gpu_map heights, densities, sizes;
    myr_vec4 colors[2];
    myr_vec4 stale; /* ground that regrows: least u and v, then greatest */
    myr_ivec3 first;
    myr_u32 side;
    myr_ivec3 last_first;
    myr_u32 seed;
    float pitch, height_scale, height_step, align;
    float noise_scale, noise_threshold, least_level, most_level; /* cosines of the slope */
    float least_height, most_height, size_variation, turn;
    float height, width_code;
    myr_u32 noise_seed, unused;
};

MYR_STRUCT(myr_gpu_trampling) {
    myr_ivec3 first;
    myr_u32 body_count;
    myr_ivec3 last_first;
    float texel_size;
    float time, recovery, unused_0, unused_1;
};

MYR_STRUCT(myr_gpu_brush) {
    myr_vec4 value;
    myr_ivec3 first;
    float strength;
    myr_ivec3 last;
    float unused;
    float center_x, center_y, per_x, per_y; /* in texels; and radii a texel */
};

#endif
