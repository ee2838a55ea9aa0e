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
#define VIEW views[segment.view]
#define SET myr_sets[segment.set]
#define SPACE myr_sets[myr_space_of(segment.set, segment.flags)].space
#define PAGE myr_pages[page]

// A key is 0, or an instance's bin + 1 with perhaps this bit: it is in the next LOD's bin too.
#define KEY_FADING 128u

myr_gpu_pass pass;
myr_gpu_segment segment;

uint job, page;

// 0, or where the plan lists the job's whole pages: first how many << 16 | their instances, then
// for each, its number << 16 | its instances.
uint wholes;

#define MYR_WORDS plan

myr_gpu_segment load_segment(uint index) {
    myr_gpu_segment value;
    uint at = pass.segments + index * MYR_SEGMENT_WORDS;
    MYR_SEGMENT_FIELDS(MYR_LOAD)
    return value;
}

myr_gpu_order load_order(uint index) {
    myr_gpu_order value;
    uint at = pass.orders + index * MYR_ORDER_WORDS;
    MYR_ORDER_FIELDS(MYR_LOAD)
    return value;
}

void load_job() {
    pass = load_pass();
    job = pass.first_job + gl_WorkGroupID.x;
    uint word = plan[pass.jobs + job * MYR_JOB_WORDS];
    wholes = plan[pass.jobs + job * MYR_JOB_WORDS + 1u];
    wholes = wholes == 0u ? 0u : pass.wholes + wholes - 1u;
    page = word & 0xffffu;
    segment = load_segment(word >> 16);
}

// Code that is never run still takes registers, and so work groups off the GPU. A lean program
// leaves out what most waves do not need.
bool has(uint flag) {
#ifdef LEAN
    flag &= ~MYR_SET_ELABORATE;
#endif
    return (segment.flags & flag) != 0u;
}

uint counts_at(uint of_job) {
    return of_job * MYR_COUNT_WORDS;
}

uint keys_at() {
    return pass.job_count * MYR_COUNT_WORDS + job * MYR_KEY_WORDS;
}

// Bins run by LOD, then fading or not, then mirrored or not, then near to far.
uint bins_per_fade() {
    return segment.bucket_count << uint(has(MYR_SET_MIRRORS));
}

uint bins_per_lod() {
    return bins_per_fade() << uint(has(MYR_SET_FADES));
}

MyrStored load_instance() {
    return myr_load(segment.flags, segment.set, PAGE, LANE);
}

mat3 basis_of(MyrStored stored) {
    return myr_turn(SPACE, segment.flags, myr_basis(segment.flags, stored));
}

vec3 position_of(MyrStored stored) {
    return myr_place(SPACE, segment.flags, stored.high, stored.low);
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
