/* Grass, through its own shading and through the host's. */
#include "groups.h"
#include "support/rig.h"

#include <myriad/grass.h>

enum { MOST_VERTICES = 1 << 19 };

typedef struct blade_vertex {
    float position[3], previous[3], root[3], color[3];
} blade_vertex;

static struct {
    myr_grass *grass;
    GLuint program;
    blade_vertex vertices[MOST_VERTICES];
    size_t count;
} lawn;

static void open_lawn(myr_grass_desc desc) {
    OK(myr_grass_create(rig.myr, &desc, &lawn.grass));
    lawn.program = program_create(SOURCES(myr_grass_glsl(lawn.grass),
                                          "out vec3 a, b, c, d;\n"
                                          "void main() { MyrBlade v = myr_blade(); a = v.position; "
                                          "b = v.previous_position; c = v.root; d = v.color; }"),
                                  NULL, SOURCES("a", "b", "c", "d"));
}

static void close_lawn(void) {
    myr_grass_destroy(lawn.grass);
    glDeleteProgram(lawn.program);
}

static void plant(float x, float z) {
    OK(myr_grass_add(lawn.grass,
                     &(myr_point){{x, 0, z}, {0, 1, 0}, 0.05f, 1, 0, {255, 255, 255, 255}}, 1,
                     NULL));
}

static void begin(const eye *from, myr_grass_frame frame) {
    const myr_camera camera = camera_of(from);
    for (int k = 0; k < 3; k++)
        frame.eye[k] = -glm_vec3_dot((float *)from->view[k], (float *)from->view[3]);
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    OK(myr_grass_update(lawn.grass, &frame));
    OK(myr_cull(rig.myr, &camera, 1));
}

/* Everything within the grass's distance of a point above (x, 0, 0). */
static size_t capture_lawn(float x, myr_grass_frame frame) {
    eye from = standard_eye();
    GLuint query = 0, triangles = 0;
    const GLuint buffer = buffer_create(sizeof lawn.vertices, NULL);
    glm_translate_make(from.view, (vec3){-x, -2, 0});
    from.camera.no_culling = true;
    begin(&from, frame);
    glUseProgram(lawn.program);
    glGenQueries(1, &query);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
    glBeginTransformFeedback(GL_TRIANGLES);
    const myr_result result = myr_grass_draw(lawn.grass, &(myr_grass_draw_desc){rig.view});
    glEndTransformFeedback();
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &triangles);
    lawn.count = 3 * (size_t)triangles;
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                       (GLsizeiptr)(lawn.count * sizeof(blade_vertex)), lawn.vertices);
    glDeleteBuffers(1, &buffer);
    glDeleteQueries(1, &query);
    OK(result);
    return triangles;
}

static float tallest_at(float x) {
    float most = 0;
    for (size_t i = 0; i < lawn.count; i++)
        most = lawn.vertices[i].root[0] == x ? fmaxf(most, lawn.vertices[i].position[1]) : most;
    return most;
}

TEST(settings_and_distance_decide_the_triangles) {
    static const size_t near_and_far[3][2] = {{(size_t)5 * 11, 5}, {6, 2}, {2, 2}};
    for (myr_grass_kind kind = MYR_GRASS_BLADES; kind <= MYR_GRASS_BILLBOARDS; kind++) {
        open_lawn((myr_grass_desc){kind, 5, 6, .distance = 100, .dense_distance = 30});
        for (int i = 0; i < 50; i++)
            plant(0, (float)i / 64);
        assert_int_equal(capture_lawn(0, (myr_grass_frame){0}), 50 * near_and_far[kind][0]);
        const size_t triangles = capture_lawn(95, (myr_grass_frame){0});
        assert_in_range(counters_of(rig.view).drawn, 3, 25);
        assert_int_equal(triangles, counters_of(rig.view).drawn * near_and_far[kind][1]);
        assert_int_equal(capture_lawn(101, (myr_grass_frame){0}), 0);
        close_lawn();
    }
}

