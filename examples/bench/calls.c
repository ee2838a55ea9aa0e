/* The calls on models, sets and instances, on an input, and on ten times as much. Times run until
 * the GPU is done. */
#include "bench/bench.h"

#include "bench_shaders.h"
#include "common/headless.h"

enum { MOST_STEPS = 32, REPEATS = 3, QUERIES = 100, HEADER = 16 };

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

static void note(trial *self, const char *name, double value, const char *unit) {
    self->results[self->steps].name = name;
    self->results[self->steps].unit = unit;
    self->results[self->steps++].value = value;
}

#define TIME(name, ...)                                                                            \
    do {                                                                                           \
        const double start = seconds_now();                                                        \
        __VA_ARGS__;                                                                               \
        glFinish();                                                                                \
        note(self, name, (seconds_now() - start) * 1e3, "ms");                                     \
    } while (0)

#define TIME_EACH(name, count, ...) TIME(name, for (uint32_t i = 0; i < (count); i++) __VA_ARGS__)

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

static myr_camera camera_of(const trial *self, const scene *world, camera *eye) {
    *eye = scene_camera(world, &self->run->options, 0);
    return (myr_camera){self->view, eye->view[0], eye->projection[0]};
}

static void time_queries(trial *self, const scene *world) {
    myr_hit hits[16];
    const myr_query query = {.hits = hits, .capacity = COUNT_OF(hits)};
    size_t found = 0;
#define PLACE(by) ((const double[]){world->things[i % world->count].position[0] + (by), (by), (by)})
    TIME_EACH("100 myr_query_ray", QUERIES,
              myr_query_ray(self->myr, &query, PLACE(0), PLACE(1), 0, &found));
    TIME_EACH("100 myr_query_sphere", QUERIES,
              myr_query_sphere(self->myr, &query, PLACE(0), 100, &found));
    TIME_EACH("100 myr_query_box", QUERIES,
              myr_query_box(self->myr, &query, PLACE(-80), PLACE(80), &found));
#undef PLACE
}

static void many_instances(trial *self, const scene *world) {
    myr_context *myr = self->myr;
    const uint32_t count = (uint32_t)world->count, tenth = count / 10;
    const myr_instances all = things_as_instances(world->things, count);
    const myr_instances others = things_as_instances(world->things + tenth, tenth);
    const myr_model model = mesh_model(myr, world->meshes, (myr_model_desc){0});
    myr_instance *handles = allocate(count, sizeof *handles);
    myr_instance_state *states = allocate(tenth + 1, sizeof *states);
    myr_batch *batch = NULL;
    myr_set set;
    camera eye;
    const myr_camera looking = camera_of(self, world, &eye);
    size_t cells = 0;
    myr_set_create(myr, &(myr_set_desc){model}, &set);
    TIME("myr_set_add", myr_set_add(myr, set, &all, handles));
    TIME("its myr_frame_begin", myr_frame_begin(myr, NULL));
    TIME("the first myr_cull", myr_cull(myr, &looking, 1));
    time_queries(self, world);
    TIME("myr_set_cells", myr_set_cells(myr, set, NULL, 0, &cells));
    TIME_EACH("myr_set_handle for each", count, myr_set_handle(myr, set, i, &handles[i]));
    TIME("myr_set_read of a tenth", myr_set_read(myr, set, handles, tenth, states, NULL));
    TIME("myr_set_update of all in place, and a frame", myr_set_update(myr, set, handles, &all);
         myr_frame_begin(myr, NULL));
    TIME("the same for a tenth, to anywhere", myr_set_update(myr, set, handles, &others);
         myr_frame_begin(myr, NULL));
    TIME("myr_set_hide of a tenth, and a frame", myr_set_hide(myr, set, handles, tenth, true);
         myr_frame_begin(myr, NULL));
    TIME("myr_set_remove of half, and a frame", myr_set_remove(myr, set, handles, count / 2);
         myr_frame_begin(myr, NULL));
    TIME(
        "myr_set_add of a tenth singly, and a frame", for (uint32_t i = 0; i < tenth; i++) {
            const myr_instances one = things_as_instances(world->things + i, 1);
            myr_set_add(myr, set, &one, NULL);
        } myr_frame_begin(myr, NULL));
    TIME("myr_batch_create", myr_batch_create(NULL, &(myr_storage){0}, &all, &batch));
    myr_batch_destroy(batch);
    free(states);
    free(handles);
}

static void draw_materials(const trial *self, uint32_t count) {
    for (uint32_t material = 0; material < count; material++)
        myr_draw(self->myr, &(myr_draw_desc){self->view, material});
}

