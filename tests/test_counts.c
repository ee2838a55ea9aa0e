/* How many are drawn, in what order, and with how many GL calls. */
#include "groups.h"
#include "support/rig.h"

TEST(a_hundred_then_none_then_one) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    for (int i = 0; i < 100; i++)
        add_at(set, (float)i * 0.1f, 0, -20);
    add_at(set, 0, 0, 20);
    eye from = standard_eye();
    assert_int_equal(see(&from), 100);
    glm_rotate_make(from.view, GLM_PI_2f, GLM_XUP);
    assert_int_equal(see(&from), 0);
    glm_rotate_make(from.view, GLM_PIf, GLM_YUP);
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].id, 100);
}

/* Counts each id's draws on the GPU: there are too many to capture. */
static void assert_each_drawn_once(const eye *from, size_t count) {
    const GLuint program = program_create(
        SOURCES(
            glsl_of(rig.myr, MYR_GLSL_VERTEX),
            "flat out uint id;\n"
            "void main() { MyrInstance i = myr_instance(); id = i.id; gl_Position = vec4(0.0); }"),
        NULL, SOURCES("id"));
    const size_t size = 3 * (count + 1) * sizeof(uint32_t);
    uint32_t *ids = memset(allocate(size, 1), 0xff, size);
    const GLuint buffer = buffer_create(size, ids);
    const myr_camera camera = camera_of(from);
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, &camera, 1));
    glUseProgram(program);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBeginTransformFeedback(GL_TRIANGLES);
    OK(myr_draw(rig.myr, &(myr_draw_desc){camera.view}));
    glEndTransformFeedback();
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, (GLsizeiptr)size, ids);
    bool *seen = allocate(count, sizeof *seen);
    size_t distinct = 0;
    for (size_t i = 0; i < count && ids[3 * i] < count && !seen[ids[3 * i]]; i++, distinct++)
        seen[ids[3 * i]] = true;
    assert_int_equal(distinct, count);
    assert_int_equal(ids[3 * count], UINT32_MAX);
    free(seen);
    free(ids);
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
}

TEST(more_than_one_storage_block_holds) {
    enum { COUNT = 600000 };
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    thing *things = random_things(&(rng){1}, COUNT, 20);
    add_things(set_of(marker_model(unit_box), MYR_FORMAT_AFFINE), things, COUNT);
    free(things);
    eye from = standard_eye();
    from.view[3][2] = -60;
    assert_each_drawn_once(&from, COUNT);
    assert_int_equal(spy.multi_draws, 3);
}

/* Compact instances too far apart to share a cell take a page each. These fill two blocks, and
 * testing the first one's takes more scratch than the least storage block holds. */
TEST(more_pages_than_one_dispatch_takes_hold) {
    enum { SIDE = 260, COUNT = SIDE * SIDE };
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    vec3 *positions = allocate(COUNT, sizeof *positions);
    for (int i = 0; i < COUNT; i++) {
        const div_t at = div(i, SIDE);
        glm_vec3_copy((vec3){(float)at.rem * 300, (float)at.quot * 300, 0}, positions[i]);
    }
    OK(myr_set_add(rig.myr, set_of(marker_model(unit_box), MYR_FORMAT_COMPACT),
                   &(myr_instances){COUNT, {positions}}, NULL));
    free(positions);
    eye from = standard_eye();
    from.camera.no_culling = true;
    from.camera.min_pixels = 1e-6f;
    assert_each_drawn_once(&from, COUNT);
    assert_int_equal(spy.multi_draws, 3);
}

TEST(coincident_quads_give_identical_frames) {
    thing *quads = random_things(&(rng){2}, 1000, 0);
    for (int i = 0; i < 1000; i++) {
        memcpy(quads[i].rotation, (const float[]){0, 0, 0, 1}, sizeof quads->rotation);
        quads[i].position[2] = -10;
        quads[i].scale = 1;
    }
    add_things(set_of(box_model(1, 1, 0), MYR_FORMAT_FULL), quads, 1000);
    free(quads);
    const eye from = standard_eye();
    render(&from, NULL);
    uint8_t *first = target_read_color(&rig.surface);
    assert_int_equal(first[4 * (32 * 64 + 32) + 3], 255);
    for (int frame = 1; frame < 100; frame++) {
        render(&from, NULL);
        uint8_t *pixels = target_read_color(&rig.surface);
        assert_memory_equal(pixels, first, (size_t)4 * 64 * 64);
        free(pixels);
    }
    free(first);
}