TEST(wind_is_a_function_of_time_alone) {
    static blade_vertex first[84];
    const myr_wind wind = {{1, 0}, 1};
    open_lawn((myr_grass_desc){0});
    plant(0, 0);
    assert_int_equal(3 * capture_lawn(0, (myr_grass_frame){1e6, 1e6, .wind = wind}),
                     COUNT_OF(first));
    memcpy(first, lawn.vertices, sizeof first);
    capture_lawn(0, (myr_grass_frame){1e6 + 0.4, 1e6, .wind = wind});
    float moved = 0, downwind = 0;
    for (size_t i = 0; i < lawn.count; i++) {
        assert_near(glm_vec3_distance(lawn.vertices[i].previous, first[i].position), 0, 1e-6);
        moved = fmaxf(moved, glm_vec3_distance(lawn.vertices[i].position, first[i].position));
        downwind += first[i].position[0];
    }
    assert_true(moved > 0.02f);
    capture_lawn(0, (myr_grass_frame){1e6, 1e6, .wind = wind});
    assert_memory_equal(lawn.vertices, first, sizeof first);
    capture_lawn(0, (myr_grass_frame){0});
    for (size_t i = 0; i < lawn.count; i++)
        downwind -= lawn.vertices[i].position[0];
    assert_true(downwind > 1);
    close_lawn();
}

TEST(bodies_leave_trails_that_recover) {
    static myr_body bodies[200];
    open_lawn((myr_grass_desc){.recovery = 4});
    for (int x = 0; x < 3; x++)
        plant(5 * (float)x, 0);
    capture_lawn(0, (myr_grass_frame){0});
    const float standing[3] = {tallest_at(0), tallest_at(5), tallest_at(10)};
    for (int i = 0; i < 200; i++)
        bodies[i] = (myr_body){{5, 3, 0}, {5, 3, 0}, 0.5f}; /* overhead */
    bodies[199] = (myr_body){{0.1f, 0.5f, -3}, {0.1f, 0.5f, 3}, 0.5f};
    capture_lawn(0, (myr_grass_frame){1, .bodies = bodies, 200});
    assert_true(tallest_at(0) < 0.4f * standing[0] && tallest_at(5) == standing[1] &&
                tallest_at(10) == standing[2]);
    capture_lawn(3, (myr_grass_frame){1.5});
    assert_true(tallest_at(0) < 0.5f * standing[0]);
    capture_lawn(0, (myr_grass_frame){0.5}); /* rewound to before it came */
    assert_near(tallest_at(0), standing[0], 1e-6);
    capture_lawn(0, (myr_grass_frame){5});
    assert_near(tallest_at(0), standing[0], 1e-6);
    close_lawn();
}

static float *render_lawn(eye *from, myr_grass_frame frame) {
    const myr_grass_light light = {{0, 1, 0}, {1, 1, 1}, {1, 1, 1}};
    mat4 clip;
    glm_mat4_mul(from->projection, from->view, clip);
    begin(from, frame);
    target_begin(&rig.surface, (const float[4]){0}, 1);
    glEnable(GL_DEPTH_TEST);
    OK(myr_grass_draw(lawn.grass,
                      &(myr_grass_draw_desc){from->camera.view, MYR_PHASE_EARLY, clip[0], &light}));
    OK(myr_cull_late(rig.myr, from->camera.view, &(myr_depth){rig.surface.depth}));
    OK(myr_grass_draw(lawn.grass,
                      &(myr_grass_draw_desc){from->camera.view, MYR_PHASE_LATE, clip[0], &light}));
    return target_read_depth(&rig.surface);
}

