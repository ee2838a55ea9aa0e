// What the CPU planned, for both cull passes: a work group takes a job of one segment.
#include "pass.glsl"

#define MYR_RECORDS_BINDING MYR_BIND_RECORDS
#define MYR_PAGES_BINDING MYR_BIND_PAGES
#define MYR_SETS_BINDING MYR_BIND_SETS
#include "records.glsl"

layout(local_size_x = MYR_PAGE_SIZE) in;

layout(std140, binding = 0) uniform Views { myr_gpu_view views[MYR_PASS_VIEWS]; };
layout(std430, binding = MYR_BIND_PLAN) readonly buffer Plan { uint plan[]; };
layout(std430, binding = MYR_BIND_SCRATCH) buffer Scratch { uint scratch[]; };
layout(std430, binding = MYR_BIND_TALLY) buffer Tally { uint tally[]; };

#define LANE gl_LocalInvocationID.x
#define VIEW views[view]
#define SET myr_sets[set]
#define SPACE myr_sets[myr_space_of(set, flags)].space

// A key is 0, or an instance's bin + 1 with perhaps this bit: it is in the next LOD's bin too. A
// lane has a word of them, one for each of the job's pages. A whole page has a word to itself.
#define KEY_FADING 128u
#define WHOLE_KEY(page, count, bin) ((page) << 16 | (count) << 6 | (bin))

myr_gpu_pass pass;
myr_gpu_segment segment, next_segment;
uint set, view, flags;
uint job, first_job, job_count; // the last two are the segment's
uint first_page, page_count;    // the job's
bool whole;

myr_gpu_segment load_segment(uint index) {
    myr_gpu_segment value;
    uint at = pass.segments + index * MYR_SEGMENT_WORDS;
#define MYR_WORDS plan
    MYR_SEGMENT_FIELDS(MYR_LOAD)
    return value;
}

uint plan_half(uint start, uint index) {
    return plan[start + index / 2u] >> 16u * (index % 2u) & 0xffffu;
}

// Past the job's last page, that page again.
uint page_at(uint index) {
    return plan_half(pass.pages, first_page + min(index, page_count - 1u));
}

void load_job() {
    pass = load_pass();
    job = pass.first_job + gl_WorkGroupID.x;
    uint index = plan_half(pass.jobs, job);
    segment = load_segment(index);
    next_segment = load_segment(index + 1u);
    set = segment.view_and_set & 0xffffu;
    view = segment.view_and_set >> 16;
    flags = SET.flags & VIEW.kept_flags | VIEW.added_flags;
    first_job = segment.range_and_job & 0xffffu;
    job_count = (next_segment.range_and_job & 0xffffu) - first_job;

    uint place = job - first_job;
    uint testing = (segment.first_whole - segment.first_tested + MYR_TESTED_PAGES - 1u) / MYR_TESTED_PAGES;
    whole = place >= testing;
    first_page = whole ? segment.first_whole + (place - testing) * MYR_WHOLE_PAGES
                       : segment.first_tested + place * MYR_TESTED_PAGES;
    page_count = whole ? min(next_segment.first_tested - first_page, MYR_WHOLE_PAGES)
                       : min(segment.first_whole - first_page, MYR_TESTED_PAGES);
}

// Code that is never run still takes registers, and so work groups off the GPU. A lean program
// leaves out what most waves do not need: the pass names those flags.
bool has(uint flag) {
#ifdef LEAN
    flag &= ~LEFT_OUT;
#endif
    return (flags & flag) != 0u;
}

uint counts_at(uint of_job) {
    return of_job * MYR_COUNT_WORDS;
}

uint keys_at() {
    return pass.job_count * MYR_COUNT_WORDS + job * MYR_KEY_WORDS;
}

uint first_sum_row() {
    return first_job / MYR_JOBS_PER_SUM_ROW;
}

// Bins run by LOD, then fading or not, then mirrored or not, then near to far.
uint bucket_count() {
    uint shared_out = MYR_BINS >> uint(has(MYR_SET_MIRRORS)) + uint(has(MYR_SET_FADES));
    return has(MYR_SET_LODS) ? uint((float(shared_out) + 0.5) / float(SET.lod_count)) : shared_out;
}

uint bins_per_fade() {
    return bucket_count() << uint(has(MYR_SET_MIRRORS));
}

uint bins_per_lod() {
    return bins_per_fade() << uint(has(MYR_SET_FADES));
}

MyrStored load_instance(uint page, uint index) {
    return myr_load(flags, set, myr_pages[page], index);
}

mat3 basis_of(MyrStored stored) {
    return myr_turn(SPACE, flags, myr_basis(flags, stored));
}

vec3 position_of(MyrStored stored) {
    return myr_place(SPACE, flags, stored.high, stored.low);
}

// Every pass must make the same choices from these, to the bit.
float distance_between(vec3 a, vec3 b) {
    precise vec3 apart = a - b;
    precise float squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
    return sqrt(squared);
}

// How far past the switch into `lod` an instance is, as a share of the switch's distance.
// Hysteresis needs no state for each instance: a switch is measured from an eye that trails the
// camera by a share of the switch's distance.
float past_switch(uint lod, vec3 position, float stretch) {
    precise float threshold = SET.lod_thresholds[lod] * VIEW.lod_scale;
    if (has(MYR_SET_LOD_BY_ERROR)) {
        threshold *= stretch * VIEW.error_scale;
        if ((VIEW.flags & MYR_VIEW_LOD_PARALLEL) != 0u)
            return 1.0 / threshold - 1.0;
        threshold = (threshold + stretch * SET.lod_reach) * VIEW.lag_scale;
    }
    int octave = int(floatBitsToUint(threshold) >> 23) - 127 - MYR_LOD_FIRST_OCTAVE;
    vec3 eye = VIEW.lod_eyes[clamp(octave, 0, int(MYR_LOD_OCTAVES) - 1)].xyz;
    precise float beyond = distance_between(position, eye) - threshold;
    return beyond / max(threshold, 1e-30);
}
