/* LODs, shadow views, and the options that drop instances. */
#include "groups.h"
#include "support/rig.h"

static const myr_part triangle = {.index_count = 3};

static myr_model model_with(const myr_lod *lods, uint32_t count, float cross_fade) {
    myr_model_desc desc = marker_desc(&unit_sphere);
    desc.lods = lods;
    desc.lod_count = count;
    desc.cross_fade = cross_fade;
    myr_model model;
    OK(myr_model_create(rig.myr, &desc, &model));
    return model;
}

/* It switches at 20 and at 40. */
static myr_set stepped_set(float cross_fade) {
    const myr_lod lods[] = {
        {&triangle, 1}, {&triangle, 1, .distance = 20}, {&triangle, 1, .distance = 40}};
    return set_of(model_with(lods, 3, cross_fade), MYR_FORMAT_FULL);
}

static uint32_t lod_from(eye *from, float distance) {
    from->view[3][2] = -distance;
    assert_int_equal(see(from), 1);
    return rig.seen[0].lod;
}

static eye overhead_light(float height) {
    eye light = standard_eye();
    glm_look((vec3){0, height, -10}, (vec3){0, -1, 0}, GLM_ZUP, light.view);
    glm_ortho(-10, 10, -10, 10, 0, height + 10, light.projection);
    light.camera.view = new_view();
    light.camera.lod_view = rig.view;
    return light;
}

static void cull_with(const eye *light) {
    const eye from = standard_eye();
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, (const myr_camera[]){camera_of(light), camera_of(&from)}, 2));
}

TEST(an_off_screen_caster_keeps_its_shadow) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 20, -10);
    eye high = overhead_light(30), low = overhead_light(10);
    cull_with(&high);
    assert_int_equal(capture((myr_draw_desc){rig.view}), 0);
    assert_int_equal(capture((myr_draw_desc){high.camera.view}), 1);
    cull_with(&low);
    assert_int_equal(capture((myr_draw_desc){low.camera.view}), 0);
    low.camera.depth_clamp = true;
    cull_with(&low);
    assert_int_equal(capture((myr_draw_desc){low.camera.view}), 1);
}

TEST(a_shadow_uses_the_cameras_lod_and_its_own_bias) {
    add_at(stepped_set(0), 0, 0, -10);
    eye light = overhead_light(200);
    cull_with(&light);
    assert_int_equal(capture((myr_draw_desc){light.camera.view}), 1);
    assert_int_equal(rig.seen[0].lod, 0);
    light.camera.lod_bias = 1.5f;
    cull_with(&light);
    capture((myr_draw_desc){light.camera.view});
    assert_int_equal(rig.seen[0].lod, 1);
    light.camera.lod_view = (myr_view){0};
    cull_with(&light);
    capture((myr_draw_desc){light.camera.view});
    assert_int_equal(rig.seen[0].lod, 2);
}

TEST(sets_and_parts_opt_out_of_casting) {
    const myr_part parts[] = {{.index_count = 3, .number = 7},
                              {.index_count = 3, .number = 8, .layers = 1}};
    const myr_model model = model_with(&(myr_lod){parts, 2}, 1, 0);
    const myr_set shy = set_of(model, MYR_FORMAT_FULL);
    add_at(set_of(model, MYR_FORMAT_FULL), 0, 0, -10);
    add_at(shy, 0, 0, -10);
    OK(myr_set_configure(rig.myr, shy, &(myr_set_options){.layers = 1}));
    eye light = overhead_light(30);
    light.camera.layers = 2;
    cull_with(&light);
    assert_int_equal(capture((myr_draw_desc){rig.view}), 4);
    assert_int_equal(capture((myr_draw_desc){light.camera.view}), 1);
    assert_int_equal(rig.seen[0].part_number, 7);
}

