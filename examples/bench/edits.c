/* Living scenes: adding, moving, streaming and searching. */
#include "bench/bench.h"

#include "bench_shaders.h"

enum { MOVED = 10000, TILE = 100000, TILES_KEPT = 8, REPEATS = 41, CHURN_FRAMES = 10000 };

typedef struct live {
    const bench *run;
    scene world;
    myriad_method *way;
    myr_instance *handles;
    rng random;
    bool by_matrix; /* moves give whole matrices, not positions */
} live;

static void open_live(live *self, const bench *run, size_t times, myriad_options with) {
    settings options = run->options;
    options.count = (options.count ? options.count : 1 << 20) * times;
    *self = (live){run, scene_create("sparse", &options), .random = {options.seed}};
    self->way = myriad_create(run, &self->world, with);
    self->handles = allocate(self->world.count, sizeof *self->handles);
    for (uint32_t id = 0; id < self->world.count; id++)
        myr_set_handle(self->way->myr, self->way->sets[0], id, &self->handles[id]);
}

static void close_live(live *self) {
    self->way->base.destroy(&self->way->base);
    scene_destroy(&self->world);
    free(self->handles);
}

static myr_model model_of(const live *self) {
    myr_set_info info;
    myr_set_describe(self->way->myr, self->way->sets[0], &info);
    return info.model;
}

/* From the call to the instances being on the GPU, in millions a second. */
static double add_rate(const live *self, myr_format format) {
    myr_context *myr = self->way->myr;
    const myr_instances instances = things_as_instances(self->world.things, self->world.count);
    double times[5];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        myr_set set;
        myr_set_create(myr, &(myr_set_desc){model_of(self), {format}}, &set);
        const double start = seconds_now();
        myr_set_add(myr, set, &instances, NULL);
        myr_frame_begin(myr, NULL);
        glFinish();
        times[i] = seconds_now() - start;
        myr_set_destroy(myr, set);
        myr_frame_begin(myr, NULL);
    }
    return (double)instances.count / median(times, COUNT_OF(times)) / 1e6;
}

static myr_instances as_moves(const live *self, size_t count, vec3 *positions, mat4 *matrices) {
    return (myr_instances){count,
                           {self->by_matrix ? NULL : positions},
                           .matrices = {self->by_matrix ? matrices : NULL}};
}

/* Moves scattered instances by up to `step` on each axis, wrapping at the scene's edge. Returns
 * the render thread's time for the edit and its commit. */
static double move_some(live *self, float step) {
    static myr_instance handles[MOVED];
    static vec3 positions[MOVED];
    static mat4 matrices[MOVED];
    const size_t count = self->world.count < MOVED ? self->world.count : MOVED;
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = (uint32_t)(random_bits(&self->random) % self->world.count);
        float *position = self->world.things[id].position;
        handles[i] = self->handles[id];
        for (int k = 0; k < 3; k++) {
            const float moved = position[k] + random_between(&self->random, -step, step);
            positions[i][k] = position[k] =
                fabsf(moved) > 1024 ? moved - copysignf(2048, moved) : moved;
        }
        if (self->by_matrix)
            thing_matrix(&self->world.things[id], matrices[i][0]);
    }
    const myr_instances moves = as_moves(self, count, positions, matrices);
    const double start = seconds_now();
    myr_set_update(self->way->myr, self->way->sets[0], handles, &moves);
    myr_frame_begin(self->way->myr, NULL);
    return seconds_now() - start;
}

static double move_ms(live *self, float step) {
    double times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        times[i] = move_some(self, step);
        glFinish();
    }
    return median(times, REPEATS) * 1e3;
}

/* The wall time to give every instance a new position and cull. `append` stands in if it is set.
 * Each method starts from a tight array of what it takes. */
static double move_all_ms(live *self, method *append) {
    vec3 *moved = allocate(self->world.count, sizeof *moved);
    mat4 *matrices = allocate(self->world.count, sizeof *matrices);
    const myr_instances moves = as_moves(self, self->world.count, moved, matrices);
    method *way = append ? append : &self->way->base;
    double times[11];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        const camera eye = scene_camera(&self->world, &self->run->options, i);
        for (size_t t = 0; t < self->world.count; t++) {
            self->world.things[t].position[0] += 0.1f;
            glm_vec3_copy(self->world.things[t].position, moved[t]);
            if (self->by_matrix)
                thing_matrix(&self->world.things[t], matrices[t][0]);
        }
        const double start = seconds_now();
        if (append)
            baseline_upload(append, &self->world);
        else
            myr_set_update(self->way->myr, self->way->sets[0], NULL, &moves);
        way->cull(way, &eye);
        glFinish();
        times[i] = seconds_now() - start;
    }
    free(moved);
    free(matrices);
    return median(times, COUNT_OF(times)) * 1e3;
}

