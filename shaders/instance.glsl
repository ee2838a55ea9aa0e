// A job's instances in world space, and their LODs. The pass says where SET and SPACE are.
#include "job.glsl"

mat3 basis_of(MyrStored stored) {
    return myr_turn(SPACE, job.flags, myr_basis(job.flags, stored));
}

vec3 position_of(MyrStored stored) {
    return myr_place(SPACE, job.flags, stored.high, stored.low);
}

// Every pass must make the same choices from these, to the bit.
float distance_between(vec3 a, vec3 b) {
    precise vec3 apart = a - b;
    precise float squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
    return sqrt(squared);
}

// How far past the switch into `lod` an instance is, as a share of the switch's distance.
// Hysteresis needs no state for each instance: a switch is measured from an eye that trails the
// camera by a share of the switch's distance.
float past_switch(uint lod, vec3 position, float stretch) {
    precise float threshold = SET.lod_thresholds[lod] * VIEW.lod_scale;
    if (has(MYR_SET_LOD_BY_ERROR)) {
        threshold *= stretch * VIEW.error_scale;
        if ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u)
            return 1.0 / threshold - 1.0;
        threshold = (threshold + stretch * SET.lod_reach) * VIEW.lag_scale;
    }
    int octave = int(floatBitsToUint(threshold) >> 23) - 127 - MYR_LOD_FIRST_OCTAVE;
    vec3 eye = VIEW.lod_eyes[clamp(octave, 0, int(MYR_LOD_OCTAVES) - 1)].xyz;
    precise float beyond = distance_between(position, eye) - threshold;
    return beyond / max(threshold, 1e-30);
}