TEST(a_point_lights_six_faces_in_one_call) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    eye faces[6];
    myr_camera cameras[6];
    for (int f = 0; f < 6; f++) {
        vec3 direction = {0};
        direction[f / 2] = f % 2 ? 10 : -10;
        add_at(set, direction[0], direction[1], direction[2]);
        faces[f] = standard_eye();
        faces[f].camera.view = new_view();
        glm_look(GLM_VEC3_ZERO, direction, f / 2 == 1 ? GLM_ZUP : GLM_YUP, faces[f].view);
        cameras[f] = camera_of(&faces[f]);
    }
    OK(myr_frame_begin(rig.myr, NULL));
    spy.dispatches = 0;
    OK(myr_cull(rig.myr, cameras, 6));
    assert_int_equal(spy.dispatches, 2);
    for (int f = 0; f < 6; f++) {
        assert_int_equal(capture((myr_draw_desc){cameras[f].view}), 1);
        assert_int_equal(rig.seen[0].id, f);
    }
}

TEST(turning_on_the_spot_changes_no_lod) {
    enum { COUNT = 4000 };
    static uint32_t known[COUNT];
    thing *things = random_things(&(rng){1}, COUNT, 1);
    for (int i = 0; i < COUNT; i++) { /* all within rounding of the switch */
        glm_vec3_scale_as(things[i].position, 20, things[i].position);
        glm_vec3_add(things[i].position, (vec3){3, 4, 5}, things[i].position);
        known[i] = UINT32_MAX;
    }
    add_things(stepped_set(0), things, COUNT);
    free(things);
    eye from = standard_eye();
    size_t again = 0;
    for (int frame = 0; frame < 40; frame++) {
        glm_look((vec3){3, 4, 5},
                 (vec3){sinf(0.3f * (float)frame), 0.2f, cosf(0.3f * (float)frame)}, GLM_YUP,
                 from.view);
        for (size_t i = see(&from); i-- > 0;) {
            uint32_t *lod = &known[rig.seen[i].id];
            again += *lod != UINT32_MAX;
            assert_true(*lod == UINT32_MAX || *lod == rig.seen[i].lod);
            *lod = rig.seen[i].lod;
        }
    }
    assert_true(again > 10000);
}

TEST(a_sweep_draws_one_lod_or_two_that_fade) {
    add_at(stepped_set(0.1f), 0, 0, 0);
    eye from = standard_eye();
    from.camera.lod_hysteresis = -1;
    for (int step = 0; step <= 32; step++) {
        const float distance = 19 + (float)step / 8;
        const bool fading = distance >= 20 && distance < 22;
        from.view[3][2] = -distance;
        assert_int_equal(see(&from), fading ? 2 : 1);
        assert_int_equal(rig.seen[0].lod, distance >= 22);
        assert_near(rig.seen[0].fade, fading ? (distance - 22) / 2 : 1, 0.01);
        if (fading)
            assert_near(rig.seen[1].fade, rig.seen[0].fade + 1, 1e-6);
        assert_int_equal(capture((myr_draw_desc){rig.view, .fading = MYR_FADING_ONLY}),
                         fading ? 2 : 0);
        assert_int_equal(capture((myr_draw_desc){rig.view, .fading = MYR_FADING_NONE}),
                         fading ? 0 : 1);
    }
}

TEST(the_dither_leaves_no_hole_and_no_overlap) {
    mesh cube = mesh_cube();
    const myr_attribute position = {0, 3, cube.vertices->position, sizeof(vertex)};
    const myr_lod lods[] = {{cube.parts, 1}, {cube.parts, 1, .distance = 1}};
    myr_model model;
    OK(myr_model_create(
        rig.myr, &(myr_model_desc){{&position, 1, 24, cube.indices, 36}, lods, 2, .cross_fade = 1},
        &model));
    mesh_free(&cube);
    add_at(set_of(model, MYR_FORMAT_FULL), 0, 0, -1.5f);
    const eye from = standard_eye();
    assert_int_equal(covered_pixels(&from), 32 * 32);
    GLuint query = 0, samples = 0;
    glGenQueries(1, &query);
    glDisable(GL_DEPTH_TEST);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view, .fading = MYR_FADING_ONLY}));
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    glDeleteQueries(1, &query);
    assert_int_equal(samples, 32 * 32);
}

TEST(hysteresis_holds_a_lod_against_small_moves) {
    add_at(stepped_set(0), 0, 0, 0);
    eye from = standard_eye();
    assert_int_equal(lod_from(&from, 19), 0);
    for (int frame = 0; frame < 6; frame++)
        assert_int_equal(lod_from(&from, frame % 2 ? 19.7f : 20.3f), 0);
    assert_int_equal(lod_from(&from, 21.1f), 1);
    for (int frame = 0; frame < 6; frame++)
        assert_int_equal(lod_from(&from, frame % 2 ? 19.7f : 20.3f), 1);
    from.camera.cut = true;
    assert_int_equal(lod_from(&from, 19.7f), 0);
}