typedef struct streaming {
    const char *name;
    bool reserved, streamed;
} streaming;

/* A worker's job, which is not timed. */
static myr_batch *make_tile(const live *self, myr_format format, size_t count, size_t place) {
    thing *things = allocate(count, sizeof *things);
    for (size_t i = 0; i < count; i++) {
        things[i] = self->world.things[i];
        glm_vec3_scale(things[i].position, 0.1f, things[i].position);
        things[i].position[2] -= 205 * (float)place;
    }
    const myr_instances instances = things_as_instances(things, count);
    myr_batch *batch = NULL;
    myr_batch_create(&(myr_hooks){.on_error = die_on_error}, &(myr_storage){format}, &instances,
                     &batch);
    free(things);
    return batch;
}

/* As soon as a tile is drawn, the next comes and the oldest goes. Times are the render thread's,
 * for that and the frame's cull. */
static void run_streaming(const bench *run, myr_format format, streaming how) {
    enum { FRAMES = 100 };
    live self;
    open_live(&self, run, 1, (myriad_options){.storage = {format}});
    myr_context *myr = self.way->myr;
    const size_t count = self.world.count < TILE ? self.world.count : TILE;
    const camera eye = scene_camera(&self.world, &run->options, 0);
    myr_reserve(myr, &(myr_storage){format},
                how.reserved ? self.world.count + (TILES_KEPT + 1) * count : 0);
    measure_cull(run, &self.world, &self.way->base);
    myr_set tiles[TILES_KEPT] = {0};
    myr_set_info newest = {0};
    double times[FRAMES];
    size_t made = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        const size_t place = made % TILES_KEPT;
        myr_batch *batch = newest.streaming ? NULL : make_tile(&self, format, count, place);
        const double start = seconds_now();
        if (batch && made++ >= TILES_KEPT)
            myr_set_destroy(myr, tiles[place]);
        if (batch)
            myr_set_create(myr, &(myr_set_desc){model_of(&self), .batch = batch, how.streamed},
                           &tiles[place]);
        self.way->base.cull(&self.way->base, &eye);
        times[frame] = (seconds_now() - start) * 1e3;
        myr_set_describe(myr, tiles[(made - 1) % TILES_KEPT], &newest);
        glFinish();
    }
    report_scene(how.name, count);
    report_figure("frames for each tile", (double)FRAMES / (double)made, "");
    report_figure("the median frame", median(times, FRAMES), "ms");
    report_at_most("the slowest frame", times[FRAMES - 1], "ms", 1);
    close_live(&self);
}

static void run_moves(const bench *run) {
    live self;
    open_live(&self, run, 1, (myriad_options){.workers = true});
    report_at_least("bulk add, full, with 8 threads", add_rate(&self, MYR_FORMAT_FULL), "M/s", 20);
    report_at_least("bulk add, compact, with 8 threads", add_rate(&self, MYR_FORMAT_COMPACT), "M/s",
                    20);
    close_live(&self);
    open_live(&self, run, 1, (myriad_options){0});
    report_at_least("bulk add, full", add_rate(&self, MYR_FORMAT_FULL), "M/s", 20);
    report_at_least("bulk add, compact", add_rate(&self, MYR_FORMAT_COMPACT), "M/s", 20);
    report_at_least("bulk add, plain", add_rate(&self, MYR_FORMAT_PLAIN), "M/s", 20);
    const double small = move_ms(&self, 1);
    report_at_most("moving 10,000 by up to 1 unit", small, "ms", 0.5);
    self.by_matrix = true;
    report_figure("the same with matrices", move_ms(&self, 1), "ms");
    self.by_matrix = false;
    report_figure("moving 10,000 by up to 30 units", move_ms(&self, 30), "ms");
    report_figure("moving 10,000 to anywhere", move_ms(&self, 1024), "ms");
    report_figure("moving all of a sorted set, and culling", move_all_ms(&self, NULL), "ms");
    close_live(&self);
    open_live(&self, run, 1, (myriad_options){.storage.keep_previous = true});
    report_figure("moving 10,000 by up to 1 unit, with keep_previous", move_ms(&self, 1), "ms");
    close_live(&self);
    open_live(&self, run, 10, (myriad_options){0});
    report_at_most("ray query, in ten times as many", myriad_ray_us(self.way), "us", 50);
    report_at_most("moving 10,000, in ten times as many, against in one", move_ms(&self, 1) / small,
                   "x", 2);
    close_live(&self);
}

