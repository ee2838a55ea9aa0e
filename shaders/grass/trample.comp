// Marks the ground under the bodies, in a window that follows the eye.
#include "grass/ground.glsl"

#define SIDE 8u
layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(std140, binding = MYR_GRASS_BINDING) uniform Trampling { myr_gpu_trampling trampling; };
layout(rgba32f, binding = 0) uniform image2D trail;

// Two for each: from and its radius, then to. They are u and v from the window's corner, and height.
layout(std430, binding = MYR_BIND_PLAN) readonly buffer Bodies { vec4 bodies[]; };

shared uint nearby[2];

// Where along its path a body came nearest.
vec3 passing(uint body, vec2 at) {
    vec3 from = bodies[2u * body].xyz, path = bodies[2u * body + 1u].xyz - from;
    return from + path * clamp(dot(at - from.xy, path.xy) / max(dot(path.xy, path.xy), 1e-12), 0.0, 1.0);
}

// The stronger mark wins. One from the future, after a rewind, has no strength.
vec4 press(vec4 mark, uint body, vec2 at) {
    vec3 center = passing(body, at);
    vec2 path = bodies[2u * body + 1u].xy - bodies[2u * body].xy, away = at - center.xy;
    float radius = bodies[2u * body].w, age = trampling.time - mark.z;
    float strength = 1.0 - smoothstep(0.6 * radius, 1.3 * radius, length(away));
    float left = age < 0.0 ? 0.0 : length(mark.xy) * (1.0 - smoothstep(0.0, trampling.recovery, age));
    if (strength == 0.0 || strength < left)
        return mark;
    vec2 direction = away / radius + 0.7 * path / max(length(path), 1e-6) + vec2(1e-4, 0.0);
    return vec4(normalize(direction) * strength, trampling.time, center.z - radius);
}

void main() {
    ivec2 cell = trampling.first.xy + ivec2(gl_GlobalInvocationID.xy), texel = cell & MYR_TRAIL_SIZE - 1;
    bool known = all(lessThan(uvec2(cell - trampling.last_first.xy), uvec2(MYR_TRAIL_SIZE)));
    vec4 old = imageLoad(trail, texel), mark = known ? old : vec4(0.0);
    vec2 at = (vec2(gl_GlobalInvocationID.xy) + 0.5) * trampling.texel_size;
    vec2 middle = (vec2(gl_WorkGroupID.xy) + 0.5) * float(SIDE) * trampling.texel_size;

    // The lanes first find, 64 at a time, the few bodies that come near this tile.
    uint lane = gl_LocalInvocationIndex;
    for (uint first = 0u; first < trampling.body_count; first += SIDE * SIDE) {
        nearby[lane & 1u] = 0u;
        barrier();
        uint body = first + lane;
        if (body < trampling.body_count &&
            distance(passing(body, middle).xy, middle) < 1.3 * bodies[2u * body].w + float(SIDE) * trampling.texel_size)
            atomicOr(nearby[lane / 32u], 1u << lane % 32u);
        barrier();
        for (uint word = 0u; word < 2u; word++)
            for (uint left = nearby[word]; left != 0u; left &= left - 1u)
                mark = press(mark, first + 32u * word + uint(findLSB(left)), at);
        barrier();
    }
    if (!known || mark != old)
        imageStore(trail, texel, mark);
}
