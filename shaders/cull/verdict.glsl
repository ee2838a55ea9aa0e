// The exact decision on one instance.
#include "cull/job.glsl"
#ifndef LEAN
#include "thinning.glsl"
#endif
#ifdef LATE
#include "cull/occlusion.glsl"
#endif

float sum_of_sizes(vec3 v) {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

// The model's box and sphere against the first `planes` planes, and in the late pass the pyramid.
bool test_shape(mat3 basis, vec3 position, uint planes, vec3 growth) {
    vec3 center = SET.center, half_size = SET.half_size;
    float radius = SET.radius;
#ifndef LEAN
    if (has(MYR_SET_THINS)) {
        // The shader may scale it about its pivot by anything from 0 to `growth`.
        vec3 least = min((center - half_size) * growth, 0.0), most = max((center + half_size) * growth, 0.0);
        center = 0.5 * (least + most);
        half_size = 0.5 * (most - least);
        radius = length(half_size);
    }
#endif
    vec3 offset = basis * center;
    center = position + offset;
    mat3 axes = mat3(basis[0] * half_size.x, basis[1] * half_size.y, basis[2] * half_size.z);
    float size = sum_of_sizes(axes[0]) + sum_of_sizes(axes[1]) + sum_of_sizes(axes[2]) + sum_of_sizes(offset);
    float lowest = 0.0;
    for (uint plane = 0u; plane < planes; plane++) {
        vec4 p = VIEW.planes[plane];
        float height = dot(p.xyz, center) + p.w;
        if (height < 0.0) {
            vec3 local = p.xyz * basis;
            float reach = min(dot(abs(local), half_size), length(local) * radius);
            lowest = min(lowest, height + reach + dot(VIEW.slacks[plane].xyz, abs(center) + size));
        }
    }
    bool inside = lowest + SET.margin >= 0.0;
#ifdef LATE
    inside = inside && !occluded(center, axes, SET.margin + MYR_ROUNDING * size, true);
#endif
    return inside;
}

#ifndef LEAN
// The count is loaded before the loop: llvmpipe 22.3 would reuse a load from within it afterwards,
// and that holds zero in the lanes that left early.
uint lod_key(vec3 position, float stretch) {
    uint key = 0u, lod_count = has(MYR_SET_LODS) ? SET.lod_count : 1u;
    for (uint lod = 1u; lod < lod_count; lod++) {
        float past = past_switch(lod, position, stretch);
        if (past < 0.0)
            break;
        if (has(MYR_SET_FADES) && past < SET.cross_fade)
            return key + bins_per_lod() / 2u + KEY_FADING;
        key += bins_per_lod();
    }
    return key;
}
#endif

// 0, or the key that it would have in the first bucket. Only if it is `crossing` can a plane cut it off.
uint key_of(uint page, uint index, bool crossing) {
    MyrStored stored = myr_load(job.flags, job.set, myr_pages[page], index);
    vec3 position = position_of(stored);
    precise float stretch = stored.stretch * SPACE.stretch;
    float away = distance_between(position, VIEW.lod_eye);
    precise float least_size = VIEW.least_size * (VIEW.lod_by_distance * away + (1.0 - VIEW.lod_by_distance));
    precise float size = stretch * SET.lod_radius;
    if (stored.invalid && VIEW.tally != ~0u && pass.late == uint(has(MYR_SEGMENT_OCCLUSION)))
        atomicAdd(tally[VIEW.tally + MYR_TALLY_INVALID], 1u);
    bool kept = !any(bvec4(stored.hidden, stored.invalid, away > SET.draw_distance, size < least_size));

    vec3 growth = vec3(1.0);
#ifndef LEAN
    if (has(MYR_SET_THINS)) {
        precise float share = myr_kept_share(job.set, away);
        precise float presence = myr_presence(share, myr_rank(job.flags, stored));
        kept = kept && presence != 0.0;
        growth = myr_growth(job.set, share) * 1.0001;
    }
#endif
#ifdef LATE
    if (kept)
#else
    if (kept && crossing)
#endif
        kept = test_shape(basis_of(stored), position, only_if(crossing, VIEW.plane_count), growth);
    uint key = 1u + only_if(stored.mirrored && has(MYR_SET_MIRRORS), job.bucket_count);
#ifndef LEAN
    if (kept)
        key += lod_key(position, stretch);
#endif
    return only_if(kept, key);
}