static size_t see_seeded_scene(void) {
    thing *things = random_things(&(rng){3}, 60000, 100);
    add_things(set_of(marker_model(unit_box), MYR_FORMAT_FULL), things, 60000);
    free(things);
    const eye from = standard_eye();
    return see(&from);
}

TEST(the_same_calls_give_the_same_order) {
    const size_t count = see_seeded_scene();
    sighting *first = rig.seen;
    rig.seen = NULL;
    rig_reopen((myr_context_desc){0});
    assert_int_equal(see_seeded_scene(), count);
    assert_memory_equal(rig.seen, first, count * sizeof *first);
    free(first);
}

TEST(near_instances_are_drawn_first) {
    const size_t count = see_seeded_scene();
    float farthest = 0;
    assert_true(count > 5000);
    for (size_t i = 0; i < count; i++) {
        const float distance = glm_vec3_norm(rig.seen[i].position);
        assert_true(distance > farthest / 1.15f);
        farthest = fmaxf(farthest, distance);
    }
}

TEST(a_parallel_view_draws_them_by_depth) {
    thing *things = random_things(&(rng){3}, 60000, 100);
    add_things(set_of(marker_model(unit_box), MYR_FORMAT_PLAIN), things, 60000);
    free(things);
    for (int reversed = 0; reversed < 2; reversed++) {
        eye from = standard_eye();
        from.camera.reversed_depth = reversed;
        glm_ortho(-50, 50, -50, 50, reversed ? 70 : 6, reversed ? 6 : 70, from.projection);
        const size_t count = see(&from);
        float deepest = 0;
        assert_true(count > 4000);
        for (size_t i = 0; i < count; i++) {
            const float depth = glm_clamp(-rig.seen[i].position[2], 6, 70);
            assert_true(depth > deepest - 1.01f); /* a bucket is one unit deep */
            deepest = fmaxf(deepest, depth);
        }
    }
}

/* Small meshes are drawn in packs, which each start somewhere else in the shared buffers. */
TEST(each_vertex_of_a_pack_knows_its_instance_and_its_number) {
    enum { MODELS = 9, EACH = 70 };
    static const vec3 vertices[MODELS + 2];
    const myr_attribute position = {0, 3, vertices};
    for (uint32_t m = 0; m < MODELS; m++) {
        const myr_part part = {.index_count = 3, .base_vertex = (int32_t)m, .number = m};
        myr_model model;
        OK(myr_model_create(
            rig.myr,
            &(myr_model_desc){
                {&position, 1, MODELS + 2}, &(myr_lod){&part, 1}, 1, .bounds = &unit_box},
            &model));
        const myr_set set = set_of(model, MYR_FORMAT_FULL);
        for (int i = 0; i < EACH; i++)
            add_at(set, 0, 0, -10);
    }
    const eye from = standard_eye();
    assert_int_equal(see(&from), MODELS * EACH);
    for (size_t i = 0; i < rig.seen_count; i++)
        assert_int_equal(rig.seen[i].vertex, rig.seen[i].part_number);
    for (uint32_t id = 0; id < EACH; id++)
        assert_int_equal(times_seen(id), MODELS);
}

TEST(an_instance_moves_into_view) {
    const eye from = standard_eye();
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        assert_int_equal(see(&from), 0);
        const myr_instance instance = add_at(set, 500, 0, -10);
        assert_int_equal(see(&from), 0);
        move_to(set, instance, 0, 0, -10);
        assert_int_equal(see(&from), 1);
        OK(myr_set_remove(rig.myr, set, &instance, 1));
        add_at(set, 0, 0, -10);
        assert_int_equal(see(&from), 1);
        OK(myr_set_show(rig.myr, set, false));
    }
}

static void assert_steady_far_out(double x) {
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    for (int frame = 0; frame < 5; frame++) {
        const double step = 0.013 * frame;
        OK(myr_frame_begin(rig.myr, &(myr_frame_desc){{x + step, 0, 0}}));
        OK(myr_cull(rig.myr, &camera, 1));
        assert_int_equal(capture((myr_draw_desc){rig.view}), 2);
        assert_near(sighting_of(0)->position[0], 0.125 - step, 1e-4);
        assert_near(sighting_of(1)->position[0], 0.5234375 - step, 1e-4);
    }
}

