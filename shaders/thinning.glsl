// Distance thinning, which the cull pass and the host's vertex shader must agree on.
#include "records.glsl"

// From 0 to 1, and the same wherever the instance is kept.
float myr_rank(uint flags, MyrStored stored) {
    uvec3 bits = floatBitsToUint(stored.high) ^ floatBitsToUint(stored.low + 0.0);
    uint hash = (flags & MYR_SET_THIN_BY_ID) != 0u
                    ? myr_hash(stored.id)
                    : myr_hash(bits.x + myr_hash(bits.y + myr_hash(bits.z)));
    return float(hash >> 8) / 16777216.0;
}

float myr_share(float start, float falloff, float least, float away) {
    return max(pow(min(start / away, 1.0), falloff), least);
}

float myr_kept_share(uint set, float away) {
    return myr_share(myr_sets[set].thin_start, myr_sets[set].thin_falloff, myr_sets[set].thin_least, away);
}

// Ranks just above the share fade out, so nothing pops.
float myr_presence(float share, float rank) {
    return clamp(1.0 + (share - rank) / (share * MYR_THINNING_BAND), 0.0, 1.0);
}

// One over the mean presence.
float myr_cover(float share) {
    float band = share * MYR_THINNING_BAND, fading = min(1.0 - share, band);
    return 1.0 / (share + fading * (1.0 - 0.5 * fading / band));
}

vec3 myr_growth(uint set, float share) {
    return pow(vec3(myr_cover(share)), myr_sets[set].growth);
}
