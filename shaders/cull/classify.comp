// The first cull pass: gives each of a job's instances a bin or none, and counts the bins. A sieve
// settles most of them from their first row alone, and queues the rest for the exact test, so that
// 32 lanes seldom run that for the sake of one.
#define LEFT_OUT MYR_SET_ELABORATE
#ifdef LATE
#define UNROLLED
#endif
#include "cull/verdict.glsl"

// For each instance: before the early pass, whether it was visible last time; after, whether the
// early phase draws it.
layout(std430, binding = MYR_BIND_HISTORY) buffer History { uint history[]; };

// An entry in the queue has these above the instance's number, and then its bucket.
#define MARKED 0x400u
#define CROSSING 0x800u
#define BUCKET_SHIFT 12u

#define is_format(format) (myr_format_of(job.flags) == format)

#define SIEVED_PLANES 6u // any more are left to the exact test

shared uint counts[MYR_BINS];
shared uint keys[MYR_PAGE_SIZE];
shared uint queue[MYR_TESTED_PAGES * MYR_PAGE_SIZE], queued;
shared uint visible[JOB_WORDS];
shared uint page_numbers[MYR_TESTED_PAGES];

uint lane_first; // the number of this lane's first instance
uint page;       // and its page
myr_gpu_page header;
bool has_page;   // if not, `page` is any of the job's
vec2 to_bucket;  // a scale and a bias, on the view's measure of distance

myr_gpu_segment load_segment(uint index) {
    myr_gpu_segment value;
    uint at = pass.segments + index * MYR_SEGMENT_WORDS;
#define MYR_WORDS plan
    MYR_SEGMENT_FIELDS(MYR_LOAD)
    return value;
}

uint find_page(uint word, uint next_word) {
    uint first = word % MYR_JOB_WHOLE, count = next_word % MYR_JOB_WHOLE - first;
    job.tested = only_if((word & MYR_JOB_WHOLE) == 0u, count);
    lane_first = LANE_FIRST;
    uint strip_bits = only_if((word & MYR_JOB_STRIPS) != 0u, MYR_STRIP_BITS);
    // Among the job's page numbers. If they are to be tested, this is lane_first / MYR_PAGE_SIZE.
    uint own = LANE >> strip_bits + only_if(job.tested > 0u, MYR_PAGE_BITS + 5u - STRETCH_BITS);
    uint at = first + min(own, count - 1u);
    has_page = own < count;
    return (plan[pass.pages + at / 2u] >> 16u * (at % 2u) & 0xffffu) + (LANE & (1u << strip_bits) - 1u);
}

void load_job() {
    pass = load_pass();
    uint word = plan[pass.jobs + JOB_INDEX], index = word >> MYR_JOB_SEGMENT_SHIFT;
    page = find_page(word, plan[pass.jobs + JOB_INDEX + 1u]);
    myr_gpu_segment segment = load_segment(index), next = load_segment(index + 1u);
    header = myr_pages[page];
    job.set = segment.view_and_set & 0xffffu;
    job.view = segment.view_and_set >> 16;
    job.flags = SET.flags & VIEW.kept_flags | VIEW.added_flags;
    job.first_job = segment.range_and_job & 0xffffu;
    job.job_count = (next.range_and_job & 0xffffu) - job.first_job;
    job.bucket_count = MYR_BINS >> variant_bits();
    if (has(MYR_SET_LODS))
        job.bucket_count /= SET.lod_count;
    job.list = segment.list + pass.late * (next.list - segment.list);
    job.first_order = segment.first_order;
    job.order_count = next.first_order - segment.first_order;
    job.first_part = SET.first_part;

    vec2 range = vec2(segment.range_and_job >> 16 & 0xffu, segment.range_and_job >> 24) - 127.0;
    to_bucket = vec2(1.0, -range.x) * float(job.bucket_count) / (range.y - range.x);
}

uint bucket_at(vec3 position) {
    vec3 away = position - VIEW.eye;
    float measure = dot(VIEW.to_depth, vec4(position, 1.0)) + VIEW.by_distance * log2(dot(away, away) + 1e-30);
    return min(uint(clamp(measure * to_bucket.x + to_bucket.y, 0.0, 64.0)), job.bucket_count - 1u);
}