/* Each set has a model and a material of its own. */
static void many_sets(trial *self, const scene *world) {
    enum { EACH = 200 };
    myr_context *myr = self->myr;
    const uint32_t count = (uint32_t)world->count / EACH + 1;
    const double parent[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    const GLuint program = program_create(SOURCES(glsl_of(myr, MYR_GLSL_VERTEX), myriad_vert),
                                          SOURCES(flat_frag), NULL);
    myr_model *models = allocate(count, sizeof *models);
    myr_set *sets = allocate(count, sizeof *sets);
    myr_counters counters;
    mesh cube = mesh_cube();
    camera eye;
    const myr_camera looking = camera_of(self, world, &eye);
    size_t calls = 0;
    TIME_EACH("myr_model_create for each", count, cube.parts->material = i,
              models[i] = mesh_model(myr, &cube, (myr_model_desc){0}));
    TIME_EACH("myr_set_create and myr_set_add for each", count, {
        const size_t first = world->count * i / count;
        const myr_instances some =
            things_as_instances(world->things + first, world->count * (i + 1) / count - first);
        myr_set_create(myr, &(myr_set_desc){models[i]}, &sets[i]);
        myr_set_add(myr, sets[i], &some, NULL);
    });
    TIME("their myr_frame_begin", myr_frame_begin(myr, NULL));
    myr_cull(myr, &looking, 1);
    glUseProgram(program);
    glUniformMatrix4fv(0, 1, GL_FALSE, eye.clip[0]);
    draw_materials(self, count);
    glFinish();
    TIME("myr_cull", myr_cull(myr, &looking, 1));
    glUseProgram(program);
    TIME("myr_draw for each material", draw_materials(self, count));
    TIME_EACH("myr_draw_calls for each material", count,
              myr_draw_calls(myr, &(myr_draw_desc){self->view, i}, NULL, 0, &calls));
    time_queries(self, world);
    TIME("myr_stats", myr_stats(myr, &counters));
    TIME(
        "myr_set_configure, _show and _parent, a frame", for (uint32_t i = 0; i < count; i++) {
            myr_set_configure(myr, sets[i], &(myr_set_options){.number = i});
            myr_set_show(myr, sets[i], true);
            myr_set_parent(myr, sets[i], parent, false);
        } myr_frame_begin(myr, NULL));
    TIME("myr_cull with those parents", myr_cull(myr, &looking, 1));
    TIME("myr_model_replace for each, and a frame",
         for (uint32_t i = 0; i < count; i++)
             mesh_replace_model(myr, models[i], &cube, (myr_model_desc){0});
         myr_frame_begin(myr, NULL));
    TIME(
        "destroying each set and model, and a frame", for (uint32_t i = 0; i < count; i++) {
            myr_set_destroy(myr, sets[i]);
            myr_model_destroy(myr, models[i]);
        } myr_frame_begin(myr, NULL));
    glDeleteProgram(program);
    mesh_free(&cube);
    free(sets);
    free(models);
}

static void many_triangles(trial *self, const scene *world) {
    mesh sphere = mesh_sphere((uint32_t)sqrt((double)world->count / 4) + 2);
    TIME("myr_model_create", mesh_model(self->myr, &sphere, (myr_model_desc){0}));
    mesh_free(&sphere);
}

static trial run_trial(const bench *run, const scene *world,
                       void (*steps)(trial *, const scene *)) {
    trial made = {run}, *self = &made;
    myr_counters counters;
    myr_context_create(&(myr_context_desc){headless_get_proc, {count_bytes, die_on_error, self}},
                       &self->myr);
    myr_view_create(self->myr, NULL, &self->view);
    steps(self, world);
    myr_stats(self->myr, &counters);
    TIME("myr_context_destroy", myr_context_destroy(self->myr));
    note(self, "CPU memory at its most", (double)self->most_bytes / 1e6, "MB");
    note(self, "GPU memory at the end", (double)counters.gpu_bytes / 1e6, "MB");
    return made;
}

static trial quickest(const bench *run, const scene *world, void (*steps)(trial *, const scene *)) {
    trial best = run_trial(run, world, steps);
    for (int repeat = 1; repeat < REPEATS; repeat++) {
        const trial next = run_trial(run, world, steps);
        for (size_t s = 0; s < best.steps; s++)
            best.results[s].value = fmin(best.results[s].value, next.results[s].value);
    }
    return best;
}

void run_calls(const bench *run, const char *name) {
    static const struct {
        const char *name;
        void (*steps)(trial *, const scene *);
    } kinds[] = {{"scaling", many_instances},
                 {"scaling, in sets of 200", many_sets},
                 {"scaling, as the triangles of one model", many_triangles}};
    (void)name;
    scene world = scene_create("sparse", &run->options), tenth = world;
    tenth.count = (world.count + 9) / 10;
    target_begin(&run->surface, (const float[4]){0}, 1);
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        const trial small = quickest(run, &tenth, kinds[k].steps);
        const trial large = quickest(run, &world, kinds[k].steps);
        report_scene(kinds[k].name, world.count);
        for (size_t s = 0; s < large.steps; s++)
            report_scaling(large.results[s].name, small.results[s].value, large.results[s].value,
                           large.results[s].unit);
    }
    scene_destroy(&world);
}

static double create_ms(void) {
    myr_context *myr = NULL;
    const double start = seconds_now();
    myr_context_create(&(myr_context_desc){headless_get_proc, {.on_error = die_on_error}}, &myr);
    glFinish();
    const double taken = seconds_now() - start;
    myr_context_destroy(myr);
    return taken * 1e3;
}

/* The driver's shader cache is off, and the process has compiled nothing yet. */
void run_context(const bench *run, const char *name) {
    (void)run;
    report_scene(name, 0);
    const double start = seconds_now();
    glDeleteProgram(compute_create(SOURCES("layout(local_size_x = 1) in; void main() {}")));
    report_figure("the driver's first shader, which is empty", (seconds_now() - start) * 1e3, "ms");
    report_at_most("myr_context_create, cold", create_ms(), "ms", 200);
    report_figure("myr_context_create, again", create_ms(), "ms");
}
