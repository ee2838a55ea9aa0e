/* A scene drawn through the library. */
#include "bench/bench.h"

#include "bench_shaders.h"
#include "common/headless.h"
#include "common/workers.h"

static void cull(method *way, const camera *eye) {
    myriad_method *self = (myriad_method *)way;
    const settings *options = &self->run->options;
    myr_camera cameras[MOST_VIEWS];
    cascade cascades[MOST_VIEWS - 1];
    cameras[0] = (myr_camera){
        .view = self->views[0],
        .projection = eye->projection[0],
        .viewport = {0, 0, options->width, options->height},
        .occlusion = self->options.occlusion,
        .no_culling = self->options.no_culling,
        .lod_bias = self->options.full_detail ? -32 : 0,
    };
    const uint32_t extra = self->options.more_views;
    scene_cascades(self->world, eye, cascades, extra);
    for (uint32_t c = 0; c < extra; c++)
        cameras[1 + c] = cascade_camera(&cascades[c], self->views[1 + c], self->views[0]);
    /* The view follows the origin, so that the same is seen. */
    const float shift = self->options.parents ? (float)(self->frames++ % 16) : 0;
    mat4 view;
    glm_translate_to((vec4 *)eye->view, (vec3){shift, 0, 0}, view);
    cameras[0].view_matrix = view[0];
    myr_frame_begin(self->myr, &(myr_frame_desc){{shift}, .measure = self->measure});
    myr_cull(self->myr, cameras, 1 + extra);
}

static void draw_phase(const myriad_method *self, const camera *eye, myr_phase phase) {
    glUseProgram(self->program);
    glUniformMatrix4fv(0, 1, GL_FALSE, eye->clip[0]);
    for (uint32_t material = 0; material < self->world->materials; material++)
        myr_draw(self->myr, &(myr_draw_desc){self->views[0], material, phase});
}

static void draw(method *way, const camera *eye) {
    const myriad_method *self = (myriad_method *)way;
    draw_phase(self, eye, MYR_PHASE_EARLY);
    if (!self->options.occlusion)
        return;
    myr_cull_late(self->myr, self->views[0], &(myr_depth){self->run->surface.depth});
    draw_phase(self, eye, MYR_PHASE_LATE);
}

myr_counters myriad_stages(myriad_method *self) {
    const uint64_t last = self->run->options.frames;
    myr_counters counters;
    self->measure = true;
    for (uint64_t frame = last < 3 ? 0 : last - 3; frame <= last; frame++)
        render(self->run, self->world, &self->base, frame);
    self->measure = false;
    myr_frame_begin(self->myr, NULL);
    glFinish();
    myr_stats(self->myr, &counters);
    return counters;
}

static void count_drawn(method *way, uint64_t *instances, uint64_t *triangles) {
    myriad_method *self = (myriad_method *)way;
    myr_view_counters counters;
    way->bytes = myriad_stages(self).gpu_bytes;
    myr_view_stats(self->myr, self->views[0], &counters);
    *instances = counters.drawn;
    *triangles = counters.triangles;
}

static void destroy(method *way) {
    myriad_method *self = (myriad_method *)way;
    glDeleteProgram(self->program);
    myr_context_destroy(self->myr);
    free(self->sets);
    free(self);
}

static void fill_set(const myriad_method *self, uint32_t set) {
    enum { CALLS_A_FRAME = 1000 };
    const scene *world = self->world;
    const size_t end = set_start(world, set + 1);
    for (size_t first = set_start(world, set); first < end;) {
        const myr_instances some =
            things_as_instances(world->things + first, world->trickles ? 1 : end - first);
        myr_set_add(self->myr, self->sets[set], &some, NULL);
        first += some.count;
        if (world->trickles && first % CALLS_A_FRAME == 0)
            myr_frame_begin(self->myr, NULL);
    }
}

myriad_method *myriad_start(const bench *run, const scene *world, myriad_options options) {
    myriad_method *self = allocate(1, sizeof *self);
    options.more_views += world->more_views;
    *self = (myriad_method){
        .base = {options.name ? options.name : "myriad", cull, draw, count_drawn, destroy},
        .options = options,
        .world = world,
        .run = run,
        .sets = allocate(world->set_count, sizeof(myr_set)),
    };
    myr_context_create(&(myr_context_desc){headless_get_proc,
                                           {.on_error = die_on_error,
                                            .run_jobs = options.workers ? workers_run : NULL},
                                           .host_tracks_state = true},
                       &self->myr);
    for (uint32_t set = 0; set < world->set_count; set++) {
        const myr_model model = mesh_model(self->myr, &world->meshes[set], (myr_model_desc){0});
        myr_set_create(self->myr,
                       &(myr_set_desc){model, options.storage, {.thinning = options.thinning}},
                       &self->sets[set]);
        fill_set(self, set);
        if (options.parents)
            myr_set_parent(self->myr, self->sets[set],
                           (const double[16]){[0] = 1, [5] = 1, [10] = 1, [15] = 1}, true);
    }
    for (uint32_t v = 0; v <= options.more_views; v++)
        myr_view_create(self->myr, &(myr_view_desc){NULL, options.attributes, 4, 8},
                        &self->views[v]);
    myr_frame_begin(self->myr, NULL);
    return self;
}

myriad_method *myriad_create(const bench *run, const scene *world, myriad_options options) {
    myriad_method *self = myriad_start(run, world, options);
    const char *thinned = options.thinning.start > 0 ? "#define THINNED\n" : "";
    self->program = program_create(
        options.attributes ? SOURCES(attributes_vert)
                           : SOURCES(glsl_of(self->myr, MYR_GLSL_VERTEX), thinned, myriad_vert),
        SOURCES(flat_frag), NULL);
    return self;
}

double myriad_ray_us(const myriad_method *self) {
    double times[201];
    rng random = {self->run->options.seed};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        double origin[3], direction[3];
        for (int k = 0; k < 3; k++) {
            origin[k] = random_between(&random, -1000, 1000);
            direction[k] = random_between(&random, -1, 1);
        }
        myr_hit hit;
        size_t count = 0;
        const double start = seconds_now();
        myr_query_ray(self->myr, &(myr_query){.hits = &hit, .capacity = 1}, origin, direction, 0,
                      &count);
        times[i] = seconds_now() - start;
    }
    return median(times, COUNT_OF(times)) * 1e6;
}

void myriad_read_back(const myriad_method *self, scene *world) {
    for (uint32_t set = 0; set < world->set_count; set++) {
        for (size_t i = set_start(world, set); i < set_start(world, set + 1); i++) {
            myr_instance handle;
            myr_instance_state state;
            myr_set_handle(self->myr, self->sets[set], (uint32_t)(i - set_start(world, set)),
                           &handle);
            myr_set_read(self->myr, self->sets[set], &handle, 1, &state, NULL);
            thing *item = &world->things[i];
            for (int k = 0; k < 3; k++)
                item->position[k] = (float)state.position[k];
            memcpy(item->rotation, state.rotation, sizeof item->rotation);
            item->scale = state.scale[0];
        }
    }
}
