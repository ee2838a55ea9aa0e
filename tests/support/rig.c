#include "support/rig.h"

#include "myriad_tests_shaders.h"

test_rig rig;
const myr_bounds unit_box = {{-0.5f, -0.5f, -0.5f}, {0.5f, 0.5f, 0.5f}};
const myr_bounds unit_sphere = {{-1, -1, -1}, {1, 1, 1}, 1};

static myr_view reference_view;

void expect_result(myr_result result, myr_result expected, const char *file, int line) {
    if (result == expected)
        return;
    print_error("%s, not %s: %s\n", myr_result_name(result), myr_result_name(expected),
                myr_last_error(rig.myr));
    _fail(file, line);
}

void expect_near(double a, double b, double tolerance, const char *file, int line) {
    if (fabs(a - b) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", a, tolerance, b);
    _fail(file, line);
}

void rig_reopen(myr_context_desc desc) {
    myr_context_destroy(rig.myr);
    rig.myr = NULL;
    desc.get_proc = spy_get_proc;
    desc.hooks.reallocate = spy_reallocate;
    OK(myr_context_create(&desc, &rig.myr));
    rig.view = new_view();
    reference_view = (myr_view){0};
}

void rig_resize(target shape) {
    target_destroy(&rig.surface);
    rig.surface = target_create(shape);
}

int rig_set_up(void **state) {
    (void)state;
    spy_reset();
    rig_reopen((myr_context_desc){0});
    rig_resize((target){64, 64});
    if (rig.solid)
        return 0;
    const char *vertex_glsl = glsl_of(rig.myr, MYR_GLSL_VERTEX);
    rig.capturing = program_create(SOURCES(vertex_glsl, capture_vert), NULL,
                                   SOURCES("names", "indices", "world", "previous", "normal",
                                           "tangent", "color", "thinning", "signs"));
    rig.solid = program_create(SOURCES(vertex_glsl, solid_vert),
                               SOURCES(glsl_of(rig.myr, MYR_GLSL_FRAGMENT), solid_frag), NULL);
    return 0;
}

static void set_depth_state(const myr_camera *camera) {
    if (GLAD_GL_ARB_clip_control)
        glClipControl(camera->upper_left ? GL_UPPER_LEFT : GL_LOWER_LEFT,
                      camera->zero_to_one ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
    (camera->depth_clamp ? glEnable : glDisable)(GL_DEPTH_CLAMP);
    glDepthFunc(camera->reversed_depth ? GL_GREATER : GL_LESS);
}

int rig_tear_down(void **state) {
    (void)state;
    myr_context_destroy(rig.myr);
    free(rig.seen);
    rig.myr = NULL;
    rig.seen = NULL;
    set_depth_state(&(myr_camera){0});
    if (spy.violation || spy.live_blocks != 0)
        print_error("%s; %ld blocks leaked\n", spy.violation ? spy.violation : "GL was used well",
                    spy.live_blocks);
    return spy.violation || spy.live_blocks != 0;
}

eye standard_eye(void) {
    eye from = {
        .view = GLM_MAT4_IDENTITY_INIT,
        .camera = {.view = rig.view, .viewport = {0, 0, rig.surface.width, rig.surface.height}}};
    glm_perspective(GLM_PI_2f, 1, 0.1f, 100, from.projection);
    return from;
}

myr_camera camera_of(const eye *from) {
    myr_camera camera = from->camera;
    camera.view_matrix = from->view[0];
    camera.projection = from->projection[0];
    return camera;
}

myr_model_desc marker_desc(const myr_bounds *bounds) {
    static const float corners[] = {0, 0, 0, 0.25f, 0, 0, 0, 0.25f, 0};
    static const myr_attribute position = {0, 3, corners};
    return (myr_model_desc){.geometry = {&position, 1, 3}, .bounds = bounds};
}

myr_model marker_model(myr_bounds bounds) {
    const myr_model_desc desc = marker_desc(&bounds);
    myr_model model;
    OK(myr_model_create(rig.myr, &desc, &model));
    return model;
}

myr_model box_model(float x, float y, float z) {
    mesh box = mesh_cube();
    for (uint32_t v = 0; v < box.vertex_count; v++)
        glm_vec3_mul(box.vertices[v].position, (vec3){2 * x, 2 * y, 2 * z},
                     box.vertices[v].position);
    const myr_model model = mesh_model(rig.myr, &box, (myr_model_desc){0});
    mesh_free(&box);
    return model;
}

myr_set set_of(myr_model model, myr_format format) {
    myr_set set;
    OK(myr_set_create(rig.myr, &(myr_set_desc){model, {format}}, &set));
    return set;
}

myr_view new_view(void) {
    myr_view view;
    OK(myr_view_create(rig.myr, NULL, &view));
    return view;
}

myr_instance add_at(myr_set set, float x, float y, float z) {
    myr_instance instance;
    OK(myr_set_add(rig.myr, set, &(myr_instances){1, {(const float[]){x, y, z}}}, &instance));
    return instance;
}

void move_to(myr_set set, myr_instance instance, float x, float y, float z) {
    OK(myr_set_update(rig.myr, set, &instance, &(myr_instances){1, {(const float[]){x, y, z}}}));
}

thing *random_things(rng *random, size_t count, float half) {
    thing *things = allocate(count, sizeof *things);
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            things[i].position[k] = random_between(random, -half, half);
        random_rotation(random, things[i].rotation);
        random_color(random, things[i].color);
        things[i].scale = random_between(random, 0.5f, 2);
    }
    return things;
}

void add_things(myr_set set, const thing *things, size_t count) {
    const myr_instances instances = things_as_instances(things, count);
    OK(myr_set_add(rig.myr, set, &instances, NULL));
}

static GLuint count_triangles(const myr_draw_desc *desc) {
    GLuint query = 0, count = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    const myr_result result = myr_draw(rig.myr, desc);
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
    glDeleteQueries(1, &query);
    OK(result);
    return count;
}

size_t capture(myr_draw_desc desc) {
    glBindFramebuffer(GL_FRAMEBUFFER, rig.surface.framebuffer);
    glUseProgram(rig.capturing);
    rig.seen_count = count_triangles(&desc);
    const size_t size = (3 * rig.seen_count + 1) * sizeof(sighting);
    const GLuint buffer = buffer_create(size, NULL);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBeginTransformFeedback(GL_TRIANGLES);
    const myr_result result = myr_draw(rig.myr, &desc);
    glEndTransformFeedback();
    rig.seen = reallocate(rig.seen, size, 1);
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, (GLsizeiptr)size, rig.seen);
    glDeleteBuffers(1, &buffer);
    OK(result);
    for (size_t i = 0; i < rig.seen_count; i++)
        rig.seen[i] = rig.seen[3 * i];
    return rig.seen_count;
}

