/* The calls on contexts, models, sets, instances and views. */
#include "bench/trial.h"

#include "bench_shaders.h"

enum { QUERIES = 100 };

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
    const myr_camera looking = trial_camera(self, world, &eye);
    myr_hit hit;
    size_t cells = 0;
    myr_set_create(myr, &(myr_set_desc){model}, &set);
    TIME("myr_set_add", myr_set_add(myr, set, &all, handles));
    TIME("its myr_frame_begin", myr_frame_begin(myr, NULL));
    myr_cull(myr, &looking, 1);
    glFinish();
    TIME("myr_cull", myr_cull(myr, &looking, 1));
    time_queries(self, world);
    TIME("myr_set_cells", myr_set_cells(myr, set, NULL, 0, &cells));
    TIME_EACH("myr_set_handle for each", count, myr_set_handle(myr, set, i, &handles[i]));
    TIME_EACH("myr_pick for each", count, myr_pick(myr, (const uint32_t[]){set.index, i}, &hit));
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
    const myr_camera looking = trial_camera(self, world, &eye);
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
    SECOND_TIME {
        TIME("myr_cull with those parents", myr_cull(myr, &looking, 1));
    }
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

/* With occlusion, against the depth of a cleared picture. */
static void gpu_written(trial *self, const scene *world) {
    myr_context *myr = self->myr;
    const uint32_t count = (uint32_t)world->count;
    const myr_set_desc desc = {mesh_model(myr, world->meshes, (myr_model_desc){0}),
                               {.gpu_capacity = count}};
    const myr_instances all = things_as_instances(world->things, count);
    const myr_depth depth = {self->run->surface.depth};
    const GLuint writer = compute_create(SOURCES(glsl_of(myr, MYR_GLSL_COMPUTE), write_comp));
    myr_set set;
    camera eye;
    myr_camera looking = trial_camera(self, world, &eye);
    looking.occlusion = true;
    TIME("myr_set_create, myr_set_add and a frame", myr_set_create(myr, &desc, &set);
         myr_set_add(myr, set, &all, NULL); myr_frame_begin(myr, NULL));
    SECOND_TIME {
        myr_frame_begin(myr, NULL);
        glUseProgram(writer);
        TIME("myr_set_dispatch", myr_set_dispatch(myr, set, (count + 255) / 256, 1, 1));
        TIME("myr_cull", myr_cull(myr, &looking, 1));
        TIME("myr_cull_late", myr_cull_late(myr, self->view, &depth));
    }
    TIME("myr_reserve of twice as many, and a frame",
         myr_reserve(myr, &desc.storage, 2 * world->count);
         myr_frame_begin(myr, NULL));
    glDeleteProgram(writer);
}

static void many_views(trial *self, const scene *world) {
    enum { EACH = 4200, SEEN = 10000 };
    myr_context *myr = self->myr;
    const uint32_t count = (uint32_t)fmin((double)world->count / EACH + 1, MYR_MAX_VIEWS - 1);
    const myr_instances some =
        things_as_instances(world->things, world->count < SEEN ? world->count : SEEN);
    myr_camera cameras[MYR_MAX_VIEWS];
    myr_view_counters counters;
    myr_set set;
    camera eye;
    for (uint32_t i = 0; i < count; i++)
        cameras[i] = trial_camera(self, world, &eye);
    myr_set_create(myr, &(myr_set_desc){mesh_model(myr, world->meshes, (myr_model_desc){0})}, &set);
    myr_set_add(myr, set, &some, NULL);
    TIME_EACH("myr_view_create for each", count, myr_view_create(myr, NULL, &cameras[i].view));
    myr_frame_begin(myr, NULL);
    myr_cull(myr, cameras, count);
    myr_frame_begin(myr, NULL);
    glFinish();
    TIME("myr_cull of them all", myr_cull(myr, cameras, count));
    TIME_EACH("myr_view_stats for each", count, myr_view_stats(myr, cameras[i].view, &counters));
    TIME_EACH("myr_view_destroy for each", count, myr_view_destroy(myr, cameras[i].view));
}

void run_calls(const bench *run, const char *name) {
    scene world = scene_create("sparse", &run->options);
    target_begin(&run->surface, (const float[4]){0}, 1);
    trial_compare(run, name, &world, many_instances);
    trial_compare(run, "scaling, GPU-written", &world, gpu_written);
    trial_compare(run, "scaling, in sets of 200", &world, many_sets);
    trial_compare(run, "scaling, as the triangles of one model", &world, many_triangles);
    trial_compare(run, "scaling, as a view for each 4,200", &world, many_views);
    trial_compare(run, "scaling, as scattered points", &world, many_points);
    trial_compare(run, "scaling, as tufts of grass", &world, many_tufts);
    scene_destroy(&world);
}

/* Shaders are compiled as they are needed, so this goes on until a first cull is done. */
static double start_ms(const bench *run, const scene *world, myriad_options options) {
    const double start = seconds_now();
    myriad_method *way = myriad_start(run, world, options);
    const camera eye = scene_camera(world, &run->options, 0);
    way->base.cull(&way->base, &eye);
    glFinish();
    const double taken = seconds_now() - start;
    way->base.destroy(&way->base);
    return taken * 1e3;
}

/* The driver's shader cache is off, and the process has compiled nothing yet. */
void run_context(const bench *run, const char *name) {
    scene world = scene_create("hundred", &run->options);
    report_scene(name, world.count);
    const double start = seconds_now();
    glDeleteProgram(compute_create(SOURCES("layout(local_size_x = 1) in; void main() {}")));
    report_figure("the driver's first shader, which is empty", (seconds_now() - start) * 1e3, "ms");
    report_at_most("a context and its first cull, cold", start_ms(run, &world, (myriad_options){0}),
                   "ms", 200);
    report_figure("the same again", start_ms(run, &world, (myriad_options){0}), "ms");
    report_figure("with occlusion and five views, cold",
                  start_ms(run, &world, (myriad_options){.occlusion = true, .more_views = 4}),
                  "ms");
    scene_destroy(&world);
}
