/* Bad input gets a named error and changes nothing. */
#include "groups.h"
#include "support/rig.h"

static void remember(void *user, myr_result result, const char *message) {
    (void)snprintf(user, 256, "%s %s", myr_result_name(result), message);
}

TEST(an_old_or_absent_context_is_refused) {
    char said[256] = "";
    myr_context *context = NULL;
    const myr_context_desc desc = {spy_get_proc, {spy_reallocate, remember, said}};
    spy.version = "4.1 Old";
    FAILS(GL_VERSION, myr_context_create(&desc, &context));
    assert_non_null(strstr(said, "MYR_ERROR_GL_VERSION The context is OpenGL 4.1 Old"));
    spy.version = "OpenGL ES 3.2";
    FAILS(GL_VERSION, myr_context_create(&desc, &context));
    spy.version = NULL;
    headless_make_current((headless){rig.gl.display, NULL});
    const myr_result result = myr_context_create(&desc, &context);
    headless_make_current(rig.gl);
    FAILS(GL_VERSION, result);
    FAILS(ARGUMENT, myr_context_create(&(myr_context_desc){0}, &context));
    FAILS(RANGE,
          myr_context_create(
              &(myr_context_desc){spy_get_proc, .choose_slots = true, .location = 16}, &context));
    assert_null(context);
}

TEST(every_result_has_a_name_and_a_sentence) {
    for (myr_result result = MYR_OK; result <= MYR_ERROR_GPU_MEMORY; result++) {
        const char *advice = myr_result_advice(result);
        assert_memory_equal(myr_result_name(result), "MYR_", 4);
        assert_int_equal(advice[strlen(advice) - 1], '.');
    }
}

static myr_result add_and_update(myr_set set, myr_instances instances) {
    instances.count = instances.count ? instances.count : 2;
    const myr_result result = myr_set_add(rig.myr, set, &instances, NULL);
    if (instances.count == 2)
        assert_int_equal(myr_set_update(rig.myr, set, NULL, &instances), result);
    return result;
}

/* In each array the first instance is good and the second is not. */
TEST(bad_instances_change_nothing) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_COMPACT);
    add_at(set, 1, 0, -10);
    add_at(set, 2, 0, -10);
    mat4 matrices[2] = {GLM_MAT4_IDENTITY_INIT, GLM_MAT4_IDENTITY_INIT};
    FAILS(NOT_FINITE,
          add_and_update(set, (myr_instances){.positions = {(float[]){0, 0, 0, 0, NAN, 0}}}));
    assert_non_null(strstr(myr_last_error(rig.myr), "positions[1]"));
    FAILS(NOT_FINITE,
          add_and_update(
              set, (myr_instances){.precise_positions = {(double[]){0, 0, 0, 0, 0, INFINITY}}}));
    FAILS(NOT_FINITE,
          add_and_update(set, (myr_instances){.rotations = {(float[]){0, 0, 0, 1, NAN, 0, 0, 1}}}));
    FAILS(NOT_FINITE,
          add_and_update(set, (myr_instances){.uniform_scales = {(float[]){2, -INFINITY}}}));
    FAILS(RANGE,
          add_and_update(set, (myr_instances){.rotations = {(float[]){0, 0, 0, 1, 0, 0, 0, 0}}}));
    FAILS(RANGE,
          add_and_update(set, (myr_instances){.positions = {(float[]){0, 0, 0, 0, 1e10f, 0}}}));
    FAILS(RANGE, add_and_update(set, (myr_instances){.positions = {matrices, 3}}));
    FAILS(FORMAT, add_and_update(set, (myr_instances){.scales = {(float[]){2, 2, 2, 1, 2, 1}}}));
    FAILS(FORMAT, add_and_update(set, (myr_instances){.uniform_scales = {(float[]){2, 1e6f}}}));
    FAILS(ARGUMENT,
          add_and_update(set, (myr_instances){.positions = {matrices}, .matrices = {matrices}}));
    FAILS(ARGUMENT, add_and_update(set, (myr_instances){.custom = {matrices}}));
    FAILS(LIMIT, add_and_update(set, (myr_instances){SIZE_MAX, {matrices}}));
    FAILS(LIMIT, add_and_update(set, (myr_instances){MYR_MAX_INSTANCES - 1}));
    FAILS(LIMIT, add_and_update(set, (myr_instances){.positions = {matrices, SIZE_MAX / 2}}));
    matrices[1][1][0] = 0.5f;
    FAILS(FORMAT, add_and_update(set, (myr_instances){.matrices = {matrices}}));
    matrices[1][0][3] = 5; /* row-major, with a translation */
    FAILS(RANGE, add_and_update(set, (myr_instances){.matrices = {matrices}}));
    const eye from = standard_eye();
    assert_int_equal(see(&from), 2);
    assert_near(sighting_of(0)->position[0], 1, 0);
}

