#include "base/jobs.h"

typedef struct crew {
    myr_job *job;
    void *data;
    myr_env envs[MYR_MOST_HOST_JOBS];
    myr_result results[MYR_MOST_HOST_JOBS];
} crew;

static void run_one(void *data, uint32_t index) {
    crew *team = data;
    team->results[index] = team->job(&team->envs[index], team->data, index);
}

myr_result myr_run_jobs(myr_env *env, myr_job *job, void *data, uint32_t count) {
    if (count == 1 || !env->hooks.run_jobs) {
        for (uint32_t i = 0; i < count; i++)
            MYR_TRY(job(env, data, i));
        return MYR_OK;
    }
    crew team = {job, data};
    for (uint32_t i = 0; i < count; i++)
        team.envs[i].hooks = (myr_hooks){env->hooks.reallocate, .user = env->hooks.user};
    env->hooks.run_jobs(env->hooks.user, run_one, &team, count);
    for (uint32_t i = 0; i < count; i++)
        if (team.results[i] != MYR_OK)
            return MYR_FAIL(env, team.results[i], "%s", team.envs[i].message);
    return MYR_OK;
}