size_t see(const eye *from) {
    const myr_camera camera = camera_of(from);
    set_depth_state(&camera);
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, &camera, 1));
    return capture((myr_draw_desc){camera.view, MYR_ANY_MATERIAL});
}

size_t times_seen(uint32_t id) {
    size_t times = 0;
    for (size_t i = 0; i < rig.seen_count; i++)
        times += rig.seen[i].id == id;
    return times;
}

const sighting *sighting_of(uint32_t id) {
    size_t at = 0;
    while (at < rig.seen_count && rig.seen[at].id != id)
        at++;
    assert_true(at < rig.seen_count);
    return &rig.seen[at];
}

myr_view_counters counters_of(myr_view view) {
    myr_view_counters counters;
    OK(myr_frame_begin(rig.myr, NULL));
    glFinish();
    OK(myr_view_stats(rig.myr, view, &counters));
    return counters;
}

static void draw_frame(const eye *from, void (*host_geometry)(void)) {
    const myr_camera camera = camera_of(from);
    const int32_t *viewport = camera.viewport;
    OK(myr_cull(rig.myr, &camera, 1));
    set_depth_state(&camera);
    target_begin(&rig.surface, (const float[4]){0}, camera.reversed_depth ? 0 : 1);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    if (host_geometry)
        host_geometry();
    glUseProgram(rig.solid);
    glUniformMatrix4fv(0, 1, GL_FALSE, camera.view_matrix);
    glUniformMatrix4fv(1, 1, GL_FALSE, camera.projection);
    OK(myr_draw(rig.myr, &(myr_draw_desc){camera.view, MYR_ANY_MATERIAL, MYR_PHASE_EARLY}));
    OK(myr_cull_late(rig.myr, camera.view,
                     &(myr_depth){rig.surface.depth, rig.surface.samples > 0}));
    OK(myr_draw(rig.myr, &(myr_draw_desc){camera.view, MYR_ANY_MATERIAL, MYR_PHASE_LATE}));
}

void render(const eye *from, void (*host_geometry)(void)) {
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    draw_frame(from, host_geometry);
}

static size_t sample_count(void) {
    return (size_t)rig.surface.width * (size_t)rig.surface.height *
           (size_t)(rig.surface.samples ? rig.surface.samples : 1);
}

size_t covered_pixels(const eye *from) {
    render(from, NULL);
    float *depths = target_read_depth(&rig.surface);
    size_t covered = 0;
    for (size_t i = 0; i < sample_count(); i++)
        covered += depths[i] != (from->camera.reversed_depth ? 0.0f : 1.0f);
    free(depths);
    return covered;
}

void assert_nothing_lost(const eye *from, void (*host_geometry)(void)) {
    if (reference_view.index == 0)
        reference_view = new_view();
    eye everything = *from;
    everything.camera.view = reference_view;
    everything.camera.no_culling = true;
    render(&everything, host_geometry);
    float *expected = target_read_depth(&rig.surface);
    draw_frame(from, host_geometry);
    float *found = target_read_depth(&rig.surface);
    size_t differing = 0;
    for (size_t i = 0; i < sample_count(); i++)
        differing += expected[i] != found[i];
    free(expected);
    free(found);
    assert_int_equal(differing, 0);
}