TEST(bent_grass_is_never_culled_wrongly) {
    float hill[3][3] = {{0, 1, 0}, {2, 0, 3}, {0, 1, 0}};
    const myr_body body = {{-4, 1, -3}, {4, 1, -3}, 2};
    for (myr_grass_kind kind = MYR_GRASS_BLADES; kind <= MYR_GRASS_BILLBOARDS; kind++) {
        open_lawn((myr_grass_desc){
            kind, .distance = 25, .dense_distance = 4, .endless = true,
            .rules = {.density = 4, .align = 1, .width = 0.3f, .size_variation = 0.5f},
            .heights = {hill, 3, 3, {{-10, -10}, {10, 10}}}});
        eye from = standard_eye(), everything = standard_eye();
        from.camera.occlusion = everything.camera.no_culling = true;
        everything.camera.view = new_view();
        for (int frame = 0; frame < 6; frame++) {
            const myr_grass_frame now = {frame, .wind = {{1, 1}, 1 + (float)frame}, .bodies = &body,
                                         1};
            glm_look((vec3){0, 2.5f, 0}, (vec3){sinf((float)frame), -0.4f, -cosf((float)frame)},
                     GLM_YUP, from.view);
            glm_mat4_copy(from.view, everything.view);
            float *expected = render_lawn(&everything, now), *found = render_lawn(&from, now);
            size_t covered = 0;
            for (size_t i = 0; i < (size_t)64 * 64; i++)
                covered += expected[i] < 1;
            assert_true(covered > 200);
            assert_memory_equal(found, expected, sizeof(float[64][64]));
            free(expected);
            free(found);
        }
        close_lawn();
    }
}

static double roots_checksum(void) {
    double sum = 0;
    for (size_t i = 0; i < lawn.count; i++)
        sum += lawn.vertices[i].root[0] + 2.0 * lawn.vertices[i].root[2];
    return sum;
}

static size_t tufts_within(float x, float radius) {
    size_t count = 0;
    for (size_t i = 0; i < lawn.count; i += 3)
        count += hypotf(lawn.vertices[i].root[0] - x, lawn.vertices[i].root[2]) < radius;
    return count;
}

TEST(endless_grass_follows_the_eye_and_its_maps) {
    static float densities[41][41];
    float heights[2][2] = {{0, 1}, {0, 1}};
    uint8_t colors[2][2][4] = {{{255, 0, 0}, {255, 0, 0}}, {{255, 0, 0}, {255, 0, 0}}};
    const myr_rect area = {{-20, -20}, {20, 20}};
    const myr_map map = {densities, 41, 41, area};
    for (int i = 0; i < 41 * 41; i++)
        densities[i / 41][i % 41] = 1;
    open_lawn((myr_grass_desc){.blades = 1,
                               1,
                               .distance = 40,
                               .dense_distance = 8,
                               .ground_colors = {colors, 2, 2, area, MYR_TEXEL_RGBA8},
                               .endless = true,
                               .rules = {.density = 20, .density_map = map},
                               .heights = {heights, 2, 2, area}});
    const size_t count = capture_lawn(0, (myr_grass_frame){0});
    const double checksum = roots_checksum();
    assert_near((double)tufts_within(0, 5), 20 * GLM_PI * 25, 80);
    for (size_t i = 0; i < lawn.count; i++) {
        assert_near(lawn.vertices[i].root[1], glm_clamp_zo(lawn.vertices[i].root[0] / 40 + 0.5f),
                    0.01);
        assert_true(lawn.vertices[i].color[0] > 0.2f && lawn.vertices[i].color[1] == 0);
    }
    myr_counters before, after;
    OK(myr_stats(rig.myr, &before));
    for (int step = 1; step < 6; step++)
        assert_near((double)capture_lawn(-powf(6, (float)step), (myr_grass_frame){0}),
                    (double)count, 0.03 * (double)count);
    assert_int_equal(capture_lawn(0, (myr_grass_frame){0}), count);
    assert_near(roots_checksum(), checksum, 1e-3);
    OK(myr_stats(rig.myr, &after));
    /* A GPU that runs behind adds up to three 5 KiB buffers for counters on their way back. */
    assert_in_range(after.gpu_bytes, before.gpu_bytes, before.gpu_bytes + 16384);

    myr_rect changed;
    for (int dab = 0; dab < 30; dab++)
        OK(myr_map_brush(NULL, &map, &(myr_brush){{2, 0}, 4, 1}, &changed));
    OK(myr_grass_refresh(lawn.grass, changed));
    capture_lawn(0, (myr_grass_frame){0});
    assert_int_equal(tufts_within(2, 1.5f), 0);
    assert_near((double)tufts_within(-5, 1.5f), 141, 25);
    close_lawn();
}

