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
shared uint visible[MYR_HISTORY_WORDS];
shared uint lowest, highest;

uint crossed_planes; // those that the page is not wholly inside
int page_bucket;     // or -1, where the page is so near that its instances differ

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

// Returns false if nothing in the page can be seen. `whole` says that everything is, in one bin.
bool test_page(out bool whole) {
    whole = false;
    crossed_planes = (1u << VIEW.plane_count) - 1u;
    page_bucket = -1;
    if ((PAGE.flags & MYR_PAGE_UNBOUNDED) != 0u)
        return true;
    vec3 half_size = 0.5 * (PAGE.most - PAGE.least);
    vec3 center = myr_place(SPACE, segment.flags, PAGE.least, half_size);
    mat3 axes = myr_turn(SPACE, segment.flags, mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z));
    float radius = (length(half_size) * (1.0 + MYR_ROUNDING) + SET.step) * SPACE.stretch;
    float margin = (PAGE.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size)) * SPACE.stretch + SET.margin;
    for (uint plane = 0u; plane < VIEW.plane_count; plane++) {
        float height = dot(VIEW.planes[plane], vec4(center, 1.0));
        float reach = dot(abs(VIEW.planes[plane].xyz * axes), vec3(1.0));
        if (height + reach + margin + slack_at(plane, center, radius + margin) < 0.0)
            return false;
        if (height - reach > margin)
            crossed_planes &= ~(1u << plane);
    }
    float away = distance(center, VIEW.lod_eye);
    if (away * (1.0 - 4.0 * MYR_ROUNDING) - radius > SET.draw_distance)
        return false;
#ifdef LATE
    if (occluded(center, axes, margin))
        return false;
#endif
    if ((VIEW.flags & MYR_VIEW_PARALLEL) != 0u || 8.0 * radius < distance(center, VIEW.eye))
        page_bucket = int(bucket_at(center));
    whole = crossed_planes == 0u && page_bucket >= 0 && PAGE.flags == 0u && SET.lod_count == 1u &&
            away * (1.0 + 4.0 * MYR_ROUNDING) + radius < SET.draw_distance && SET.thin_start == 0.0 &&
            VIEW.least_size == 0.0 && (VIEW.flags & MYR_VIEW_OCCLUSION) == 0u;
    return true;
}

// The model's box and sphere against the planes in `planes`, and in the late pass the pyramid.
bool test_shape(uint index, vec3 position, uint planes, vec3 growth) {
    mat3 basis = myr_turn(SPACE, segment.flags, load_instance(index, true).basis);
    vec3 center = SET.center, half_size = SET.half_size;
    float radius = SET.radius;
    if (SET.thin_start > 0.0) {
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
    return !occluded(center, axes, SET.margin + MYR_ROUNDING * size);
#else
    return true;
#endif
}

uint lod_key(vec3 position, float stretch) {
    uint key = 0u;
    for (uint lod = 1u; lod < SET.lod_count; lod++) {
        float past = past_switch(lod, position, stretch);
        if (past < 0.0)
            break;
        if (has(MYR_SET_FADES) && past < SET.cross_fade)
            return key + bins_per_fade() + KEY_FADING;
        key += bins_per_lod();
    }
    return key;
}

uint classify(uint index) {
    MyrStored stored = load_instance(index, false);
    if (PAGE.flags != 0u && (stored.tag & (MYR_HIDDEN | MYR_INVALID)) != 0u)
        return 0u;
    vec3 position = position_of(stored);
    precise float stretch = stored.stretch * SPACE.stretch;

    // A sphere about the pivot settles most instances with no need for their rotation.
    float radius = stretch * SET.reach + SET.margin;
    uint planes = 0u;
    for (uint left = crossed_planes; left != 0u; left &= left - 1u) {
        uint plane = uint(findLSB(left));
        float height = dot(VIEW.planes[plane], vec4(position, 1.0));
        if (height + radius + slack_at(plane, position, radius) < 0.0)
            return 0u;
        planes |= uint(height < radius) << plane;
    }

    float away = distance_between(position, VIEW.lod_eye);
    precise float least_size = VIEW.least_size * ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u ? 1.0 : away);
    precise float size = stretch * SET.lod_radius;
    if (away > SET.draw_distance || size < least_size)
        return 0u;
    vec3 growth = vec3(1.0);
    if (SET.thin_start > 0.0) {
        precise float share = myr_kept_share(segment.set, away);
        precise float presence = myr_presence(share, myr_rank(segment.flags, stored));
        if (presence == 0.0)
            return 0u;
        growth = myr_growth(segment.set, share) * 1.0001;
    }
#ifndef LATE
    if (planes != 0u)
#endif
        if (!test_shape(index, position, planes, growth))
            return 0u;
    uint bucket = page_bucket >= 0 ? uint(page_bucket) : bucket_at(position);
    bool mirrored = stored.mirrored && has(MYR_SET_MIRRORS);
    return 1u + lod_key(position, stretch) + (mirrored ? segment.bucket_count : 0u) + bucket;
}

