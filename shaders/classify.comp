// The first cull pass: gives each of a job's instances a bin or none, and counts the bins. A sieve
// settles most of them from their first row alone, and queues the rest for the exact test, so that
// no wave runs that for the sake of one lane.
#define LEFT_OUT MYR_SET_ELABORATE
#include "verdict.glsl"

// For each instance: before the early pass, whether it was visible last time; after, whether the
// early phase draws it.
layout(std430, binding = MYR_BIND_HISTORY) buffer History { uint history[]; };

// An entry in the queue has these above the instance's number, and then its bucket.
#define MARKED 0x400u
#define CROSSING 0x800u
#define BUCKET_SHIFT 12u

shared uint counts[MYR_BINS];
shared uint keys[MYR_PAGE_SIZE];
shared uint queue[MYR_TESTED_PAGES * MYR_PAGE_SIZE], queued;
shared uint visible[JOB_WORDS];
shared uint page_numbers[MYR_TESTED_PAGES];

uint page;      // this lane's
bool has_page;  // if not, `page` is any of the segment's
vec2 to_bucket; // a scale and a bias, on a depth or on the logarithm of a squared distance

uint plan_half(uint start, uint index) {
    return plan[start + index / 2u] >> 16u * (index % 2u) & 0xffffu;
}

bool is_format(uint format) {
    return (job.flags & MYR_FORMAT_MASK) == format;
}

bool is_parallel() {
    return (VIEW.flags & MYR_VIEW_PARALLEL) != 0u;
}

void find_page(myr_gpu_segment segment, uint end) {
    uint place = JOB_INDEX - job.first_job, size = segment.view_and_set >= MYR_SPREAD ? 1u : MYR_TESTED_PAGES;
    uint first = segment.first_tested + place * size;
    bool whole = first >= segment.first_whole;
    job.tested = whole ? 0u : min(segment.first_whole - first, size);
    // Whole jobs are counted from the segment's end, which spares a division.
    uint first_whole = end - (job.job_count - place) * MYR_WHOLE_PAGES + LANE;
    uint index = whole ? first_whole : first + LANE_PAGE;
    has_page = whole ? LANE < MYR_WHOLE_PAGES && int(index - segment.first_whole) >= 0 : LANE_PAGE < job.tested;
    page = plan_half(pass.pages, has_page ? index : segment.first_tested);
}

void load_job() {
    pass = load_pass();
    job.segment = plan_half(pass.jobs, JOB_INDEX);
    myr_gpu_segment segment = load_segment(job.segment), next = load_segment(job.segment + 1u);
    job.set = segment.view_and_set & 0xffffu;
    job.view = segment.view_and_set >> 16 & MYR_PASS_VIEWS - 1u;
    job.flags = SET.flags & VIEW.kept_flags | VIEW.added_flags;
    job.first_job = segment.range_and_job & 0xffffu;
    job.job_count = (next.range_and_job & 0xffffu) - job.first_job;
    job.bucket_count = MYR_BINS >> variant_bits();
    if (has(MYR_SET_LODS))
        job.bucket_count /= SET.lod_count;
    find_page(segment, next.first_tested);

    vec2 range = vec2(segment.range_and_job >> 16 & 0xffu, segment.range_and_job >> 24) - 127.0;
    range = is_parallel() ? VIEW.far_depth - vec2(1.0, 0.0) : range;
    to_bucket = vec2(1.0, -range.x) * float(job.bucket_count) / (range.y - range.x);
}

uint bucket_at(vec3 position) {
    vec3 away = position - VIEW.eye;
    float depth = dot(VIEW.to_depth.xyz, position) + VIEW.to_depth.w, octaves = log2(dot(away, away) + 1e-30);
    return min(uint(clamp((is_parallel() ? depth : octaves) * to_bucket.x + to_bucket.y, 0.0, 64.0)), job.bucket_count - 1u);
}

vec3 center_of(myr_gpu_page header) {
    return myr_place(SPACE, job.flags, header.least, 0.5 * (header.most - header.least));
}

#ifdef LATE
bool page_occluded(myr_gpu_page header) {
    vec3 half_size = 0.5 * (header.most - header.least);
    mat3 axes = mat3(half_size.x, 0.0, 0.0, 0.0, half_size.y, 0.0, 0.0, 0.0, half_size.z);
    float margin = header.stretch * SET.reach + SET.step + MYR_ROUNDING * length(half_size);
    return occluded(center_of(header), myr_turn(SPACE, job.flags, axes), margin * SPACE.stretch + SET.margin, false);
}
#endif

// How far a sphere about a pivot could be moved against the plane that it is nearest to leaving by.
// Unused planes keep everything, and any past the sixth are left to the exact test.
float clearance(vec3 position, float radius, float draw_distance) {
    float lowest = draw_distance - distance(position, VIEW.lod_eye), size = sum_of_sizes(position) + 3.0 * radius;
    for (uint plane = 0u; plane < 6u; plane++)
        lowest = min(lowest, height_over(plane, position) + VIEW.most_slacks[plane / 4u][plane % 4u] * size);
    return lowest;
}

