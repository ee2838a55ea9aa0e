#define MYR_GLSL
#include "grass/layout.h"

vec4 myr_read_map(sampler2D image, myr_gpu_map map, vec2 at, vec4 absent) {
    if (map.scale_u == 0.0)
        return absent;
    return textureLod(image, at * vec2(map.scale_u, map.scale_v) + vec2(map.offset_u, map.offset_v), 0.0);
}

// Where a cell lies in a window that wraps. GLSL leaves % undefined for negative numbers.
ivec2 myr_wrap(ivec2 cell, int side) {
    return ivec2(mix(vec2(uvec2(cell) % uint(side)), vec2(uint(side) - 1u - uvec2(-1 - cell) % uint(side)), lessThan(cell, ivec2(0))));
}