TEST(a_lod_never_shows_more_error_than_allowed) {
    const myr_lod lods[] = {{&triangle, 1}, {&triangle, 1, .error = 0.25f}};
    const myr_set set = set_of(model_with(lods, 2, 0), MYR_FORMAT_FULL);
    OK(myr_set_add(rig.myr, set, &(myr_instances){1, .uniform_scales = {&(const float){2}}}, NULL));
    eye from =
        standard_eye(); /* 32 pixels a unit: 0.5 shows as a pixel at 16, plus the radius of 2 */
    for (int step = 0; step < 40; step++) {
        const float distance = 24 - (float)step / 4;
        const uint32_t lod = lod_from(&from, distance);
        assert_true(distance > 20 ? lod == 1 : distance >= 18 || lod == 0);
    }
    from.camera.lod_pixels = 2;
    assert_int_equal(lod_from(&from, 12), 1);
    glm_ortho(-20, 20, -20, 20, 0, 100, from.projection); /* 1.6 pixels a unit, at any distance */
    from.camera.lod_pixels = 1;
    assert_int_equal(lod_from(&from, 1), 1);
    from.camera.lod_pixels = 0.7f;
    assert_int_equal(lod_from(&from, 90), 0);
}

TEST(a_camera_that_cannot_measure_errors_is_refused_and_changes_nothing) {
    const myr_lod lods[] = {{&triangle, 1}, {&triangle, 1, .error = 0.1f}};
    add_at(set_of(model_with(lods, 2, 0), MYR_FORMAT_FULL), 0, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
    myr_camera cameras[2] = {camera_of(&from), camera_of(&from)};
    memset(cameras->viewport, 0, sizeof cameras->viewport);
    FAILS(ARGUMENT, myr_cull(rig.myr, cameras, 1));
    assert_int_equal(capture((myr_draw_desc){rig.view}), 1);
    cameras[0].lod_view = cameras[1].view = new_view();
    OK(myr_cull(rig.myr, cameras, 2));
    OK(myr_cull(rig.myr, cameras, 1));
}

TEST(the_frames_bias_moves_every_switch) {
    add_at(stepped_set(0), 0, 0, -15);
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    for (uint32_t bias = 0; bias < 3; bias++) {
        OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.lod_bias = (float)bias}));
        OK(myr_cull(rig.myr, &camera, 1));
        capture((myr_draw_desc){rig.view});
        assert_int_equal(rig.seen[0].lod, bias);
    }
}

TEST(a_missing_lod_falls_back_and_parts_come_and_go) {
    const myr_part parts[] = {triangle, {.index_count = 3, .material = 1}};
    myr_lod lods[] = {{parts, 2, .missing = true},
                      {parts, 1, .distance = 20},
                      {parts, 1, .distance = 40, .missing = true},
                      {.distance = 60}};
    myr_model_desc desc = marker_desc(&unit_box);
    desc.lods = lods;
    desc.lod_count = 3;
    const myr_model model = model_with(lods, 3, 0);
    add_at(set_of(model, MYR_FORMAT_FULL), 0, 0, 0);
    eye from = standard_eye();
    assert_int_equal(lod_from(&from, 5), 1);
    assert_int_equal(lod_from(&from, 50), 1);
    lods[0].missing = lods[2].missing = false;
    desc.lod_count = 4;
    OK(myr_model_replace(rig.myr, model, &desc));
    assert_int_equal(lod_from(&from, 50), 2);
    from.view[3][2] = -5;
    assert_int_equal(see(&from), 2);
    from.view[3][2] = -70;
    assert_int_equal(see(&from), 0);
}

TEST(small_instances_are_dropped_on_request) {
    const myr_set set = set_of(marker_model(unit_sphere), MYR_FORMAT_FULL);
    add_at(set, 0, 0, -31);
    add_at(set, 0, 0, -33);
    eye from = standard_eye();
    assert_int_equal(see(&from), 2);
    from.camera.min_pixels = 2;
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].id, 0);
}