TEST(grass_is_drawn_by_its_own_call_alone) {
    const eye from = standard_eye();
    myr_grass *other = NULL;
    size_t calls = 0;
    open_lawn((myr_grass_desc){0});
    plant(0, -3);
    const size_t alone = capture_lawn(0, (myr_grass_frame){0});
    OK(myr_grass_create(rig.myr, &(myr_grass_desc){0}, &other));
    OK(myr_grass_add(other, &(myr_point){{0, 0, -3}, {0, 1, 0}, 0.05f, 1}, 1, NULL));
    assert_int_equal(capture_lawn(0, (myr_grass_frame){0}), alone);
    OK(myr_draw_calls(rig.myr, &(myr_draw_desc){rig.view}, NULL, 0, &calls));
    assert_int_equal(calls, 0);
    OK(myr_draw_calls(rig.myr, &(myr_draw_desc){rig.view, MYR_ANY_MATERIAL}, NULL, 0, &calls));
    assert_int_equal(calls, 0);

    myr_grass_light light = {.shadow_map = 12345, .cascade_matrices = from.view[0]};
    const myr_grass_draw_desc draw = {rig.view, .clip_matrix = from.view[0], .light = &light};
    FAILS(RANGE, myr_grass_draw(lawn.grass, &draw));
    light.cascade_count = 1;
    FAILS(GL_STATE, myr_grass_draw(lawn.grass, &draw));
    myr_grass_destroy(other);
    close_lawn();
}

TEST(tufts_are_removed_through_the_grass_set) {
    open_lawn((myr_grass_desc){0});
    plant(0, -3);
    plant(0, 3);
    const size_t both = capture_lawn(0, (myr_grass_frame){0});
    assert_true(both > 0);
    OK(myr_set_remove(rig.myr, myr_grass_set(lawn.grass), NULL, 1));
    assert_int_equal(2 * capture_lawn(0, (myr_grass_frame){0}), both);
    assert_near(lawn.vertices[0].root[2], 3, 0.5);
    close_lawn();
}

TEST(misuse_and_failed_allocations) {
    const myr_grass_desc desc = {MYR_GRASS_CROSSES, .distance = 10, .endless = true,
                                 .rules = {.density = 1}};
    myr_grass *grass = NULL;
    FAILS(RANGE, myr_grass_create(rig.myr, &(myr_grass_desc){.blades = 17}, &grass));
    FAILS(NOT_FINITE, myr_grass_create(rig.myr, &(myr_grass_desc){.distance = NAN}, &grass));
    FAILS(LIMIT,
          myr_grass_create(rig.myr, &(myr_grass_desc){.endless = true, .rules = {.density = 1e6f}},
                           &grass));
    FAILS(ARGUMENT, myr_grass_create(rig.myr, &(myr_grass_desc){.near_layers = 2}, &grass));
    long failures = 0;
    for (spy.fail_after = 0; myr_grass_create(rig.myr, &desc, &grass) != MYR_OK;)
        spy.fail_after = ++failures / 3;
    spy.fail_after = -1;
    assert_true(failures > 24);
    FAILS(ORDER, myr_grass_update(grass, &(myr_grass_frame){0}));
    FAILS(GPU_WRITTEN, myr_grass_add(grass, &(myr_point){0}, 1, NULL));
    OK(myr_frame_begin(rig.myr, NULL));
    FAILS(ORDER, myr_grass_draw(grass, &(myr_grass_draw_desc){rig.view}));
    FAILS(LIMIT, myr_grass_update(grass, &(myr_grass_frame){.body_count = MYR_MAX_BODIES + 1}));
    OK(myr_grass_update(grass, &(myr_grass_frame){0}));
    myr_grass_destroy(grass);
}

int test_grass(void) {
    const struct CMUnitTest grass[] = {
        RIGGED(settings_and_distance_decide_the_triangles),
        RIGGED(wind_is_a_function_of_time_alone),
        RIGGED(bodies_leave_trails_that_recover),
        RIGGED(bent_grass_is_never_culled_wrongly),
        RIGGED(endless_grass_follows_the_eye_and_its_maps),
        RIGGED(grass_is_drawn_by_its_own_call_alone),
        RIGGED(tufts_are_removed_through_the_grass_set),
        RIGGED(misuse_and_failed_allocations),
    };
    return cmocka_run_group_tests(grass, NULL, NULL);
}