vec3 page_center() {
    return myr_place(SPACE, job.flags, header.least, 0.5 * (header.most - header.least));
}

#ifdef LATE
bool page_occluded() {
    vec3 half_size = 0.5 * (header.most - header.least);
    mat3 axes = mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
    float margin = header.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size);
    return occluded(page_center(), myr_turn(SPACE, job.flags, axes), margin * SPACE.stretch + SET.margin, false);
}
#endif

// How far a pivot is inside the nearest plane, or the draw distance. Unused planes keep everything.
float clearance(vec3 position, float radius, float draw_distance, uint draw_distances) {
    vec4 point = vec4(position, 1.0);
    vec4 sides = point * mat4(VIEW.planes[0], VIEW.planes[1], VIEW.planes[2], VIEW.planes[3]);
    vec3 heights = vec3(min(min(sides.x, sides.y), min(sides.z, sides.w)), point * mat2x4(VIEW.planes[4], VIEW.planes[5]));
    heights += VIEW.most_slacks.xyz * (sum_of_sizes(position) + 3.0 * radius);
    float lowest = min(heights.x, min(heights.y, heights.z));
    // A loop is jumped over, where the body of an `if` this short would be run and then dropped.
    for (uint k = 0u; k < draw_distances; k++)
        lowest = min(lowest, draw_distance - distance(position, VIEW.lod_eye));
    return lowest;
}

uint instances_in_page() {
    uint earlier = is_format(MYR_PLAIN) ? uint(header.window.x) : 0u;
    uint total = is_format(MYR_PLAIN) ? myr_pages[page - earlier].count : header.count;
    return total - min(total, earlier * MYR_PAGE_SIZE);
}

// Returns the keys that it is sure of.
uint sieve() {
    uint index = lane_first % MYR_PAGE_SIZE, end = min(instances_in_page(), index + (1u << STRETCH_BITS)), word = 0u;
    uvec4 next = myr_rows[header.places + only_if(index < end, index)];
    bool decides = !has(MYR_SET_ELABORATE) && VIEW.least_size == 0.0 && header.irregular == 0u;
    float step = is_format(MYR_COMPACT) ? SET.step : 0.0, draw_distance = SET.draw_distance, reach = SET.reach * SPACE.stretch;
    uint draw_distances = SET.draw_distances;
    uvec3 window = uvec3(header.window) << MYR_WINDOW_BITS;
    vec3 offset = vec3(header.window) * (float(1u << MYR_WINDOW_BITS) * step) - SPACE.anchor_high;
    // This covers the low parts of the position and the anchor, which are left out, and rounding.
    float slope = MYR_ROUNDING * SPACE.stretch;
    float margin = SET.margin + slope * (sum_of_sizes(SPACE.anchor_high) + 2e5 * step) + float(draw_distances) * 1e-4 * draw_distance;

    for (uint shift = 0u; index < end; index += 32u, shift += 8u) {
        uvec4 place = next;
        next = myr_rows[header.places + min(index + 32u, end - 1u)];
        bool marked = has(MYR_SEGMENT_OCCLUSION) && (history[page * MYR_HISTORY_WORDS + index / 32u] >> index % 32u & 1u) != 0u;
        vec3 position = is_format(MYR_COMPACT) ? vec3(uvec3(place.x, place.x >> 16, place.y) - window & 0xffffu) * step : uintBitsToFloat(place.xyz);
        position += offset;
        uint tag = only_if(is_format(MYR_PLAIN), place.w);
        float stretch = header.stretch + uintBitsToFloat((tag & MYR_MIRRORED - 1u) << MYR_STRETCH_SHIFT);
        float radius = stretch * reach + (sum_of_sizes(position) * slope + margin);
        if (myr_has_parent(job.flags))
            position = SET.space.basis * position;
        float lowest = clearance(position, radius, draw_distance, draw_distances);
        uint bucket = bucket_at(position);

        // An invalid record may hold anything, and is queued to be counted.
        bool inside = lowest > radius && VIEW.plane_count <= SIEVED_PLANES;
        bool outside = tag >= MYR_HIDDEN || lowest < -radius && tag < MYR_INVALID;
#ifndef LATE
        outside = outside || has(MYR_SEGMENT_OCCLUSION) && !marked;
#endif
        if (inside && decides && tag < MYR_MIRRORED) {
            atomicAdd(counts[bucket], 1u);
            word |= bucket + 1u << shift;
        } else if (!outside) {
            uint flags = only_if(!inside, CROSSING) | only_if(marked, MARKED);
            // A plain store would spread the exact test's `precise` back over the whole sieve.
            atomicExchange(queue[atomicAdd(queued, 1u)], bucket << BUCKET_SHIFT | flags | lane_first & ~(MYR_PAGE_SIZE - 1u) | index);
        }
    }
    return word;
}