uint instances_in(myr_gpu_page header) {
    uint earlier = is_format(MYR_PLAIN) ? uint(header.window.x) : 0u;
    uint total = is_format(MYR_PLAIN) ? myr_pages[page - earlier].count : header.count;
    return total - min(total, earlier * MYR_PAGE_SIZE);
}

// Returns the keys that it is sure of.
uint sieve(myr_gpu_page header) {
    uint index = LANE_FIRST % MYR_PAGE_SIZE, end = min(instances_in(header), index + 128u), word = 0u;
    uvec4 next = myr_rows[header.places + (index < end ? index : 0u)];
    bool compact = is_format(MYR_COMPACT), plain = is_format(MYR_PLAIN);
    bool few_planes = VIEW.plane_count <= 6u;
    bool decides = !has(MYR_SET_ELABORATE) && VIEW.least_size == 0.0 && header.irregular == 0u;
    myr_gpu_space space = SPACE;
    float step = SET.step, draw_distance = SET.draw_distance, reach = SET.reach * space.stretch;
    uvec3 window = uvec3(header.window) << MYR_WINDOW_BITS;
    vec3 offset = vec3(header.window) * (float(1u << MYR_WINDOW_BITS) * step) - space.anchor_high;
    // This covers the low parts of the position and the anchor, which are left out, and rounding.
    float slope = MYR_ROUNDING * space.stretch;
    float margin = SET.margin + slope * (sum_of_sizes(space.anchor_high) + 2e5 * step) + (draw_distance < 3e38 ? 1e-4 * draw_distance : 0.0);

    for (uint shift = 0u; index < end; index += 32u, shift += 8u) {
        uvec4 place = next;
        next = myr_rows[header.places + min(index + 32u, end - 1u)];
        bool marked = has(MYR_SEGMENT_OCCLUSION) && (history[page * MYR_HISTORY_WORDS + index / 32u] >> index % 32u & 1u) != 0u;
        vec3 position = compact ? vec3(uvec3(place.x, place.x >> 16, place.y) - window & 0xffffu) * step : uintBitsToFloat(place.xyz);
        position += offset;
        uint tag = plain ? place.w : 0u;
        float stretch = header.stretch + uintBitsToFloat((tag & MYR_MIRRORED - 1u) << MYR_STRETCH_SHIFT);
        float radius = stretch * reach + (sum_of_sizes(position) * slope + margin);
        position = space.basis * position;
        float lowest = clearance(position, radius, draw_distance);
        uint bucket = bucket_at(position);

        // An invalid record may hold anything, and is queued to be counted.
        bool inside = lowest > radius && few_planes, outside = tag >= MYR_HIDDEN || lowest < -radius && tag < MYR_INVALID;
#ifndef LATE
        outside = outside || marked != has(MYR_SEGMENT_OCCLUSION);
#endif
        if (inside && decides && tag < MYR_MIRRORED) {
            atomicAdd(counts[bucket], 1u);
            word |= bucket + 1u << shift;
        } else if (!outside) {
            queue[atomicAdd(queued, 1u)] = bucket << BUCKET_SHIFT | (inside ? 0u : CROSSING) | (marked ? MARKED : 0u) | LANE_PAGE << MYR_PAGE_BITS | index;
        }
    }
    return word;
}

uint first_keys() {
    myr_gpu_page header = myr_pages[page];
    if (!has_page)
        return 0u;
    if (job.tested > 0u) {
        page_numbers[LANE_PAGE] = page;
#ifdef LATE
        if (!is_format(MYR_PLAIN) && page_occluded(header))
            return 0u;
#endif
        return sieve(header);
    }
    uint bin = bucket_at(center_of(header));
    atomicAdd(counts[bin], header.count);
    return WHOLE_KEY(page, header.count, bin);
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
        atomicOr(keys[number / 128u * 32u + number % 32u], key << number / 32u % 4u * 8u);
        atomicAdd(counts[key % KEY_FADING - 1u], 1u);
    }
    if (has(MYR_SET_FADES) && key >= KEY_FADING)
        atomicAdd(counts[key % KEY_FADING - 1u + bins_per_lod()], 1u);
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
    if (LANE % 64u == 0u) {
        works[JOB_INDEX].job = uvec4[](uvec4(job.segment, job.set, job.view, job.flags),
                                       uvec4(job.first_job, job.job_count, job.bucket_count, job.tested));
        works[JOB_INDEX].pages[LANE_PAGE] = page;
    }
    keys[LANE] = first_keys();
    barrier();
    for (uint k = LANE; k < queued; k += MYR_PAGE_SIZE)
        settle(queue[k]);
    barrier();

    works[JOB_INDEX].keys[LANE] = keys[LANE];
    if (LANE < MYR_BINS)
        add_to_sums(counts[LANE]);
    if (has(MYR_SEGMENT_OCCLUSION) && LANE < job.tested * MYR_HISTORY_WORDS)
        history[page_numbers[LANE / MYR_HISTORY_WORDS] * MYR_HISTORY_WORDS + LANE % MYR_HISTORY_WORDS] = visible[LANE];
}