TEST(stale_and_foreign_handles) {
    const myr_model model = marker_model(unit_box);
    const myr_set set = set_of(model, MYR_FORMAT_FULL), other = set_of(model, MYR_FORMAT_FULL);
    const myr_instance gone = add_at(set, 0, 0, -10), foreign = add_at(other, 0, 0, 10);
    FAILS(HANDLE, myr_set_remove(rig.myr, set, &foreign, 1));
    OK(myr_set_remove(rig.myr, set, (myr_instance[]){gone, gone}, 2));
    OK(myr_frame_begin(rig.myr, NULL));
    const myr_instance heir = add_at(set, 0, 0, -10);
    assert_int_equal(heir.id, gone.id);
    FAILS(HANDLE, myr_set_remove(rig.myr, set, (myr_instance[]){heir, gone}, 2));
    FAILS(HANDLE, myr_set_hide(rig.myr, set, &(myr_instance){0}, 1, true));
    FAILS(HANDLE, myr_set_read(rig.myr, set, NULL, 2, NULL, NULL));
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);

    FAILS(IN_USE, myr_model_destroy(rig.myr, model));
    OK(myr_set_destroy(rig.myr, set));
    OK(myr_set_destroy(rig.myr, other));
    OK(myr_model_destroy(rig.myr, model));
    assert_int_equal(capture((myr_draw_desc){rig.view}),
                     1); /* the frame keeps what it began with */
    OK(myr_frame_begin(rig.myr, NULL));
    set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    FAILS(HANDLE, myr_set_show(rig.myr, other, true));
    FAILS(HANDLE, myr_set_show(rig.myr, (myr_set){0}, true));
    FAILS(HANDLE, myr_set_create(rig.myr, &(myr_set_desc){model}, &(myr_set){0}));
    OK(myr_view_destroy(rig.myr, rig.view));
    FAILS(HANDLE, myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
}

static myr_result create(myr_model_desc desc) {
    myr_model model;
    return myr_model_create(rig.myr, &desc, &model);
}

static myr_result create_with_part(myr_part part) {
    myr_model_desc desc = marker_desc(NULL);
    desc.lods = &(myr_lod){&part, 1};
    desc.lod_count = 1;
    return create(desc);
}

TEST(bad_models) {
    const float corners[9] = {0}, broken[9] = {0, NAN};
    const myr_attribute position = {0, 3, corners};
    const myr_geometry good = {&position, 1, 3};
    FAILS(RANGE, create((myr_model_desc){{&position, 1, 3, (uint32_t[]){0, 1, 3}, 3}}));
    FAILS(RANGE, create_with_part((myr_part){0, 6}));
    FAILS(RANGE, create_with_part((myr_part){UINT32_MAX, 3}));
    FAILS(RANGE, create_with_part((myr_part){0, 2}));
    FAILS(RANGE, create_with_part((myr_part){0, 3, -1}));
    FAILS(RANGE, create((myr_model_desc){{&(myr_attribute){15, 3, corners}, 1, 3}}));
    FAILS(RANGE, create((myr_model_desc){good, .bounds = &(myr_bounds){{1, 1, 1}, {0, 0, 0}}}));
    FAILS(RANGE, create((myr_model_desc){good, .margin = -1}));
    FAILS(RANGE,
          create((myr_model_desc){good, (myr_lod[]){{0}, {.distance = 9}, {.distance = 5}}, 3}));
    FAILS(NOT_FINITE, create((myr_model_desc){{&(myr_attribute){0, 3, broken}, 1, 3}}));
    FAILS(ARGUMENT, create((myr_model_desc){{&(myr_attribute){0, 5, corners}, 1, 3}}));
    FAILS(ARGUMENT, create((myr_model_desc){{.vertex_count = 3}}));
    FAILS(ARGUMENT, create((myr_model_desc){{.index_buffer = 98765}, .bounds = &unit_box}));
    FAILS(LIMIT, create((myr_model_desc){good, (myr_lod[9]){{0}}, 9}));
    FAILS(LIMIT, create((myr_model_desc){{&position, 1, UINT32_MAX}}));
}

