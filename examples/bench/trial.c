#include "bench/trial.h"

#include "common/headless.h"

enum { REPEATS = 3, HEADER = 16 };

void trial_note(trial *self, const char *name, double value, const char *unit) {
    self->results[self->steps].name = name;
    self->results[self->steps].unit = unit;
    self->results[self->steps++].value = value;
}

myr_camera trial_camera(const trial *self, const scene *world, camera *eye) {
    const settings *options = &self->run->options;
    *eye = scene_camera(world, options, 0);
    return (myr_camera){
        self->view, eye->view[0], eye->projection[0], {0, 0, options->width, options->height}};
}

static void *count_bytes(void *user, void *memory, size_t size) {
    trial *self = user;
    size_t *header = memory ? (size_t *)((uint8_t *)memory - HEADER) : NULL;
    self->bytes += size - (header ? *header : 0);
    self->most_bytes = self->bytes > self->most_bytes ? self->bytes : self->most_bytes;
    if (size == 0) {
        free(header);
        return NULL;
    }
    header = reallocate(header, size + HEADER, 1);
    *header = size;
    return (uint8_t *)header + HEADER;
}

static trial run_trial(const bench *run, const scene *world, trial_steps *steps) {
    trial made = {run}, *self = &made;
    myr_counters counters;
    myr_context_create(&(myr_context_desc){headless_get_proc, {count_bytes, die_on_error, self}},
                       &self->myr);
    myr_view_create(self->myr, NULL, &self->view);
    steps(self, world);
    myr_stats(self->myr, &counters);
    TIME("myr_context_destroy", myr_context_destroy(self->myr));
    trial_note(self, "CPU memory at its most", (double)self->most_bytes / 1e6, "MB");
    trial_note(self, "GPU memory at the end", (double)counters.gpu_bytes / 1e6, "MB");
    return made;
}

static trial quickest(const bench *run, const scene *world, trial_steps *steps) {
    trial best = run_trial(run, world, steps);
    for (int repeat = 1; repeat < REPEATS; repeat++) {
        const trial next = run_trial(run, world, steps);
        for (size_t s = 0; s < best.steps; s++)
            best.results[s].value = fmin(best.results[s].value, next.results[s].value);
    }
    return best;
}

void trial_compare(const bench *run, const char *name, const scene *world, trial_steps *steps) {
    scene tenth = *world;
    tenth.count = (world->count + 9) / 10;
    const trial small = quickest(run, &tenth, steps), large = quickest(run, world, steps);
    report_scene(name, world->count);
    for (size_t s = 0; s < large.steps; s++)
        report_scaling(large.results[s].name, small.results[s].value, large.results[s].value,
                       large.results[s].unit);
}
