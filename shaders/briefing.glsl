// Turns the CPU's plan into what one work group needs, in shared memory. At a million instances a
// pass costs what its longest chain of instructions does, so a few lanes do this for all.
#include "job.glsl"

// How to sieve one page: a position is at steps * scale + offset from the set's anchor.
struct Sheet {
    vec3 offset;
    float stretch; // 0 if plain
    uvec2 window;  // compact: what to take from x and y, and from z, to leave the steps
    uint row, count;
};

struct Sieve {
    float reach, margin, slope; // a radius: for each unit of stretch; fixed; for each of distance
    float bucket_scale, bucket_bias, last_bucket;
    uint page_count;
    bool decides; // whether an instance that is in the frustum needs no other test
};

shared myr_gpu_set staged_set;
shared myr_gpu_space staged_space;
shared myr_gpu_page headers[MYR_TESTED_PAGES];
shared uint page_numbers[MYR_WHOLE_PAGES]; // past the last page, that page again
shared Sheet sheets[MYR_TESTED_PAGES];
shared Sieve sieve;

#define SET staged_set
#define SPACE staged_space

float sum_of_sizes(vec3 v) {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

uint plan_half(uint start, uint index) {
    return plan[start + index / 2u] >> 16u * (index % 2u) & 0xffffu;
}

myr_gpu_segment load_segment(uint index) {
    myr_gpu_segment value;
    uint at = pass.segments + index * MYR_SEGMENT_WORDS;
#define MYR_WORDS plan
    MYR_SEGMENT_FIELDS(MYR_LOAD)
    return value;
}

// The first of the job's pages in the plan, how many they are, and whether they are whole.
uvec3 find_pages(myr_gpu_segment segment, myr_gpu_segment next) {
    uint place = JOB_INDEX - (segment.range_and_job & 0xffffu);
    bool spread = segment.view_and_set >= MYR_SPREAD;
    uint tested = segment.first_whole - segment.first_tested;
    uint testing = spread ? tested : (tested + MYR_TESTED_PAGES - 1u) / MYR_TESTED_PAGES;
    bool whole = place >= testing;
    uint size = whole ? MYR_WHOLE_PAGES : spread ? 1u : MYR_TESTED_PAGES;
    uint first = (whole ? segment.first_whole : segment.first_tested) + (whole ? place - testing : place) * size;
    return uvec3(first, min((whole ? next.first_tested : segment.first_whole) - first, size), whole);
}

void brief_page(uint set, uint flags, uvec3 pages) {
    uint number = plan_half(pass.pages, pages.x + min(LANE, pages.y - 1u));
    page_numbers[LANE] = number;
    if (LANE >= MYR_TESTED_PAGES)
        return;
    myr_gpu_page page = myr_pages[number];
    vec3 anchor = myr_sets[myr_space_of(set, flags)].space.anchor_high;
    uint format = flags & MYR_FORMAT_MASK, count = page.count;
    ivec3 window = format == MYR_COMPACT ? page.window : ivec3(0);
    vec3 offset = vec3(window) * float(1u << MYR_WINDOW_BITS) * myr_sets[set].step - anchor;
    if (format == MYR_PLAIN) {
        uint earlier = uint(page.window.x), total = myr_pages[number - earlier].count;
        count = total - min(total, earlier * MYR_PAGE_SIZE);
    }
    uvec3 bits = uvec3(window) << MYR_WINDOW_BITS & 0xffffu;
    headers[LANE] = page;
    sheets[LANE] = Sheet(offset, page.stretch, uvec2(bits.x | bits.y << 16, bits.z), page.places, LANE < pages.y ? count : 0u);
}

void brief_job(myr_gpu_segment segment, myr_gpu_segment next, uint set, uint view, uint flags, uvec3 pages) {
    uint first_job = segment.range_and_job & 0xffffu;
    uint shared_out = MYR_BINS >> uint((flags & MYR_SET_MIRRORS) != 0u) + uint((flags & MYR_SET_FADES) != 0u);
    float buckets = floor((float(shared_out) + 0.5) / float(max(myr_sets[set].lod_count, 1u)));
    job = Job(uvec4(0u), set, view, flags, pages.z, first_job, (next.range_and_job & 0xffffu) - first_job,
              segment.list, next.list, segment.first_order, next.first_order - segment.first_order,
              myr_sets[set].first_part, uint(buckets));

    bool parallel = (views[view].flags & MYR_VIEW_PARALLEL) != 0u;
    float nearest = float(segment.range_and_job >> 16 & 0xffu), farthest = float(segment.range_and_job >> 24);
    sieve.bucket_scale = parallel ? buckets : buckets / (farthest - nearest);
    sieve.bucket_bias = sieve.bucket_scale * (parallel ? 1.0 - views[view].far_depth : 127.0 - nearest);
    sieve.last_bucket = buckets - 1.0;
    sieve.page_count = pages.y;
    sieve.decides = !any(bvec3(flags & MYR_SET_ELABORATE, views[view].plane_count > 6u, views[view].least_size));
}

// The sieve leaves out the low parts of positions and of the anchor, and rounds in its own way.
void brief_radius(uint set, uint flags) {
    myr_gpu_space space = myr_sets[myr_space_of(set, flags)].space;
    float limit = myr_sets[set].draw_distance;
    float left_out = MYR_ROUNDING * (sum_of_sizes(space.anchor_high) + 2e5 * myr_sets[set].step) * space.stretch;
    staged_space = space;
    sieve.reach = myr_sets[set].reach * space.stretch;
    sieve.margin = myr_sets[set].margin + left_out + (limit < 3e38 ? 1e-4 * limit : 0.0);
    sieve.slope = MYR_ROUNDING * space.stretch;
}

// Lanes 32 apart work side by side on most GPUs.
void brief() {
    if (LANE >= 128u || LANE % 32u >= (LANE < 32u ? MYR_WHOLE_PAGES : 1u))
        return;
    uint index = plan_half(pass.jobs, JOB_INDEX);
    myr_gpu_segment segment = load_segment(index), next = load_segment(index + 1u);
    uint set = segment.view_and_set & 0xffffu, view = segment.view_and_set >> 16 & MYR_PASS_VIEWS - 1u;
    uint flags = myr_sets[set].flags & views[view].kept_flags | views[view].added_flags;
    uvec3 pages = find_pages(segment, next);
    if (LANE < 32u)
        brief_page(set, flags, pages);
    else if (LANE == 32u)
        brief_job(segment, next, set, view, flags, pages);
    else if (LANE == 64u)
        brief_radius(set, flags);
    else
        staged_set = myr_sets[set];
}