TEST(ten_thousand_kilometres_out) {
    const double far_out[2][3] = {{1e7 + 0.125, 0, -3}, {1e7 + 0.5234375, 0, -3}};
    for (myr_format format = 0; format <= MYR_FORMAT_AFFINE; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        OK(myr_set_add(rig.myr, set, &(myr_instances){2, .precise_positions = {far_out}}, NULL));
        assert_steady_far_out(1e7);
        OK(myr_set_parent(rig.myr, set,
                          (const double[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -3e7, 0, 0, 1},
                          false));
        assert_steady_far_out(-2e7);
        OK(myr_set_destroy(rig.myr, set));
    }
}

TEST(calls_do_not_grow_with_sets_models_parts_or_views) {
    const myr_part parts[3] = {
        {.index_count = 3}, {.index_count = 3, .material = 1}, {.index_count = 3}};
    myr_model_desc desc = marker_desc(&unit_box);
    desc.lods = &(const myr_lod){parts, 3};
    desc.lod_count = 1;
    for (int i = 0; i < 300; i++) {
        myr_model model;
        OK(myr_model_create(rig.myr, &desc, &model));
        add_at(set_of(model, (myr_format)(i % 4)), 0, 0, i < 200 ? -10.0f : 10.0f);
    }
    eye eyes[2] = {standard_eye(), standard_eye()};
    eyes[1].camera.view = new_view();
    glm_rotate_make(eyes[1].view, GLM_PIf, GLM_YUP);
    OK(myr_frame_begin(rig.myr, NULL));
    spy.dispatches = spy.multi_draws = spy.uploads = 0;
    OK(myr_cull(rig.myr, (const myr_camera[]){camera_of(&eyes[0]), camera_of(&eyes[1])}, 2));
    glUseProgram(rig.capturing);
    OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view, MYR_ANY_MATERIAL}));
    assert_int_equal(spy.uploads, 1);
    assert_int_equal(spy.dispatches, 2);
    assert_int_equal(spy.multi_draws, 1);
    assert_int_equal(capture((myr_draw_desc){rig.view, 0}), 400);
    assert_int_equal(capture((myr_draw_desc){rig.view, 1}), 200);
    assert_int_equal(capture((myr_draw_desc){eyes[1].camera.view, 1}), 100);
    assert_int_equal(capture((myr_draw_desc){rig.view, 2}), 0);
}

TEST(each_of_many_materials_draws_its_own) {
    enum { MODELS = 60 };
    myr_model models[MODELS];
    myr_set sets[MODELS];
    const eye from = standard_eye();
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < MODELS; i += 1 + round) {
            myr_model_desc desc = marker_desc(&unit_box);
            desc.material = i * 7 % MODELS / 2 * 15; /* two to each, and many to a bucket */
            OK(myr_model_create(rig.myr, &desc, &models[i]));
            sets[i] = set_of(models[i], MYR_FORMAT_FULL);
            add_at(sets[i], (float)desc.material / 16, 0, -50);
        }
        assert_int_equal(see(&from), MODELS);
        for (uint32_t material = 0; material < MODELS / 2 * 15; material += 5) {
            assert_int_equal(capture((myr_draw_desc){rig.view, material}), material % 15 ? 0 : 2);
            for (size_t s = 0; s < rig.seen_count; s++)
                assert_near(rig.seen[s].position[0] * 16, material, 0);
        }
        for (uint32_t i = 0; i < MODELS; i += 2) {
            OK(myr_set_destroy(rig.myr, sets[i]));
            OK(myr_model_destroy(rig.myr, models[i]));
        }
        assert_int_equal(see(&from), MODELS / 2);
    }
}

/* A buffer that grows with room to spare is copied whole, and then written where the copy was. */
TEST(geometry_survives_its_buffer_growing) {
    const eye from = standard_eye();
    for (int i = 0; i < 24; i++) {
        const myr_set set = set_of(box_model(1, 1, 1), MYR_FORMAT_FULL);
        add_at(set, 0, 0, -5);
        assert_int_equal(covered_pixels(&from), 16 * 16);
        OK(myr_set_destroy(rig.myr, set));
    }
}