static void run_plain(const bench *run) {
    live self;
    open_live(&self, run, 1, (myriad_options){.storage = {MYR_FORMAT_PLAIN}});
    method *append = baseline_append(&self.world, APPEND);
    const double uploading = move_all_ms(&self, append);
    report_figure("uploading all matrices, and append", uploading, "ms");
    report_at_most("moving all of a plain set, and culling", move_all_ms(&self, NULL), "ms",
                   uploading);
    self.by_matrix = true;
    report_figure("moving all of it with matrices", move_all_ms(&self, NULL), "ms");
    append->destroy(append);
    const uint32_t count = (uint32_t)self.world.count;
    close_live(&self);

    open_live(&self, run, 1, (myriad_options){.storage.gpu_capacity = count});
    append = baseline_append(&self.world, APPEND);
    check_depth(run, &self.world, append, &self.way->base, false);
    const GLuint writer =
        compute_create(SOURCES(glsl_of(self.way->myr, MYR_GLSL_COMPUTE), write_comp));
    myr_frame_begin(self.way->myr, NULL);
    glUseProgram(writer);
    myr_set_dispatch(self.way->myr, self.way->sets[0], (count + 255) / 256, 1, 1);
    const double ours = measure_cull(run, &self.world, &self.way->base).cull_us;
    report_figure("culling a GPU-written set", ours, "us");
    report_at_least("the same against append",
                    measure_cull(run, &self.world, append).cull_us / ours, "x", 2);
    glDeleteProgram(writer);
    append->destroy(append);
    close_live(&self);
}

/* Every frame 10,000 instances move: by up to 30 units, or on every fourth frame to anywhere. */
static void run_churn(const bench *run) {
    live self;
    open_live(&self, run, 1, (myriad_options){0});
    const timing fresh = measure_cull(run, &self.world, &self.way->base);
    myr_counters before, after;
    myr_stats(self.way->myr, &before);
    const uint64_t frames = run->options.count ? run->options.frames : CHURN_FRAMES;
    double *times = allocate(frames, sizeof *times);
    for (uint64_t frame = 0; frame < frames; frame++)
        times[frame] = move_some(&self, frame % 4 ? 30 : 1024);
    const timing churned = measure_cull(run, &self.world, &self.way->base);
    myr_stats(self.way->myr, &after);
    report_at_most("cull after 10,000 frames of churn, against fresh",
                   churned.cull_us / fresh.cull_us, "x", 1.2);
    report_figure("GPU memory after them, against fresh",
                  (double)after.gpu_bytes / (double)before.gpu_bytes, "x");
    report_figure("their median frame", median(times, frames) * 1e3, "ms");
    report_figure("their slowest frame", times[frames - 1] * 1e3, "ms");
    free(times);
    close_live(&self);
}

void run_edits(const bench *run, const char *name) {
    report_scene(name, run->options.count ? run->options.count : 1 << 20);
    if (strcmp(name, "churn") == 0) {
        run_churn(run);
    } else {
        run_moves(run);
        run_plain(run);
        run_streaming(run, MYR_FORMAT_FULL, (streaming){"full tiles, streamed", true, true});
        run_streaming(run, MYR_FORMAT_COMPACT, (streaming){"compact tiles, streamed", true, true});
        run_streaming(run, MYR_FORMAT_FULL, (streaming){"full tiles, each at once", true});
        run_streaming(run, MYR_FORMAT_COMPACT, (streaming){"compact tiles, each at once", true});
        run_streaming(run, MYR_FORMAT_FULL,
                      (streaming){"full tiles, streamed, with nothing reserved", false, true});
    }
}
