/* The benchmark's scenes and methods. docs/performance.md describes both. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "common/cascades.h"
#include "common/graphics.h"
#include "common/landscape.h"

enum { MOST_VIEWS = 16 };

typedef struct settings {
    uint64_t count, seed, frames; /* a count of 0 is each scene's own */
    int width, height;
    const char *instances, *model;
} settings;

typedef struct scene {
    const char *name;
    thing *things; /* by model, then by set */
    size_t count;
    mesh *meshes;
    uint32_t mesh_count;
    uint32_t set_count, materials; /* set s has mesh s % mesh_count and an equal share */
    mesh ground;
    GLuint ground_array;
    vec3 eye, forward;
    float far, jump;     /* the eye teleports by up to `jump` each frame */
    uint32_t more_views; /* shadow cascades, which are culled but not drawn */
    bool two_sided;
    bool trickles; /* the library gets it one call at a time, over many frames */
} scene;

typedef struct camera {
    mat4 view, projection, clip;
    vec3 eye;
    float pixels; /* across one unit at distance 1 */
} camera;

/* A way to draw a scene. */
typedef struct method {
    const char *name;
    void (*cull)(struct method *self, const camera *eye); /* may be null */
    void (*draw)(struct method *self, const camera *eye);
    void (*count)(struct method *self, uint64_t *instances, uint64_t *triangles);
    void (*destroy)(struct method *self);
    size_t bytes;
} method;

typedef struct timing {
    double cull_us, cull_wall_us, cpu_us; /* the cull alone */
    double frame_ms, frame_wall_ms;
    uint64_t instances, triangles;
} timing;

typedef struct bench {
    settings options;
    target surface;
    double clear_ms;
} bench;

static inline size_t set_start(const scene *world, uint32_t set) {
    return world->count * set / world->set_count;
}

/* scenes.c */
scene scene_create(const char *name, const settings *options);
void scene_destroy(scene *world);
camera scene_camera(const scene *world, const settings *options, uint64_t frame);
void scene_cascades(const scene *world, const camera *eye, cascade *cascades, uint32_t count);

/* baselines.c */
typedef enum append_kind { APPEND, APPEND_LODS, APPEND_ATTRIBUTES } append_kind;

method *baseline_all(const scene *world);
method *baseline_append(const scene *world, append_kind kind);
method *baseline_cells(const scene *world, bool packed);

/* Replaces the matrices of an append baseline, as a host that moves everything would. */
void baseline_upload(method *append, const scene *world);

/* with_myriad.c */
typedef struct myriad_options {
    const char *name;
    myr_storage storage;
    myr_thinning thinning;
    uint32_t more_views; /* beyond the scene's own */
    bool occlusion, no_culling, full_detail, attributes, workers;
    bool parents; /* each set has one, and the origin moves every frame; for culling only */
} myriad_options;

typedef struct myriad_method {
    method base;
    myriad_options options;
    const scene *world;
    const bench *run;
    myr_context *myr;
    myr_set *sets;
    myr_view views[MOST_VIEWS];
    GLuint program;
    bool measure;
    uint32_t frames;
} myriad_method;

myriad_method *myriad_create(const bench *run, const scene *world, myriad_options options);

/* The same with no program to draw with. */
myriad_method *myriad_start(const bench *run, const scene *world, myriad_options options);

/* Rewrites the scene's instances as the library stored them. */
void myriad_read_back(const myriad_method *self, scene *world);
myr_counters myriad_stages(myriad_method *self);
double myriad_ray_us(const myriad_method *self); /* for the nearest hit */

/* measure.c */
double median(double *values, size_t count); /* sorts them */
void render(const bench *run, const scene *world, method *way, uint64_t frame);
void wake_gpu(const bench *run);
double measure_clear(const bench *run);
timing measure_cull(const bench *run, const scene *world, method *way);

/* Also reports a row. */
timing measure(const bench *run, const scene *world, method *way);

/* Stops the program unless the two give the same depth; with `exactly`, to the bit. */
void check_depth(const bench *run, const scene *world, method *a, method *b, bool exactly);

/* The worst relative difference between two pictures' rows of 16x16-pixel block averages. */
double compare_rows(const bench *run, const scene *world, method *a, method *b);

/* report.c */
void report_begin(const settings *options, bool json);
void report_scene(const char *name, size_t count);
void report_row(const char *name, const timing *times, double bytes_each);
void report_figure(const char *name, double value, const char *unit);
void report_at_least(const char *name, double value, const char *unit, double bound);
void report_at_most(const char *name, double value, const char *unit, double bound);
void report_scaling(const char *name, double small, double large, const char *unit);
void report_end(void);

/* The suites. */
void run_frames(const bench *run, const char *name);
void run_unhidden(const bench *run, const char *name);
void run_grass(const bench *run, const char *name);
void run_memory(const bench *run, const char *name);
void run_edits(const bench *run, const char *name);
void run_wide(const bench *run, const char *name);
void run_giant(const bench *run, const char *name);
void run_context(const bench *run, const char *name);
void run_calls(const bench *run, const char *name);

#endif
