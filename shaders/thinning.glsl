// Distance thinning, which the cull pass and the host's vertex shader must agree on.
#include "records.glsl"

#define MYR_THINNING_BAND 0.25

// From 0 to 1, and the same wherever the instance is kept.
float myr_rank(uint flags, MyrStored stored) {
    uvec3 bits = floatBitsToUint(stored.high) ^ floatBitsToUint(stored.low + 0.0);
    uint hash = (flags & MYR_SET_THIN_BY_ID) != 0u
                    ? myr_hash(stored.tag)
                    : myr_hash(bits.x + myr_hash(bits.y + myr_hash(bits.z)));
    return float(hash >> 8) / 16777216.0;
}

float myr_kept_share(uint set, float away) {
    float share = pow(min(myr_sets[set].thin_start / away, 1.0), myr_sets[set].thin_falloff);
    return max(share, myr_sets[set].thin_least);
}

// Ranks just above the share fade out, so nothing pops.
float myr_presence(float share, float rank) {
    return clamp(1.0 + (share - rank) / (share * MYR_THINNING_BAND), 0.0, 1.0);
}

// One over the mean presence, spread over the model's axes.
vec3 myr_growth(uint set, float share) {
    float band = share * MYR_THINNING_BAND, fading = min(1.0 - share, band);
    return pow(vec3(share + fading * (1.0 - 0.5 * fading / band)), -myr_sets[set].growth);
}
