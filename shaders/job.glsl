// What both cull passes share: a work group takes a job, which is some pages of one segment.
#include "pass.glsl"

#define MYR_RECORDS_BINDING MYR_BIND_RECORDS
#define MYR_PAGES_BINDING MYR_BIND_PAGES
#define MYR_SETS_BINDING MYR_BIND_SETS
#include "records.glsl"

layout(local_size_x = MYR_PAGE_SIZE) in;

struct Job {
    uvec4 pages; // if they are tested
    uint set, view, flags, whole;
    uint first_job, job_count, list, list_end; // the rest are the segment's
    uint first_order, order_count, first_part, bucket_count;
};

// What the first pass leaves for the second. A key is 0, or an instance's bin + 1 with perhaps
// KEY_FADING: it is in the next LOD's bin too. A lane has a byte for each tested page, and a whole
// page has a word to itself.
struct Work {
    Job job;
    uvec4 counts[MYR_BINS / 4u];
    uint keys[MYR_PAGE_SIZE];
};

#define KEY_FADING 128u
#define WHOLE_KEY(page, count, bin) ((page) << 16 | (count) << 6 | (bin))

layout(std140, binding = 0) uniform Views { myr_gpu_view views[MYR_PASS_VIEWS]; };
layout(std430, binding = MYR_BIND_PLAN) readonly buffer Plan { uint plan[]; };
layout(std430, binding = MYR_BIND_SCRATCH) buffer Scratch { Work works[]; };
layout(std430, binding = MYR_BIND_TALLY) buffer Tally { uint tally[]; };

#define LANE gl_LocalInvocationID.x
#define JOB_INDEX (pass.first_job + gl_WorkGroupID.x)
#define VIEW views[job.view]

myr_gpu_pass pass;
shared Job job;

// Code that is never run still takes registers, and so work groups off the GPU. A lean program
// leaves out what most waves do not need: the pass names those flags.
#ifdef LEAN
#define has(flag) (((flag) & ~LEFT_OUT) != 0u && (job.flags & (flag) & ~LEFT_OUT) != 0u)
#else
#define has(flag) ((job.flags & (flag)) != 0u)
#endif

// Each level of the sums has a row of bins for every 16 rows of the one below; jobs are the first.
uint first_sum_row() {
    return job.first_job / MYR_JOBS_PER_SUM_ROW;
}

// Bins run by LOD, then fading or not, then mirrored or not, then near to far.
uint bins_per_fade() {
    return job.bucket_count << uint(has(MYR_SET_MIRRORS));
}

uint bins_per_lod() {
    return bins_per_fade() << uint(has(MYR_SET_FADES));
}
