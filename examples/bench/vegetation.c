/* Scattering, brushing, and flying over endless grass. */
#include "bench/bench.h"

#include "common/headless.h"

#include <myriad/grass.h>

enum { MAP_SIZE = 1024, FLIGHT_FRAMES = 600, STROKES = 41 };

#define FIELD_SIZE 512.0f
#define FLIGHT_SPEED 1.0f /* metres a frame */

typedef struct flight {
    const bench *run;
    scene world;
    myr_context *myr;
    myr_grass *grass;
    myr_view view;
} flight;

static double scatter_rate(const myr_scatter_desc *desc, myr_rect area) {
    double rates[5];
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        myr_points points;
        const double start = seconds_now();
        myr_scatter(desc, area, &points);
        rates[i] = (double)points.count / (seconds_now() - start) / 1e6;
        myr_points_free(&points);
    }
    return median(rates, COUNT_OF(rates));
}

static void begin(const flight *self) {
    myr_frame_begin(self->myr, NULL);
    myr_grass_update(self->grass, &(myr_grass_frame){.eye = {self->world.eye[0], self->world.eye[1],
                                                             self->world.eye[2]},
                                                     .wind = {.strength = 0.5f}});
}

static void fly(flight *self, uint64_t frame) {
    const settings *options = &self->run->options;
    self->world.eye[2] = -FLIGHT_SPEED * (float)frame;
    const camera eye = scene_camera(&self->world, options, 0);
    const myr_grass_light light = {
        {0.4f, 0.8f, 0.4f}, {2, 2, 2}, {0.4f, 0.5f, 0.7f}, .exposure = 1};
    begin(self);
    myr_cull(self->myr, &(myr_camera){self->view, eye.view[0], eye.projection[0]}, 1);
    target_begin(&self->run->surface, (const float[4]){0}, 1);
    glEnable(GL_DEPTH_TEST);
    myr_grass_draw(self->grass,
                   &(myr_grass_draw_desc){self->view, MYR_PHASE_BOTH, eye.clip[0], &light});
    glFinish();
}

static void report_flight(flight *self, uint64_t frames) {
    double *times = allocate(frames, sizeof *times);
    for (uint64_t frame = 0; frame < 8; frame++)
        fly(self, 0);
    wake_gpu(self->run);
    for (uint64_t frame = 0; frame < frames; frame++) {
        const double start = seconds_now();
        fly(self, frame);
        times[frame] = seconds_now() - start;
    }
    myr_counters counters;
    myr_stats(self->myr, &counters);
    const double middle = median(times, frames);
    report_figure("flying over endless grass: median frame", middle * 1e3, "ms");
    report_at_most("its slowest frame against that", times[frames - 1] / middle, "x", 2);
    report_at_most("its GPU memory", (double)counters.gpu_bytes / (1 << 20), "MiB", 64);
    free(times);
}

/* From the stroke to the grass having regrown on the GPU. */
static double stroke_ms(const flight *self, const myr_map *map) {
    double times[STROKES];
    for (int i = 0; i < STROKES; i++) {
        myr_rect changed;
        const double start = seconds_now();
        myr_map_brush(self->myr, map, &(myr_brush){{(float)i, 0}, 5, 0.5f}, &changed);
        myr_grass_refresh(self->grass, changed);
        begin(self);
        glFinish();
        times[i] = seconds_now() - start;
    }
    return median(times, STROKES) * 1e3;
}

void run_grass(const bench *run, const char *name) {
    const size_t count = run->options.count ? run->options.count : 6400000;
    const myr_rect area = {{-FIELD_SIZE / 2, -FIELD_SIZE / 2}, {FIELD_SIZE / 2, FIELD_SIZE / 2}};
    const hills land = hills_create(513, FIELD_SIZE, 3, 100, run->options.seed);
    uint8_t *densities =
        memset(allocate((size_t)MAP_SIZE * MAP_SIZE, 1), 255, (size_t)MAP_SIZE * MAP_SIZE);
    myr_grass_desc desc = {
        .endless = true,
        .rules = {.density = (float)count / (FIELD_SIZE * FIELD_SIZE),
                  .width = 0.036f,
                  .height = 0.7f,
                  .size_variation = 0.3f},
        .heights = {land.heights, land.side, land.side, area},
    };
    report_scene(name, count);
    report_at_least("scatter over a height map",
                    scatter_rate(&(myr_scatter_desc){{desc.heights}, desc.rules}, area), "M/s", 20);

    flight self = {run, {.eye = {0, 4, 0}, .forward = {0, -0.2f, -1}, .far = 300}};
    desc.rules.density_map = (myr_map){densities, MAP_SIZE, MAP_SIZE, area, MYR_TEXEL_UINT8};
    myr_context_create(&(myr_context_desc){headless_get_proc, {.on_error = die_on_error}},
                       &self.myr);
    myr_grass_create(self.myr, &desc, &self.grass);
    myr_view_create(self.myr, NULL, &self.view);
    report_flight(&self, run->options.count ? run->options.frames : FLIGHT_FRAMES);
    fly(&self, 0);
    report_at_most("a brush stroke 10 m across", stroke_ms(&self, &desc.rules.density_map), "ms",
                   1);
    myr_grass_destroy(self.grass);
    myr_context_destroy(self.myr);
    free(densities);
    free(land.heights);
}
