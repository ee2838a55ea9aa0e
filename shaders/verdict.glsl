// The exact decision on one instance: its bin, if it is to be drawn.
#include "plan.glsl"
#include "thinning.glsl"
#ifdef LATE
#include "occlusion.glsl"
#endif

float slack_at(uint plane, vec3 center, float radius) {
    return dot(VIEW.slacks[plane].xyz, abs(center) + radius);
}

uint bucket_at(vec3 position) {
    float nearest = float(segment.range_and_job >> 16 & 0xffu), farthest = float(segment.range_and_job >> 24);
    vec3 away = position - VIEW.eye;
    float share = (VIEW.flags & MYR_VIEW_PARALLEL) != 0u
                      ? (VIEW.to_pixels * vec4(position, 1.0)).z - VIEW.far_depth + 1.0
                      : (log2(max(dot(away, away), 1e-30)) + 127.0 - nearest) / (farthest - nearest);
    return uint(clamp(share, 0.0, 0.999) * float(bucket_count()));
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
        if (dot(VIEW.planes[plane], vec4(center, 1.0)) + reach + SET.margin + slack_at(plane, center, size) < 0.0)
            return false;
    }
#ifdef LATE
    return !occluded(center, axes, SET.margin + MYR_ROUNDING * size, true);
#else
    return true;
#endif
}

// The count is loaded before the loop: llvmpipe 22.3 would reuse a load from within it afterwards,
// and that holds zero in the lanes that left early.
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

uint key_of(uint page, uint index) {
    MyrStored stored = load_instance(page, index);
    vec3 position = position_of(stored);
    precise float stretch = stored.stretch * SPACE.stretch;
    float radius = stretch * SET.reach + SET.margin;
    uint planes = 0u; // that pass through a sphere about the pivot, or beyond it
    for (uint plane = 0u; plane < VIEW.plane_count; plane++)
        planes |= dot(VIEW.planes[plane], vec4(position, 1.0)) < radius ? 1u << plane : 0u;

    float away = distance_between(position, VIEW.lod_eye);
    precise float least_size = VIEW.least_size * ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u ? 1.0 : away);
    precise float size = stretch * SET.lod_radius;
    if (stored.invalid && VIEW.tally != ~0u && (pass.late != 0u) == has(MYR_SEGMENT_OCCLUSION))
        atomicAdd(tally[VIEW.tally + MYR_TALLY_INVALID], 1u);
    if (any(bvec4(stored.hidden, stored.invalid, away > SET.draw_distance, size < least_size)))
        return 0u;

    vec3 growth = vec3(1.0);
    if (has(MYR_SET_THINS)) {
        precise float share = myr_kept_share(set, away);
        precise float presence = myr_presence(share, myr_rank(flags, stored));
        if (presence == 0.0)
            return 0u;
        growth = myr_growth(set, share) * 1.0001;
    }
#ifndef LATE
    if (planes != 0u)
#endif
        if (!test_shape(basis_of(stored), position, planes, growth))
            return 0u;
    bool mirrored = stored.mirrored && has(MYR_SET_MIRRORS);
    return 1u + lod_key(position, stretch) + (mirrored ? bucket_count() : 0u) + bucket_at(position);
}
