// The first cull pass: gives each of a job's instances a bin or none, and counts the bins. A sieve
// settles most of them from their first row alone, and queues the rest for the exact test, so that
// no wave runs that for the sake of one lane.
#define LEFT_OUT MYR_SET_ELABORATE
#include "verdict.glsl"

// For each instance: before the early pass, whether it was visible last time; after, whether the
// early phase draws it.
layout(std430, binding = MYR_BIND_HISTORY) buffer History { uint history[]; };

#define MARKED 0x400u // in the queue, above the page and the lane
#define FOR_PAGES for (uint p = 0u; p < MYR_TESTED_PAGES; p++)

shared uint counts[MYR_BINS];
shared uint keys[MYR_PAGE_SIZE];
shared uint queue[MYR_TESTED_PAGES * MYR_PAGE_SIZE], queued;
shared uint visible[MYR_TESTED_PAGES * MYR_HISTORY_WORDS];

bool is_format(uint format) {
    return (job.flags & MYR_FORMAT_MASK) == format;
}

vec3 center_of(myr_gpu_page page) {
    return myr_place(SPACE, job.flags, page.least, 0.5 * (page.most - page.least));
}

#ifdef LATE
bool page_occluded(myr_gpu_page page) {
    vec3 half_size = 0.5 * (page.most - page.least);
    mat3 axes = mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
    float margin = page.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size);
    return occluded(center_of(page), myr_turn(SPACE, job.flags, axes), margin * SPACE.stretch + SET.margin, false);
}
#endif

// This lane's instance in each page, as a sphere about its pivot.
struct Spheres {
    vec3 positions[MYR_TESTED_PAGES];
    vec4 radii;
    uvec4 tags; // of plain records
};

// Here and in sieve_pages, each branch is around all the pages, so that their work interleaves.
Spheres load_spheres(bvec4 present) {
    Spheres spheres;
    uvec4 places[MYR_TESTED_PAGES];
    vec3 steps[MYR_TESTED_PAGES];
    FOR_PAGES places[p] = myr_rows[sheets[p].row + (present[p] ? LANE : 0u)];
    if (is_format(MYR_COMPACT)) {
        FOR_PAGES {
            uvec2 window = sheets[p].window;
            uvec3 bits = uvec3(places[p].x - window.x, (places[p].x >> 16) - (window.x >> 16), places[p].y - window.y);
            steps[p] = vec3(bits & 0xffffu) * SET.step;
        }
    } else {
        FOR_PAGES steps[p] = uintBitsToFloat(places[p].xyz);
    }
    uint tag_bits = is_format(MYR_PLAIN) ? ~0u : 0u;
    FOR_PAGES {
        vec3 local = steps[p] + sheets[p].offset;
        spheres.positions[p] = SPACE.basis * local;
        spheres.tags[p] = places[p].w & tag_bits;
        float stretch = sheets[p].stretch + uintBitsToFloat((spheres.tags[p] & MYR_MIRRORED - 1u) << MYR_STRETCH_SHIFT);
        spheres.radii[p] = stretch * sieve.reach + (sum_of_sizes(local) * sieve.slope + sieve.margin);
    }
    return spheres;
}

