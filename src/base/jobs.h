/* Work that the host may share among its threads. */
#ifndef MYR_BASE_JOBS_H
#define MYR_BASE_JOBS_H

#include "base/env.h"

#define MYR_MOST_HOST_JOBS 16u
#define MYR_LEAST_HOST_JOB 16384u /* items */

typedef myr_result myr_job(myr_env *env, void *data, uint32_t index);

/* Runs up to MYR_MOST_HOST_JOBS, perhaps on the host's threads, each with an env of its own.
 * Returns and reports the first that failed. A single job is just called. */
myr_result myr_run_jobs(myr_env *env, myr_job *job, void *data, uint32_t count);

/* How many jobs to share `items` among, and where one's share starts. */
static inline uint32_t myr_job_count(size_t items) {
    return (uint32_t)MYR_MIN(MYR_MAX(items / MYR_LEAST_HOST_JOB, 1), MYR_MOST_HOST_JOBS);
}

static inline size_t myr_job_start(size_t items, uint32_t jobs, uint32_t index) {
    return (size_t)((uint64_t)items * index / jobs);
}

#endif
