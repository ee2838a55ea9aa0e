/* Sets that the host's compute shader writes. */
#include "groups.h"
#include "support/rig.h"

enum { CAPACITY = 1000 };

static myr_set gpu_set(void) {
    myr_set set;
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, 50); /* so that it is not first */
    OK(myr_set_create(
        rig.myr,
        &(myr_set_desc){marker_model(unit_box),
                        {.custom_size = 4, .keep_previous = true, .gpu_capacity = CAPACITY}},
        &set));
    return set;
}

/* Begins a frame and runs `body` for each slot `i`, whose value is `slot`. */
static myr_result run(myr_set set, const char *type, const char *body) {
    const GLuint program = compute_create(SOURCES(
        glsl_of(rig.myr, MYR_GLSL_COMPUTE), "layout(local_size_x = 64) in;\nMYR_DECLARE_CUSTOM(",
        type, ");\nvoid main() { uint i = gl_GlobalInvocationID.x; MyrSlot slot = myr_read(i);\n",
        body, "myr_write(i, slot); }"));
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    glUseProgram(program);
    const myr_result result = myr_set_dispatch(rig.myr, set, 20, 1, 1);
    glUseProgram(0);
    glDeleteProgram(program);
    return result;
}

static size_t cull_and_capture(void) {
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    OK(myr_cull(rig.myr, &camera, 1));
    return capture((myr_draw_desc){rig.view});
}

#define SPAWN "slot.position = vec3(float(i) / 64.0, 0.0, -30.0); slot.hidden = false;"

TEST(a_shader_spawns_moves_and_counts) {
    const myr_set set = gpu_set();
    OK(run(set, "uint", SPAWN "myr_custom(i) = min(i, 999u); myr_set_count(700u);"));
    assert_int_equal(cull_and_capture(), 700);
    assert_near(sighting_of(699)->position[0], 699.0 / 64, 0);
    assert_near(sighting_of(699)->previous[0], 699.0 / 64, 0);
    OK(run(set, "uint",
           "slot.position.y = myr_custom(i) % 2u == 0u ? 1e6 : 2.0; slot.scale.x = -1.0; "
           "myr_set_count(5000u);"));
    assert_int_equal(cull_and_capture(), CAPACITY / 2);
    assert_true(sighting_of(999)->position[1] == 2 && sighting_of(999)->previous[1] == 0 &&
                sighting_of(999)->mirror == -1);
    OK(myr_frame_begin(rig.myr, NULL));
    assert_int_equal(cull_and_capture(), CAPACITY / 2);
    assert_near(sighting_of(999)->previous[1], 2, 0);
    assert_in_range(spy.read_backs, 0, 2); /* the counters of two frames */
}

TEST(what_the_shader_wrote_survives_the_block_growing) {
    const myr_set set = gpu_set();
    OK(myr_set_add(rig.myr, set, &(myr_instances){10}, NULL));
    OK(run(set, "uint", "slot.position.z -= 30.0;"));
    assert_int_equal(cull_and_capture(), 10);
    add_at(set, 0, 0, -10);
    OK(myr_set_add(rig.myr, set_of(marker_model(unit_box), MYR_FORMAT_FULL),
                   &(myr_instances){50000, .uniform_scales = {(float[50000]){0}}}, NULL));
    OK(myr_frame_begin(rig.myr, NULL));
    assert_int_equal(cull_and_capture(), 11);
    assert_near(sighting_of(3)->position[2], -30, 0);
    FAILS(LIMIT, myr_set_add(rig.myr, set, &(myr_instances){CAPACITY - 10}, NULL));
}

TEST(a_broken_instance_is_skipped_and_counted) {
    const myr_set set = gpu_set();
    OK(run(set, "uint",
           SPAWN "myr_set_count(1000u); float nan = uintBitsToFloat(0x7fc00000u + i);"
                 "if (i == 1u) slot.position.y = nan; if (i == 2u) slot.rotation.x = nan;"
                 "if (i == 3u) slot.scale.z = uintBitsToFloat(0x7f800000u); if (i == 4u) "
                 "slot.rotation = vec4(0.0);"));
    assert_int_equal(cull_and_capture(), CAPACITY - 4);
    assert_int_equal(times_seen(0) + times_seen(5), 2);
    assert_int_equal(counters_of(rig.view).invalid, 4);
}

TEST(misuse_has_names) {
    const myr_set set = gpu_set();
    const myr_instance instance = add_at(set, 0, 0, 0);
    size_t count = 0;
    FAILS(ORDER, myr_set_dispatch(rig.myr, set, 1, 1, 1));
    FAILS(GPU_WRITTEN, myr_set_read(rig.myr, set, &instance, 1, NULL, NULL));
    FAILS(GPU_WRITTEN, myr_set_remove(rig.myr, set, &instance, 1));
    FAILS(GPU_WRITTEN, myr_query_sphere(rig.myr, &(myr_query){set}, (double[3]){0}, 1, &count));
    FAILS(CUSTOM_STRIDE, run(set, "vec2", "myr_custom(i) = vec2(1.0);"));
    FAILS(GL_STATE, myr_set_dispatch(rig.myr, set, 1, 1, 1));
    FAILS(LIMIT, myr_set_dispatch(rig.myr, set, 1, 1u << 20, 1));
    cull_and_capture();
    FAILS(ORDER, myr_set_dispatch(rig.myr, set, 1, 1, 1));
}

int test_gpu_written(void) {
    const struct CMUnitTest gpu_written[] = {
        RIGGED(a_shader_spawns_moves_and_counts),
        RIGGED(what_the_shader_wrote_survives_the_block_growing),
        RIGGED(a_broken_instance_is_skipped_and_counted),
        RIGGED(misuse_has_names),
    };
    return cmocka_run_group_tests(gpu_written, NULL, NULL);
}
