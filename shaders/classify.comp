// The first cull pass: gives each of a job's instances a bin or none, and counts the bins. A sieve
// settles most of them from their first row alone, and queues the rest for the exact test, so that
// no wave runs that for the sake of one lane.
#define LEFT_OUT MYR_SET_ELABORATE
#include "verdict.glsl"

// For each instance: before the early pass, whether it was visible last time; after, whether the
// early phase draws it.
layout(std430, binding = MYR_BIND_HISTORY) buffer History { uint history[]; };

#define DOUBTFUL ~0u
#define MARKED 0x400u // in the queue, above the page and the lane

shared uint counts[MYR_BINS];
shared uint keys[MYR_PAGE_SIZE];
shared uint queue[MYR_TESTED_PAGES * MYR_PAGE_SIZE], queued;
shared uint visible[MYR_TESTED_PAGES * MYR_HISTORY_WORDS];

bool is_plain() {
    return (flags & MYR_FORMAT_MASK) == MYR_PLAIN;
}

vec3 center_of(myr_gpu_page page) {
    return myr_place(SPACE, flags, page.least, 0.5 * (page.most - page.least));
}

#ifdef LATE
shared bool hidden_pages[MYR_TESTED_PAGES];

bool page_occluded(myr_gpu_page page) {
    vec3 half_size = 0.5 * (page.most - page.least);
    mat3 axes = mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
    float margin = page.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size);
    return occluded(center_of(page), myr_turn(SPACE, flags, axes), margin * SPACE.stretch + SET.margin, false);
}
#endif

float sum_of_sizes(vec3 v) {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

// A key, if a sphere about the pivot decides it.
uint sieve(myr_gpu_page page, uvec4 place) {
    vec3 high, low;
    myr_coarse_position(flags, set, page, place, high, low);
    vec3 position = myr_place(SPACE, flags, high, low);
    float stretch = is_plain() ? uintBitsToFloat((place.w & MYR_MIRRORED - 1u) << MYR_STRETCH_SHIFT) : page.stretch;
    float radius = (stretch * SET.reach + sum_of_sizes(high) * 1.2e-7) * SPACE.stretch + SET.margin;
    radius += VIEW.most_slack * (sum_of_sizes(position) + 3.0 * radius);

    // Unused planes keep everything, and the six that all views have are unrolled.
    float lowest = 3e38;
    for (uint plane = 0u; plane < 6u; plane++)
        lowest = min(lowest, dot(VIEW.planes[plane], vec4(position, 1.0)));
    if (SET.draw_distance < 3e38) {
        float gap = SET.draw_distance - distance(position, VIEW.lod_eye), unsure = 1e-4 * SET.draw_distance;
        lowest = min(lowest, gap - clamp(gap, -unsure, unsure));
    }
    uint tag = is_plain() ? place.w : 0u;
    if ((tag & MYR_INVALID) == 0u && (lowest < -radius || (tag & MYR_HIDDEN) != 0u))
        return 0u;
    bool simple = !has(MYR_SET_ELABORATE) && VIEW.plane_count <= 6u && VIEW.least_size == 0.0;
    return simple && lowest > radius && page.irregular == 0u && tag < MYR_MIRRORED ? 1u + bucket_at(position) : DOUBTFUL;
}

uint instances_in(uint page) {
    if (!is_plain())
        return myr_pages[page].count;
    uint earlier = uint(myr_pages[page].window.x), total = myr_pages[page - earlier].count;
    return total - min(total, earlier * MYR_PAGE_SIZE);
}

// All the loads come first, so that they fly at once.
uint sieve_pages() {
    uint pages[MYR_TESTED_PAGES], word = 0u;
    uvec4 places[MYR_TESTED_PAGES];
    bool present[MYR_TESTED_PAGES], marked[MYR_TESTED_PAGES];
    for (uint p = 0u; p < MYR_TESTED_PAGES; p++) {
        pages[p] = page_at(p);
        present[p] = LANE < instances_in(pages[p]) && p < page_count;
        marked[p] = has(MYR_SEGMENT_OCCLUSION) && (history[pages[p] * MYR_HISTORY_WORDS + LANE / 32u] >> LANE % 32u & 1u) != 0u;
#ifdef LATE
        present[p] = present[p] && !hidden_pages[p];
#else
        present[p] = present[p] && marked[p] == has(MYR_SEGMENT_OCCLUSION);
#endif
        places[p] = myr_rows[myr_pages[pages[p]].places + (present[p] ? LANE : 0u)];
    }
    for (uint p = 0u; p < MYR_TESTED_PAGES; p++) {
        uint key = present[p] ? sieve(myr_pages[pages[p]], places[p]) : 0u;
        if (key == DOUBTFUL) {
            queue[atomicAdd(queued, 1u)] = (marked[p] ? MARKED : 0u) | p << MYR_PAGE_BITS | LANE;
        } else if (key != 0u) {
            atomicAdd(counts[key - 1u], 1u);
            word |= key << 8u * p;
        }
    }
    return word;
}

uint place_whole_page() {
    if (LANE >= page_count)
        return 0u;
    uint page = page_at(LANE), count = myr_pages[page].count, bin = bucket_at(center_of(myr_pages[page]));
    atomicAdd(counts[bin], count);
    return WHOLE_KEY(page, count, bin);
}

void settle(uint entry) {
    uint index = entry % MYR_PAGE_SIZE, p = entry % MARKED / MYR_PAGE_SIZE;
    uint key = key_of(page_at(p), index);
    if (key == 0u)
        return;
    if (has(MYR_SEGMENT_OCCLUSION))
        atomicOr(visible[entry % MARKED / 32u], 1u << index % 32u);
#ifdef LATE
    if (entry >= MARKED)
        return;
#endif
    atomicOr(keys[index], key << 8u * p);
    atomicAdd(counts[key % KEY_FADING - 1u], 1u);
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
}

// Each level of sums covers 16 entries of the one below. Addition commutes, so the order in which
// work groups run does not show.
void add_to_sums(uint count) {
    uint index = job - first_job, row = first_sum_row();
    for (uint size = job_count; size > MYR_SUM_RADIX; row += size) {
        index /= MYR_SUM_RADIX;
        size = (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
        atomicAdd(tally[pass.sums + (row + index) * MYR_BINS + LANE], count);
    }
}

void main() {
    if (LANE < MYR_BINS)
        queued = counts[LANE] = visible[LANE % visible.length()] = 0u;
#ifdef LATE
    load_job();
    if (LANE < page_count)
        hidden_pages[LANE] = !is_plain() && page_occluded(myr_pages[page_at(LANE)]);
    barrier();
#else
    barrier();
    load_job();
#endif
    keys[LANE] = whole ? place_whole_page() : sieve_pages();
    barrier();
    for (uint k = LANE; k < queued; k += MYR_PAGE_SIZE)
        settle(queue[k]);
    barrier();

    scratch[keys_at() + LANE] = keys[LANE];
    if (LANE < MYR_BINS && counts[LANE] > 0u)
        add_to_sums(counts[LANE]);
    if (LANE < MYR_COUNT_WORDS)
        scratch[counts_at(job) + LANE] = counts[2u * LANE] | counts[2u * LANE + 1u] << 16;
    if (has(MYR_SEGMENT_OCCLUSION) && LANE < page_count * MYR_HISTORY_WORDS)
        history[page_at(LANE / MYR_HISTORY_WORDS) * MYR_HISTORY_WORDS + LANE % MYR_HISTORY_WORDS] = visible[LANE];
}