uint first_keys() {
    uint word = 0u;
    if (has_page && job.tested > 0u) {
        page_numbers[lane_first / MYR_PAGE_SIZE] = page;
        works[JOB_INDEX].pages[LANE / 32u] = page;
#ifdef LATE
        // Small jobs mean idle lanes, and then this would only delay the instances' own tests.
        if (job.tested < MYR_TESTED_PAGES || is_format(MYR_PLAIN) || !page_occluded())
#endif
            word = sieve();
    } else if (has_page) {
        uint bin = bucket_at(page_center());
        atomicAdd(counts[bin], header.count);
        word = WHOLE_KEY(page, header.count, bin);
    }
    return word;
}

void settle(uint entry) {
    uint number = entry % MARKED;
    uint key = key_of(page_numbers[number / MYR_PAGE_SIZE], number % MYR_PAGE_SIZE, (entry & CROSSING) != 0u);
    if (has(MYR_SEGMENT_OCCLUSION) && key != 0u)
        atomicOr(visible[number / 32u], 1u << number % 32u);
#ifdef LATE
    key = (entry & MARKED) != 0u ? 0u : key;
#endif
    if (key != 0u) {
        key += entry >> BUCKET_SHIFT;
        atomicOr(keys[(number >> STRETCH_BITS) * 32u + number % 32u], key << bitfieldExtract(number, 5, int(STRETCH_BITS) - 5) * 8u);
        atomicAdd(counts[key % KEY_FADING - 1u], 1u);
    }
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
}

uint whole_offset(uint own) {
    uint offset = 0u;
    for (uint p = 0u; p < own; p++)
        offset += only_if((keys[p] ^ keys[own]) % MYR_BINS == 0u, WHOLE_COUNT(keys[p]));
    return offset;
}

// Addition commutes, so the order in which work groups run does not show.
void add_to_sums(uint count) {
    Level level = first_level();
    tally[level.start + level.index * MYR_BINS + LANE] = count;
    while (count > 0u && level.size > MYR_SUM_RADIX) {
        level = next_level(level);
        atomicAdd(tally[level.start + level.index * MYR_BINS + LANE], count);
    }
}

void main() {
    counts[LANE % MYR_BINS] = 0u;
    visible[LANE % JOB_WORDS] = 0u;
    queued = 0u;
    barrier();
    load_job();
    if (LANE == 0u)
        works[JOB_INDEX].job = uvec4[](uvec4(job.set, job.view, job.flags, job.tested),
                                       uvec4(job.first_job, job.job_count, job.bucket_count, job.list),
                                       uvec4(job.first_order, job.order_count, job.first_part, 0u));
    keys[LANE] = first_keys();
    barrier();
    for (uint k = LANE; k < queued; k += MYR_PAGE_SIZE)
        settle(queue[k]);
    barrier();

    bool offsets = job.tested == 0u && LANE / MYR_WHOLE_PAGES == 1u;
    works[JOB_INDEX].keys[LANE] = offsets ? whole_offset(LANE % MYR_WHOLE_PAGES) : keys[LANE];
    if (LANE < MYR_BINS)
        add_to_sums(counts[LANE]);
    if (has(MYR_SEGMENT_OCCLUSION) && LANE < job.tested * MYR_HISTORY_WORDS)
        history[page_numbers[LANE / MYR_HISTORY_WORDS] * MYR_HISTORY_WORDS + LANE % MYR_HISTORY_WORDS] = visible[LANE];
}