uint instance_count() {
    if ((PAGE.flags & MYR_PAGE_UNBOUNDED) == 0u)
        return PAGE.count;
    uint earlier = uint(PAGE.window.x), total = myr_pages[page - earlier].count;
    return min(total - min(total, earlier * MYR_PAGE_SIZE), MYR_PAGE_SIZE);
}

void count_invalid(uint index) {
#ifndef LATE
    if (VIEW.tally != ~0u && (PAGE.flags & MYR_PAGE_UNBOUNDED) != 0u &&
        (load_instance(index, false).tag & MYR_INVALID) != 0u)
        atomicAdd(tally[VIEW.tally + MYR_TALLY_INVALID], 1u);
#endif
}

void classify_page(bool remembers) {
    uint total = instance_count(), keys = 0u;
    for (uint round = 0u; round < 4u; round++) {
        uint index = round * MYR_BINS + LANE, word = index / 32u, bit = 1u << index % 32u;
        if (index >= total)
            break;
        bool marked = remembers && (history[page * MYR_HISTORY_WORDS + word] & bit) != 0u;
        count_invalid(index);
#ifndef LATE
        if (remembers && !marked)
            continue;
#endif
        uint key = classify(index);
        if (key == 0u)
            continue;
        if (remembers)
            atomicOr(visible[word], bit);
#ifdef LATE
        if (marked)
            continue;
#endif
        keys |= key << 8u * round;
        atomicAdd(counts[key % KEY_FADING - 1u], 1u);
        if (key >= KEY_FADING)
            atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
    }
    scratch[keys_at() + LANE] = keys;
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

void main() {
    load_job();
    bool whole, remembers = (VIEW.flags & MYR_VIEW_OCCLUSION) != 0u;
    bool seen = test_page(whole);
    counts[LANE] = whole && LANE == uint(page_bucket) ? PAGE.count : 0u;
    visible[LANE % MYR_HISTORY_WORDS] = 0u;
    lowest = MYR_BINS + 1u;
    highest = 0u;
    memoryBarrierShared();
    barrier();
    if (seen && !whole)
        classify_page(remembers);
    memoryBarrierShared();
    barrier();
    if (counts[LANE] > 0u) {
        add_to_sums(counts[LANE]);
        atomicMin(lowest, LANE + 1u);
        atomicMax(highest, LANE + 1u);
    }
    if (LANE < MYR_COUNT_WORDS)
        scratch[counts_at(job) + LANE] = counts[2u * LANE] | counts[2u * LANE + 1u] << 16;
    if (remembers && LANE < MYR_HISTORY_WORDS)
        history[page * MYR_HISTORY_WORDS + LANE] = visible[LANE];
    memoryBarrierShared();
    barrier();
    if (LANE == 0u)
        scratch[summary_at()] = highest == 0u ? 0u : lowest | highest << 8 | (whole ? SUMMARY_WHOLE | PAGE.count << 16 : 0u);
}