TEST(bad_sets) {
    const myr_model model = marker_model(unit_box);
    myr_set set;
    FAILS(ARGUMENT, myr_set_create(rig.myr, &(myr_set_desc){model, {(myr_format)9}}, &set));
    FAILS(RANGE, myr_set_create(rig.myr, &(myr_set_desc){model, {.position_step = 0.1f}}, &set));
    FAILS(CUSTOM_STRIDE, myr_set_create(rig.myr, &(myr_set_desc){model, {.custom_size = 6}}, &set));
    FAILS(LIMIT, myr_set_create(rig.myr, &(myr_set_desc){model, {.custom_size = 1 << 20}}, &set));
    FAILS(LIMIT,
          myr_set_create(rig.myr, &(myr_set_desc){model, {.gpu_capacity = UINT32_MAX}}, &set));
    FAILS(NOT_FINITE,
          myr_set_create(rig.myr, &(myr_set_desc){model, .options = {.margin = NAN}}, &set));
    set = set_of(model, MYR_FORMAT_FULL);
    FAILS(RANGE, myr_set_parent(rig.myr, set, (double[16]){[15] = 1}, false));
    FAILS(NOT_FINITE, myr_set_parent(rig.myr, set, (double[16]){NAN}, false));
}

TEST(calls_out_of_order_and_bad_cameras) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -10);
    eye from = standard_eye();
    myr_camera camera = camera_of(&from);
    FAILS(ORDER, myr_cull(rig.myr, &camera, 1));
    see(&from);
    FAILS(ARGUMENT, myr_cull(rig.myr, (myr_camera[]){camera, camera}, 2));
    FAILS(ARGUMENT, myr_cull(rig.myr, &(myr_camera){rig.view}, 1));
    FAILS(
        ARGUMENT,
        myr_cull(rig.myr, &(myr_camera){rig.view, NULL, camera.projection, .occlusion = true}, 1));
    FAILS(LIMIT,
          myr_cull(rig.myr, &(myr_camera){rig.view, NULL, camera.projection, .plane_count = 7}, 1));
    FAILS(ORDER,
          myr_cull(rig.myr,
                   &(myr_camera){rig.view, NULL, camera.projection, .lod_view = new_view()}, 1));
    FAILS(NOT_FINITE,
          myr_cull(rig.myr, &(myr_camera){rig.view, (float[16]){NAN}, camera.projection}, 1));
    FAILS(NOT_FINITE, myr_frame_begin(rig.myr, &(myr_frame_desc){{NAN}}));
    assert_int_equal(capture((myr_draw_desc){rig.view}), 1);

    OK(myr_frame_begin(rig.myr, NULL));
    FAILS(ORDER, myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    camera.occlusion = true;
    OK(myr_cull(rig.myr, &camera, 1));
    FAILS(ORDER, myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    FAILS(GL_STATE, myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.color}));
    FAILS(GL_STATE, myr_cull_late(rig.myr, rig.view, &(myr_depth){0}));
    rig_resize((target){63, 64});
    FAILS(RANGE, myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth}));
    rig_resize((target){64, 64});
    OK(myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth}));
    FAILS(ORDER, myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth}));
}

TEST(gl_state_that_would_lose_pixels_is_refused) {
    eye from = standard_eye();
    from.camera.occlusion = true;
    render(&from, NULL);
    const myr_draw_desc desc = {rig.view};
    glEnable(GL_DEPTH_CLAMP);
    FAILS(GL_STATE, myr_draw(rig.myr, &desc));
    glDisable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_GEQUAL);
    FAILS(GL_STATE, myr_draw(rig.myr, &desc));
    glDepthFunc(GL_LEQUAL);
    glViewport(0, 0, 32, 32);
    FAILS(GL_STATE, myr_draw(rig.myr, &desc));
    glViewport(0, 0, 64, 64);
    OK(myr_draw(rig.myr, &desc));
    add_at(set_of(box_model(1, 1, 1), MYR_FORMAT_FULL), 0, 0, -5);
    render(&from, NULL);
    glUseProgram(0);
    FAILS(GL_STATE, myr_draw(rig.myr, &desc));
}

TEST(views_past_the_limit) {
    for (uint32_t i = 1; i < MYR_MAX_VIEWS; i++)
        new_view();
    FAILS(LIMIT, myr_view_create(rig.myr, NULL, &(myr_view){0}));
    FAILS(RANGE, myr_view_create(rig.myr, &(myr_view_desc){NULL, true, 4, 6}, &(myr_view){0}));
}

int test_errors(void) {
    const struct CMUnitTest errors[] = {
        RIGGED(an_old_or_absent_context_is_refused),
        RIGGED(every_result_has_a_name_and_a_sentence),
        RIGGED(bad_instances_change_nothing),
        RIGGED(stale_and_foreign_handles),
        RIGGED(bad_models),
        RIGGED(bad_sets),
        RIGGED(calls_out_of_order_and_bad_cameras),
        RIGGED(gl_state_that_would_lose_pixels_is_refused),
        RIGGED(views_past_the_limit),
    };
    return cmocka_run_group_tests(errors, NULL, NULL);
}
