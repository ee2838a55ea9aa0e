// Fills the slots of one layer of endless grass that have a new cell, or stale ground under them.
// It follows MYR_GLSL_COMPUTE, and keeps to the rules of src/vegetation/planting.c.
#include "grass/ground.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(std140, binding = MYR_GRASS_BINDING) uniform Sowing { myr_gpu_sowing sowing; };
layout(binding = MYR_UNIT_0) uniform sampler2D heights;
layout(binding = MYR_UNIT_1) uniform sampler2D densities;
layout(binding = MYR_UNIT_2) uniform sampler2D sizes;

uint hash_of(ivec2 cell, uint seed) {
    return myr_hash(uint(cell.x) + myr_hash(uint(cell.y) + seed));
}

float noise_at(vec2 at) {
    ivec2 cell = ivec2(floor(at));
    vec2 blend = smoothstep(0.0, 1.0, at - vec2(cell));
    vec4 corners;
    for (int k = 0; k < 4; k++)
        corners[k] = float(hash_of(cell + ivec2(k & 1, k >> 1), sowing.noise_seed) >> 16) / 65536.0;
    return mix(mix(corners.x, corners.y, blend.x), mix(corners.z, corners.w, blend.x), blend.y);
}

float height_at(vec2 at) {
    return myr_read_map(heights, sowing.heights, at, vec4(0.0)).r * sowing.height_scale;
}

// Turns about Y, then takes Y to `direction`.
vec4 stand(vec3 direction, float turn) {
    vec4 tilt = direction.y > -0.9999 ? normalize(vec4(direction.z, 0.0, -direction.x, 1.0 + direction.y)) : vec4(1.0, 0.0, 0.0, 0.0);
    return tilt * cos(0.5 * turn) + vec4(-tilt.z, tilt.w, tilt.x, 0.0) * sin(0.5 * turn);
}

void main() {
    int side = int(sowing.side);
    ivec2 place = ivec2(gl_GlobalInvocationID.xy), cell = sowing.first.xy + place;
    uint hash = hash_of(cell, sowing.seed);
    vec2 at = (vec2(cell) + unpackUnorm2x16(hash)) * sowing.pitch;
    bool known = all(lessThan(uvec2(cell - sowing.last_first.xy), uvec2(side)));
    bool stale = all(greaterThanEqual(at, sowing.stale.xy)) && all(lessThanEqual(at, sowing.stale.zw));
    if (place == ivec2(0))
        myr_set_count(myr_capacity());
    if (max(place.x, place.y) >= side || known && !stale)
        return;

    vec2 step = vec2(sowing.height_step, 0.0);
    vec3 normal = normalize(vec3(height_at(at - step.xy) - height_at(at + step.xy),
                                 height_at(at - step.yx) - height_at(at + step.yx), 2.0 * step.x));
    vec4 random = unpackUnorm4x8(myr_hash(hash));
    float height = height_at(at), size = 1.0 + sowing.size_variation * (2.0 * random.y - 1.0);
    size *= sowing.height * myr_read_map(sizes, sowing.sizes, at, vec4(1.0)).r;
    bool grows = (random.x * 255.0 + 0.5) / 256.0 < myr_read_map(densities, sowing.densities, at, vec4(1.0)).r && size > 1e-4 &&
                 normal.z >= sowing.least_level && normal.z <= sowing.most_level &&
                 height >= sowing.least_height && height <= sowing.most_height &&
                 (sowing.noise_scale == 0.0 || noise_at(at * sowing.noise_scale) >= sowing.noise_threshold);
    vec3 direction = normalize(mix(vec3(0.0, 0.0, 1.0), normal, sowing.align)) * sowing.to_ground;

    // Slots go in blocks of 16 by 16, so that a page is a patch of ground.
    ivec2 slot = myr_wrap(cell, side);
    myr_write(uint(((slot.y >> 4) * (side >> 4) + (slot.x >> 4)) * 256 + (slot.y & 15) * 16 + (slot.x & 15)),
              MyrSlot(vec3(at, height) * sowing.to_ground, stand(direction, sowing.turn * random.z), vec3(size),
                      vec4(mix(sowing.colors[0], sowing.colors[1], random.w).rgb, sowing.width_code), !grows));
}
