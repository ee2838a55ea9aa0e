// The exact decision on one instance: its bin, if it is to be drawn.
#include "briefing.glsl"
#include "instance.glsl"
#include "thinning.glsl"
#ifdef LATE
#include "occlusion.glsl"
#endif

float height_over(uint plane, vec3 position) {
    vec4 p = VIEW.planes[plane];
    return p.z * position.z + (p.y * position.y + (p.x * position.x + p.w));
}

float slack_at(uint plane, vec3 center, float radius) {
    return dot(VIEW.slacks[plane].xyz, abs(center) + radius);
}

uint bucket_at(vec3 position) {
    vec3 away = position - VIEW.eye;
    float depth = dot(VIEW.to_depth, vec4(position, 1.0)), octaves = log2(dot(away, away) + 1e-30);
    float bucket = ((VIEW.flags & MYR_VIEW_PARALLEL) != 0u ? depth : octaves) * sieve.bucket_scale + sieve.bucket_bias;
    return uint(clamp(bucket, 0.0, sieve.last_bucket));
}

// The model's box and sphere against the planes in `planes`, and in the late pass the pyramid.
bool test_shape(mat3 basis, vec3 position, uint planes, vec3 growth) {
    vec3 center = SET.center, half_size = SET.half_size;
    float radius = SET.radius;
    if (has(MYR_SET_THINS)) {
        // The shader may scale it about its pivot by anything from 0 to `growth`.
        vec3 least = min((center - half_size) * growth, 0.0), most = max((center + half_size) * growth, 0.0);
        center = 0.5 * (least + most);
        half_size = 0.5 * (most - least);
        radius = length(half_size);
    }
    center = position + basis * center;
    mat3 axes = mat3(basis[0] * half_size.x, basis[1] * half_size.y, basis[2] * half_size.z);
    float size = dot(abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + abs(center - position), vec3(1.0));
    for (; planes != 0u; planes &= planes - 1u) {
        uint plane = uint(findLSB(planes));
        vec3 local = VIEW.planes[plane].xyz * basis;
        float reach = min(dot(abs(local), half_size), length(local) * radius);
        if (height_over(plane, center) + reach + SET.margin + slack_at(plane, center, size) < 0.0)
            return false;
    }
#ifdef LATE
    return !occluded(center, axes, SET.margin + MYR_ROUNDING * size, true);
#else
    return true;
#endif
}

uint lod_key(vec3 position, float stretch) {
    uint key = 0u, lod_count = has(MYR_SET_LODS) ? SET.lod_count : 1u;
    for (uint lod = 1u; lod < lod_count; lod++) {
        float past = past_switch(lod, position, stretch);
        if (past < 0.0)
            break;
        if (has(MYR_SET_FADES) && past < SET.cross_fade)
            return key + bins_per_fade() + KEY_FADING;
        key += bins_per_lod();
    }
    return key;
}

uint key_of(uint p, uint index) {
    MyrStored stored = myr_load(job.flags, job.set, headers[p], index);
    vec3 position = position_of(stored);
    precise float stretch = stored.stretch * SPACE.stretch;

    // The planes that pass through a sphere about the pivot, or beyond it. Unused ones keep
    // everything, so the six that most views have can be unrolled.
    float radius = stretch * SET.reach + SET.margin;
    uint planes = (1u << VIEW.plane_count) - 1u & ~63u;
    for (uint plane = 0u; plane < 6u; plane++)
        planes |= height_over(plane, position) < radius ? 1u << plane : 0u;

    float away = distance_between(position, VIEW.lod_eye);
    precise float least_size = VIEW.least_size * ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u ? 1.0 : away);
    precise float size = stretch * SET.lod_radius;
    if (stored.invalid && VIEW.tally != ~0u && (pass.late != 0u) == has(MYR_SEGMENT_OCCLUSION))
        atomicAdd(tally[VIEW.tally + MYR_TALLY_INVALID], 1u);
    bool kept = !any(bvec4(stored.hidden, stored.invalid, away > SET.draw_distance, size < least_size));

    vec3 growth = vec3(1.0);
    if (has(MYR_SET_THINS)) {
        precise float share = myr_kept_share(job.set, away);
        precise float presence = myr_presence(share, myr_rank(job.flags, stored));
        kept = kept && presence != 0.0;
        growth = myr_growth(job.set, share) * 1.0001;
    }
#ifndef LATE
    if (planes != 0u)
#endif
        kept = kept && test_shape(basis_of(stored), position, planes, growth);
    bool mirrored = stored.mirrored && has(MYR_SET_MIRRORS);
    return kept ? 1u + lod_key(position, stretch) + (mirrored ? job.bucket_count : 0u) + bucket_at(position) : 0u;
}
