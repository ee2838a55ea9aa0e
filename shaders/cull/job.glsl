// What both cull passes share: a work group takes a job, which is some pages of one segment.
//
// At a million instances, a pass lasts as long as one work group does: its chain of dependent loads,
// and the fetching of its code, which starts in no cache. So both are kept short.
#include "pass.glsl"

#define MYR_RECORDS_BINDING MYR_BIND_RECORDS
#define MYR_PAGES_BINDING MYR_BIND_PAGES
#define MYR_SETS_BINDING MYR_BIND_SETS
#include "records.glsl"

layout(local_size_x = MYR_PAGE_SIZE) in;

struct Job {
    uint set, view, flags;
    uint tested;                             // pages; 0 if they are whole
    uint first_job, job_count, bucket_count; // these and the rest are the segment's
    uint list;                               // where it starts; in the late pass, where it ends
    uint first_order, order_count, first_part;
};

// What the first pass leaves for the second. A key is 0, or an instance's bin + 1 with perhaps
// KEY_FADING: it is in the next LOD's bin too. A lane has a byte for each of its instances, and a
// whole page has a word to itself; a second one says how many of the job's come before it in its bin.
struct Work {
    uvec4 job[3];
    uint pages[MYR_PAGE_SIZE / 32u];
    uint keys[MYR_PAGE_SIZE];
};

#define KEY_FADING 128u
#define WHOLE_KEY(page, count, bin) ((page) << 16 | (count) << 6 | (bin))
#define WHOLE_COUNT(key) ((key) % 0x10000u / MYR_BINS)

layout(std140, binding = 0) uniform Views { myr_gpu_view views[MYR_PASS_VIEWS]; };
layout(std430, binding = MYR_BIND_PLAN) readonly buffer Plan { uint plan[]; };
layout(std430, binding = MYR_BIND_SCRATCH) buffer Scratch { Work works[]; };
layout(std430, binding = MYR_BIND_TALLY) buffer Tally { uint tally[]; };

// A job's instances are numbered through its tested pages. Each 32 lanes take a stretch of them, in
// one, two or four turns.
#define LANE gl_LocalInvocationID.x
#define STRETCH_BITS (5u + min(job.tested - 1u, 2u))
#define LANE_FIRST ((LANE / 32u << STRETCH_BITS) + LANE % 32u)
#define JOB_WORDS (MYR_TESTED_PAGES * MYR_HISTORY_WORDS) // with a bit for each instance

#define JOB_INDEX (pass.first_job + gl_WorkGroupID.x)
#ifdef ONE_VIEW
#define VIEW views[0]
#else
#define VIEW views[job.view]
#endif
#define SET myr_sets[job.set]
#define SPACE myr_sets[myr_space_of(job.set, job.flags)].space

myr_gpu_pass pass;
Job job;

// A lean program leaves out what most waves do not need: the pass names those flags. Larger pieces
// are also left to the preprocessor, since even dead code takes time to compile.
#ifdef LEAN
#define has(flag) (((flag) & ~LEFT_OUT) != 0u && (job.flags & (flag) & ~LEFT_OUT) != 0u)
#else
#define has(flag) ((job.flags & (flag)) != 0u)
#endif

// One level of a segment's sums: the first has a row of bins for each job, and each further one a
// row for every 16 of the last. `index` is the row that takes in this job.
struct Level {
    uint start, size, index, next_start;
};

Level first_level() {
    return Level(pass.counts + job.first_job * MYR_BINS, job.job_count, JOB_INDEX - job.first_job,
                 pass.sums + job.first_job / MYR_JOBS_PER_SUM_ROW * MYR_BINS);
}

Level next_level(Level level) {
    uint size = (level.size + MYR_SUM_RADIX - 1u) / MYR_SUM_RADIX;
    return Level(level.next_start, size, level.index / MYR_SUM_RADIX, level.next_start + size * MYR_BINS);
}

// Bins run by LOD, then fading or not, then mirrored or not, then near to far.
uint variant_bits() {
    return uint(has(MYR_SET_MIRRORS)) + uint(has(MYR_SET_FADES));
}

uint bins_per_lod() {
    return job.bucket_count << variant_bits();
}

mat3 basis_of(MyrStored stored) {
    return myr_turn(SPACE, job.flags, myr_basis(job.flags, stored));
}

vec3 position_of(MyrStored stored) {
    return myr_place(SPACE, job.flags, stored.high, stored.low);
}

// Every pass must make the same choices from these, to the bit.
float distance_between(vec3 a, vec3 b) {
    precise vec3 apart = a - b;
    precise float squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
    return sqrt(squared);
}

#ifndef LEAN
// How far past the switch into `lod` an instance is, as a share of the switch's distance.
// Hysteresis needs no state for each instance: a switch is measured from an eye that trails the
// camera by a share of the switch's distance.
float past_switch(uint lod, vec3 position, float stretch) {
    precise float threshold = SET.lod_thresholds[lod] * VIEW.lod_scale;
    if (has(MYR_SET_LOD_BY_ERROR)) {
        threshold *= stretch * VIEW.error_scale;
        if (VIEW.lod_by_distance == 0.0)
            return 1.0 / threshold - 1.0;
        threshold = (threshold + stretch * SET.lod_reach) * VIEW.lag_scale;
    }
    int octave = int(floatBitsToUint(threshold) >> 23) - 127 - MYR_LOD_FIRST_OCTAVE;
    vec3 eye = VIEW.lod_eyes[clamp(octave, 0, int(MYR_LOD_OCTAVES) - 1)].xyz;
    precise float beyond = distance_between(position, eye) - threshold;
    return beyond / max(threshold, 1e-30);
}
#endif
