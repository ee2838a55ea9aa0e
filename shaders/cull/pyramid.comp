// Builds every level of the depth pyramid in one dispatch, a tile to a work group.
#define UNROLLED
#include "pass.glsl"
#include "cull/pyramid_layout.glsl"

#define SIDE 16u
layout(local_size_x = SIDE, local_size_y = SIDE) in;

layout(std430, binding = MYR_BIND_PYRAMID) writeonly buffer Pyramid { float pyramid[]; };
#ifdef MULTISAMPLED
layout(binding = 0) uniform highp sampler2DMS depth;
#else
layout(binding = 0) uniform highp sampler2D depth;
#endif

shared float farthest[SIDE][SIDE];
myr_gpu_pass pass;

float fetch(uvec2 pixel) {
    ivec2 at = ivec2(min(pixel, uvec2(pass.width, pass.height) - 1u) + uvec2(pass.x, pass.y));
    float sense = pass.reversed != 0u ? -1.0 : 1.0;
    float value = texelFetch(depth, at, 0).r * sense;
#ifdef MULTISAMPLED
    for (int k = 1; k < int(pass.samples); k++)
        value = max(value, texelFetch(depth, at, k).r * sense);
#endif
    return value;
}

void store(uint level, uvec2 texel, float value) {
    uvec2 size = uvec2(pass.width, pass.height);
    pyramid[pyramid_start(size, level) + texel.y * pyramid_width(size, level) + texel.x] = value;
}

void main() {
    pass = load_pass();
    uvec2 lane = gl_LocalInvocationID.xy;
    float value = -2.0;
    for (uint k = 0u; k < 4u; k++) {
        uvec2 texel = 2u * gl_GlobalInvocationID.xy + uvec2(k & 1u, k >> 1), pixel = 2u * texel;
        float four = max(max(fetch(pixel), fetch(pixel + uvec2(1u, 0u))),
                         max(fetch(pixel + uvec2(0u, 1u)), fetch(pixel + 1u)));
        store(1u, texel, four);
        value = max(value, four);
    }
    store(2u, gl_GlobalInvocationID.xy, value);
    farthest[lane.y][lane.x] = value;
    for (uint level = 3u, gap = 1u; level <= MYR_PYRAMID_LEVELS; level++, gap *= 2u) {
        barrier();
        if (((lane.x | lane.y) & 2u * gap - 1u) == 0u) {
            value = max(max(value, farthest[lane.y][lane.x + gap]),
                        max(farthest[lane.y + gap][lane.x], farthest[lane.y + gap][lane.x + gap]));
            farthest[lane.y][lane.x] = value;
            store(level, gl_GlobalInvocationID.xy / (2u * gap), value);
        }
    }
}
