// The first cull pass: gives each instance of a page a bin or none, and counts the bins.
#include "plan.glsl"
#include "thinning.glsl"
#ifdef LATE
#include "occlusion.glsl"
#endif

// For each instance: before the early pass, whether it was visible last time; after, whether the
// early phase draws it.
layout(std430, binding = MYR_BIND_HISTORY) buffer History { uint history[]; };

shared uint counts[MYR_BINS];
shared uint keys[MYR_PAGE_SIZE];
shared uint visible[MYR_HISTORY_WORDS];

float slack_at(uint plane, vec3 center, float radius) {
    return dot(VIEW.slacks[plane].xyz, abs(center) + radius);
}

uint bucket_at(vec3 position) {
    float nearest = uintBitsToFloat(segment.nearest), farthest = uintBitsToFloat(segment.farthest);
    vec3 away = position - VIEW.eye;
    float share = (VIEW.flags & MYR_VIEW_PARALLEL) != 0u
                      ? (VIEW.to_pixels * vec4(position, 1.0)).z - VIEW.far_depth + 1.0
                      : log2(max(dot(away, away) / nearest, 1.0)) / log2(farthest / nearest);
    return min(uint(clamp(share, 0.0, 1.0) * float(segment.bucket_count)), segment.bucket_count - 1u);
}

vec3 page_center() {
    return myr_place(SPACE, segment.flags, PAGE.least, 0.5 * (PAGE.most - PAGE.least));
}

#ifdef LATE
shared bool page_hidden;

bool page_occluded() {
    if ((segment.flags & MYR_FORMAT_MASK) == MYR_PLAIN)
        return false;
    vec3 half_size = 0.5 * (PAGE.most - PAGE.least);
    mat3 axes = mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
    float margin = PAGE.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size);
    return occluded(page_center(), myr_turn(SPACE, segment.flags, axes), margin * SPACE.stretch + SET.margin, false);
}
#endif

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

uint lod_key(vec3 position, float stretch) {
    uint key = 0u;
    for (uint lod = 1u; has(MYR_SET_LODS) && lod < SET.lod_count; lod++) {
        float past = past_switch(lod, position, stretch);
        if (past < 0.0)
            break;
        if (has(MYR_SET_FADES) && past < SET.cross_fade)
            return key + bins_per_fade() + KEY_FADING;
        key += bins_per_lod();
    }
    return key;
}

uint classify() {
    MyrStored stored = load_instance();
    vec3 position = position_of(stored);
    precise float stretch = stored.stretch * SPACE.stretch;

    // A sphere about the pivot settles most instances with no need for their rotation. Unused
    // planes keep everything, and the six that all views have are unrolled.
    float radius = stretch * SET.reach + SET.margin;
    float slack = VIEW.most_slack * (abs(position.x) + abs(position.y) + abs(position.z) + 3.0 * radius);
    float lowest = 0.0;
    uint planes = 0u;
    for (uint plane = 0u; plane < 6u; plane++) {
        float height = dot(VIEW.planes[plane], vec4(position, 1.0));
        lowest = min(lowest, height);
        planes |= height < radius ? 1u << plane : 0u;
    }
    planes |= (1u << VIEW.plane_count) - 1u & ~63u;

    float away = distance_between(position, VIEW.lod_eye);
    precise float least_size = VIEW.least_size * ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u ? 1.0 : away);
    precise float size = stretch * SET.lod_radius;
    if ((stored.tag & MYR_INVALID) != 0u && VIEW.tally != ~0u && (pass.late != 0u) == has(MYR_SEGMENT_OCCLUSION))
        atomicAdd(tally[VIEW.tally + MYR_TALLY_INVALID], 1u);
    if (any(bvec4(stored.tag >= MYR_INVALID, lowest + radius + slack < 0.0, away > SET.draw_distance, size < least_size)))
        return 0u;

    vec3 growth = vec3(1.0);
    if (has(MYR_SET_THINS)) {
        precise float share = myr_kept_share(segment.set, away);
        precise float presence = myr_presence(share, myr_rank(segment.flags, stored));
        if (presence == 0.0)
            return 0u;
        growth = myr_growth(segment.set, share) * 1.0001;
    }
#ifndef LATE
    if (planes != 0u)
#endif
        if (!test_shape(basis_of(stored), position, planes, growth))
            return 0u;
    bool mirrored = stored.mirrored && has(MYR_SET_MIRRORS);
    return 1u + lod_key(position, stretch) + (mirrored ? segment.bucket_count : 0u) + bucket_at(position);
}

uint instance_count() {
    if ((segment.flags & MYR_FORMAT_MASK) != MYR_PLAIN)
        return PAGE.count;
    uint earlier = uint(PAGE.window.x), total = myr_pages[page - earlier].count;
    return total - min(total, earlier * MYR_PAGE_SIZE);
}

// Each level of sums covers 16 entries of the one below. Addition commutes, so the order in which
// work groups run does not show.
void add_to_sums(uint count) {
    uint index = job - segment.first_job, row = segment.sums;
    for (uint size = segment.job_count; size > MYR_SUM_RADIX; row += size) {
        index /= MYR_SUM_RADIX;
        size = (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
        atomicAdd(tally[pass.sums + (row + index) * MYR_BINS + LANE], count);
    }
}

void classify_instance(bool present) {
    bool remembers = has(MYR_SEGMENT_OCCLUSION);
    uint bit = 1u << LANE % 32u;
    bool marked = remembers && (history[page * MYR_HISTORY_WORDS + LANE / 32u] & bit) != 0u;
#ifndef LATE
    present = present && marked == remembers;
#endif
    uint key = present ? classify() : 0u;
    if (remembers && key != 0u)
        atomicOr(visible[LANE / 32u], bit);
#ifdef LATE
    key = marked ? 0u : key;
#endif
    keys[LANE] = key;
    if (key != 0u)
        atomicAdd(counts[key % KEY_FADING - 1u], 1u);
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
}

void main() {
    load_job();
    uint count = wholes == 0u ? instance_count() : 0u;
    if (LANE < MYR_BINS) {
        counts[LANE] = wholes != 0u && LANE == bucket_at(page_center()) ? plan[wholes] & 0xffffu : 0u;
        visible[LANE % MYR_HISTORY_WORDS] = 0u;
    }
#ifdef LATE
    if (LANE == MYR_PAGE_SIZE - 1u)
        page_hidden = page_occluded();
#endif
    barrier();
#ifdef LATE
    count = page_hidden ? 0u : count;
#endif
    classify_instance(LANE < count);
    barrier();

    if (LANE >= MYR_BINS)
        return;
    if (counts[LANE] > 0u)
        add_to_sums(counts[LANE]);
    scratch[keys_at() + LANE] = keys[LANE] | keys[LANE + 64u] << 8 | keys[LANE + 128u] << 16 | keys[LANE + 192u] << 24;
    if (LANE < MYR_COUNT_WORDS)
        scratch[counts_at(job) + LANE] = counts[2u * LANE] | counts[2u * LANE + 1u] << 16;
    if (has(MYR_SEGMENT_OCCLUSION) && LANE < MYR_HISTORY_WORDS)
        history[page * MYR_HISTORY_WORDS + LANE] = visible[LANE];
}