uint sieve_pages() {
    bvec4 present, marked = bvec4(false);
    FOR_PAGES present[p] = LANE < sheets[p].count;
    if (has(MYR_SEGMENT_OCCLUSION)) {
        FOR_PAGES marked[p] = (history[page_numbers[p] * MYR_HISTORY_WORDS + LANE / 32u] >> LANE % 32u & 1u) != 0u;
#ifndef LATE
        FOR_PAGES present[p] = all(bvec2(present[p], marked[p]));
#endif
    }
    Spheres spheres = load_spheres(present);
    vec4 lowest = vec4(3e38);
    FOR_PAGES {
        float size = sum_of_sizes(spheres.positions[p]) + 3.0 * spheres.radii[p];
        for (uint plane = 0u; plane < 6u; plane++)
            lowest[p] = min(lowest[p], height_over(plane, spheres.positions[p]) + VIEW.most_slacks[plane / 4u][plane % 4u] * size);
    }
    if (SET.draw_distance < 3e38)
        FOR_PAGES lowest[p] = min(lowest[p], SET.draw_distance - distance(spheres.positions[p], VIEW.lod_eye));

    // An invalid record may hold anything, and is queued to be counted.
    uint word = 0u, doubts = 0u;
    uvec4 bins;
    FOR_PAGES {
        uint tag = spheres.tags[p];
        bool outside = all(bvec2(lowest[p] < -spheres.radii[p], tag < MYR_INVALID));
        bool sure = all(bvec4(present[p], lowest[p] > spheres.radii[p], tag < MYR_MIRRORED, sieve.decides && headers[p].irregular == 0u));
        bins[p] = bucket_at(spheres.positions[p]);
        word |= sure ? bins[p] + 1u << 8u * p : 0u;
        doubts |= any(bvec4(!present[p], outside, sure, tag >= MYR_HIDDEN)) ? 0u : 1u << p;
    }
    FOR_PAGES if ((word & 0xffu << 8u * p) != 0u) atomicAdd(counts[bins[p]], 1u);
    FOR_PAGES if ((doubts & 1u << p) != 0u) queue[atomicAdd(queued, 1u)] = (marked[p] ? MARKED : 0u) | p << MYR_PAGE_BITS | LANE;
    return word;
}

uint place_whole_page() {
    if (LANE >= sieve.page_count)
        return 0u;
    uint page = page_numbers[LANE], count = myr_pages[page].count, bin = bucket_at(center_of(myr_pages[page]));
    atomicAdd(counts[bin], count);
    return WHOLE_KEY(page, count, bin);
}

void settle(uint entry) {
    uint index = entry % MYR_PAGE_SIZE, p = entry % MARKED / MYR_PAGE_SIZE;
    uint key = key_of(p, index);
    if (has(MYR_SEGMENT_OCCLUSION) && key != 0u)
        atomicOr(visible[entry % MARKED / 32u], 1u << index % 32u);
#ifdef LATE
    key = entry < MARKED ? key : 0u;
#endif
    if (key != 0u) {
        atomicOr(keys[index], key << 8u * p);
        atomicAdd(counts[key % KEY_FADING - 1u], 1u);
    }
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
}

// Addition commutes, so the order in which work groups run does not show.
void add_to_sums(uint bin) {
    uint index = JOB_INDEX - job.first_job, row = first_sum_row();
    for (uint size = job.job_count; size > MYR_SUM_RADIX; row += size) {
        index /= MYR_SUM_RADIX;
        size = (size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
        atomicAdd(tally[pass.sums + (row + index) * MYR_BINS + bin], counts[bin]);
    }
}

void hand_over() {
    uint bin = LANE - 128u, quad = LANE - 64u;
    works[JOB_INDEX].keys[LANE] = keys[LANE];
    if (bin < MYR_BINS && counts[bin] > 0u)
        add_to_sums(bin);
    if (quad < MYR_BINS / 4u)
        works[JOB_INDEX].counts[quad] = uvec4(counts[4u * quad], counts[4u * quad + 1u], counts[4u * quad + 2u], counts[4u * quad + 3u]);
    if (LANE == 32u) {
        job.pages = uvec4(page_numbers[0], page_numbers[1], page_numbers[2], page_numbers[3]);
        works[JOB_INDEX].job = job;
    }
    if (has(MYR_SEGMENT_OCCLUSION) && LANE < sieve.page_count * MYR_HISTORY_WORDS)
        history[page_numbers[LANE / MYR_HISTORY_WORDS] * MYR_HISTORY_WORDS + LANE % MYR_HISTORY_WORDS] = visible[LANE];
}

void main() {
    pass = load_pass();
    if (LANE >= MYR_PAGE_SIZE - MYR_BINS) {
        counts[LANE % MYR_BINS] = 0u;
        visible[LANE % (MYR_TESTED_PAGES * MYR_HISTORY_WORDS)] = 0u;
        queued = 0u;
    }
    brief();
    barrier();
#ifdef LATE
    if (LANE < sieve.page_count && !is_format(MYR_PLAIN) && page_occluded(headers[LANE]))
        sheets[LANE].count = 0u;
    barrier();
#endif
    keys[LANE] = job.whole != 0u ? place_whole_page() : sieve_pages();
    barrier();
    for (uint k = LANE; k < queued; k += MYR_PAGE_SIZE)
        settle(queue[k]);
    barrier();
    hand_over();
}