static double checksum_of_survivors(void) {
    double sum = 0;
    for (size_t i = 0; i < rig.seen_count; i++)
        sum += (double)rig.seen[i].position[0] + rig.seen[i].position[1];
    return sum;
}

TEST(thinning_keeps_coverage_and_survives_a_reload) {
    enum { COUNT = 20000 };
    thing *things = random_things(&(rng){2}, COUNT, 1);
    eye from = standard_eye();
    from.view[3][2] = -80;
    for (myr_format format = MYR_FORMAT_FULL; format <= MYR_FORMAT_COMPACT; format++) {
        double checksums[2];
        for (int load = 0; load < 2; load++) {
            const myr_set set = set_of(marker_model(unit_box), format);
            OK(myr_set_configure(
                rig.myr, set, &(myr_set_options){.thinning = {.start = 20, .growth = {1, 0, 0}}}));
            add_things(set, things + (load ? COUNT / 2 : 0), COUNT / 2);
            add_things(set, things + (load ? 0 : COUNT / 2), COUNT / 2);
            assert_near((double)see(&from), COUNT * 0.25 * 1.25, COUNT * 0.01);
            double coverage = 0;
            for (size_t i = 0; i < rig.seen_count; i++)
                coverage += rig.seen[i].thinning[0] * rig.seen[i].thinning[3];
            assert_near(coverage, COUNT, COUNT * 0.04);
            checksums[load] = checksum_of_survivors();
            OK(myr_set_destroy(rig.myr, set));
        }
        assert_near(checksums[0], checksums[1], 1e-6);
    }
    free(things);
}

TEST(lods_fades_and_thinning_lose_nothing_under_occlusion) {
    mesh sphere = mesh_sphere(4);
    sphere.parts = reallocate(sphere.parts, 2, sizeof *sphere.parts);
    sphere.parts[1] = (myr_part){.index_count = sphere.index_count / 2};
    sphere.lods[sphere.lod_count++] = (mesh_lod){1, 1, 0.3f};
    const myr_set set =
        set_of(mesh_model(rig.myr, &sphere, (myr_model_desc){.cross_fade = 0.3f}), MYR_FORMAT_FULL);
    mesh_free(&sphere);
    OK(myr_set_configure(rig.myr, set,
                         &(myr_set_options){.thinning = {.start = 12, .growth = {1, 0.5f, 0}}}));
    thing *things = random_things(&(rng){3}, 5000, 40);
    for (int i = 0; i < 5000; i += 3)
        things[i].scale *= -1;
    add_things(set, things, 5000);
    free(things);
    eye from = standard_eye();
    from.camera.occlusion = true;
    from.camera.min_pixels = 1.5f;
    for (int frame = 0; frame < 12; frame++) {
        glm_rotate_make(from.view, 0.15f * (float)frame, GLM_YUP);
        from.view[3][2] = 3 * sinf((float)frame);
        assert_nothing_lost(&from, NULL);
    }
}

int test_lod(void) {
    const struct CMUnitTest lod[] = {
        RIGGED(an_off_screen_caster_keeps_its_shadow),
        RIGGED(a_shadow_uses_the_cameras_lod_and_its_own_bias),
        RIGGED(sets_and_parts_opt_out_of_casting),
        RIGGED(a_point_lights_six_faces_in_one_call),
        RIGGED(turning_on_the_spot_changes_no_lod),
        RIGGED(a_sweep_draws_one_lod_or_two_that_fade),
        RIGGED(the_dither_leaves_no_hole_and_no_overlap),
        RIGGED(hysteresis_holds_a_lod_against_small_moves),
        RIGGED(a_lod_never_shows_more_error_than_allowed),
        RIGGED(a_camera_that_cannot_measure_errors_is_refused_and_changes_nothing),
        RIGGED(the_frames_bias_moves_every_switch),
        RIGGED(a_missing_lod_falls_back_and_parts_come_and_go),
        RIGGED(small_instances_are_dropped_on_request),
        RIGGED(thinning_keeps_coverage_and_survives_a_reload),
        RIGGED(lods_fades_and_thinning_lose_nothing_under_occlusion),
    };
    return cmocka_run_group_tests(lod, NULL, NULL);
}