TEST(geometry_larger_than_a_storage_block_survives_it_too) {
    enum { VERTICES = 1500000 }; /* 18 MB */
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    vec3 *vertices = allocate(VERTICES, sizeof *vertices);
    vertices[1000][0] = 1;
    vertices[VERTICES - 1][0] = 2;
    const myr_attribute position = {0, 3, vertices};
    const myr_model_desc desc = {
        {&position, 1, VERTICES, (const uint32_t[]){1000, 0, 0, VERTICES - 1, 0, 0}, 6}};
    myr_model first, second;
    OK(myr_model_create(rig.myr, &desc, &first));
    OK(myr_model_create(rig.myr, &desc, &second));
    free(vertices);
    assert_string_equal(spy.violation, "a buffer past the guaranteed block size");
    spy.violation = NULL; /* no shader sees this one whole */
    add_at(set_of(first, MYR_FORMAT_FULL), 0, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 2);
    assert_near(rig.seen[0].position[0], 1, 0);
    assert_near(rig.seen[1].position[0], 2, 0);
}

TEST(more_views_than_one_dispatch_takes) {
    enum { VIEWS = 40 };
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    eye eyes[VIEWS];
    myr_camera cameras[VIEWS];
    for (int v = 0; v < VIEWS; v++) {
        add_at(set, 100 * (float)v, 0, -10);
        eyes[v] = standard_eye();
        eyes[v].camera.view = new_view();
        eyes[v].view[3][0] = -100 * (float)v;
        cameras[v] = camera_of(&eyes[v]);
    }
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, cameras, VIEWS - 5));
    OK(myr_cull(rig.myr, cameras + VIEWS - 5, 5));
    for (int v = 0; v < VIEWS; v++) {
        assert_int_equal(capture((myr_draw_desc){cameras[v].view}), 1);
        assert_int_equal(rig.seen[0].id, v);
    }
}

TEST(a_steady_frame_allocates_and_reads_nothing) {
    see_seeded_scene();
    eye from = standard_eye();
    from.camera.occlusion = true;
    const myr_camera camera = camera_of(&from);
    glViewport(0, 0, 64, 64);
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 2)
            spy.allocations = spy.read_backs = spy.waits = 0;
        OK(myr_frame_begin(rig.myr, NULL));
        OK(myr_cull(rig.myr, &camera, 1));
        OK(myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth}));
        OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    }
    assert_int_equal(spy.allocations + spy.read_backs + spy.waits, 0);
}

TEST(counters_arrive_with_no_wait) {
    const myr_set set = set_of(box_model(0.5f, 0.5f, 0.5f), MYR_FORMAT_FULL);
    for (int i = 0; i < 30; i++)
        add_at(set, 0, 0, i < 20 ? -10.0f : 10.0f);
    myr_view_counters counters;
    OK(myr_view_stats(rig.myr, rig.view, &counters));
    assert_int_equal(counters.frame, 0);
    const eye from = standard_eye();
    for (int frame = 0; frame < 3; frame++)
        render(&from, NULL);
    counters = counters_of(rig.view);
    assert_int_equal(counters.frame, 3);
    assert_int_equal(counters.tested, 30);
    assert_int_equal(counters.drawn, 20);
    assert_int_equal(counters.triangles, 240);
    myr_counters all;
    OK(myr_stats(rig.myr, &all));
    assert_int_equal(all.instances, 30);
    assert_int_equal(all.timed_frame, 3);
    assert_true(all.gpu_bytes > (size_t)30 * 48 && all.cull_ms > 0 && all.draw_ms > 0);
    assert_int_equal(spy.waits, 0);
}

int test_counts(void) {
    const struct CMUnitTest counts[] = {
        RIGGED(a_hundred_then_none_then_one),
        RIGGED(more_than_one_storage_block_holds),
        RIGGED(more_pages_than_one_dispatch_takes_hold),
        RIGGED(coincident_quads_give_identical_frames),
        RIGGED(the_same_calls_give_the_same_order),
        RIGGED(near_instances_are_drawn_first),
        RIGGED(a_parallel_view_draws_them_by_depth),
        RIGGED(each_vertex_of_a_pack_knows_its_instance_and_its_number),
        RIGGED(an_instance_moves_into_view),
        RIGGED(ten_thousand_kilometres_out),
        RIGGED(calls_do_not_grow_with_sets_models_parts_or_views),
        RIGGED(each_of_many_materials_draws_its_own),
        RIGGED(geometry_survives_its_buffer_growing),
        RIGGED(geometry_larger_than_a_storage_block_survives_it_too),
        RIGGED(more_views_than_one_dispatch_takes),
        RIGGED(a_steady_frame_allocates_and_reads_nothing),
        RIGGED(counters_arrive_with_no_wait),
    };
    return cmocka_run_group_tests(counts, NULL, NULL);
}
