/* Times a sequence of calls on an input, and on a tenth of it. Each runs until the GPU is done. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "bench/bench.h"

enum { MOST_STEPS = 32 };

typedef struct trial {
    const bench *run;
    myr_context *myr;
    myr_view view;
    size_t steps, bytes, most_bytes;
    struct {
        const char *name, *unit;
        double value;
    } results[MOST_STEPS];
} trial;

typedef void trial_steps(trial *self, const scene *world);

/* Each trial has a new context and a view. */
void trial_compare(const bench *run, const char *name, const scene *world, trial_steps *steps);
void trial_note(trial *self, const char *name, double value, const char *unit);

/* On the trial's view. It points into `eye`. */
myr_camera trial_camera(const trial *self, const scene *world, camera *eye);

/* For where the trial is called `self`. */
#define TIME(name, ...)                                                                            \
    do {                                                                                           \
        const double start = seconds_now();                                                        \
        __VA_ARGS__;                                                                               \
        glFinish();                                                                                \
        trial_note(self, name, (seconds_now() - start) * 1e3, "ms");                               \
    } while (0)

#define TIME_EACH(name, count, ...) TIME(name, for (uint32_t i = 0; i < (count); i++) __VA_ARGS__)

/* Runs a block twice and keeps the second times, which have no compiling in them. */
#define SECOND_TIME                                                                                \
    for (size_t turn = 0, kept = self->steps; turn < 2; self->steps = turn++ ? self->steps : kept)

/* vegetation_calls.c */
trial_steps many_points, many_tufts;

#endif
