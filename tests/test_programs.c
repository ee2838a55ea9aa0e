/* The cull's programs, which are compiled for the scene at hand. */
#include "groups.h"
#include "support/rig.h"

static const double parent[16] = {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1};

/* The ids that a camera draws, in order, folded into one number. */
static uint64_t drawn_by(const eye *from, bool with_another) {
    const myr_view other = new_view();
    myr_camera cameras[2] = {camera_of(from), camera_of(from)};
    cameras[0].view = other;
    cameras[0].view_matrix = NULL;
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, cameras + !with_another, 1 + with_another));
    uint64_t folded = capture((myr_draw_desc){rig.view});
    assert_in_range(folded, 500, 19000);
    for (size_t i = 0; i < rig.seen_count; i++)
        folded = folded * 1000003 + rig.seen[i].id;
    OK(myr_view_destroy(rig.myr, other));
    return folded;
}

TEST(a_program_for_one_format_and_view_draws_as_the_general_one_does) {
    thing *things = random_things(&(rng){8}, 20000, 60);
    for (int turn = 0; turn < 8; turn++) {
        const myr_format format = (myr_format)(turn % 4);
        rig_reopen((myr_context_desc){0});
        eye from = standard_eye();
        glm_rotate_y(from.view, 1, from.view);
        const myr_model model = marker_model(unit_box);
        const myr_set set = set_of(model, format);
        add_things(set, things, 20000);
        OK(myr_set_parent(rig.myr, set, turn < 4 ? NULL : parent, false));
        const uint64_t special = drawn_by(&from, false);
        set_of(model, (myr_format)((format + 1) % 4));
        assert_true(drawn_by(&from, false) == special);
        assert_true(drawn_by(&from, true) == special);
    }
    free(things);
}

TEST(new_kinds_of_set_cost_one_more_compiling_in_all) {
    const eye from = standard_eye();
    const myr_model model = marker_model(unit_box);
    const myr_set first = set_of(model, MYR_FORMAT_COMPACT);
    add_at(first, 0, 0, -5);
    spy.links = 0;
    for (size_t count = 1; count < 3; count++) {
        assert_int_equal(see(&from), count);
        add_at(set_of(model, MYR_FORMAT_COMPACT), 0, 0, -5);
    }
    assert_int_equal(spy.links, 2);
    OK(myr_set_parent(rig.myr, first, parent, false));
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        assert_int_equal(see(&from), 3 + format);
        add_at(set_of(model, format), 0, 0, -5);
    }
    assert_int_equal(see(&from), 7);
    assert_int_equal(spy.links, 5); /* and the pass that moves parents' anchors */
}

TEST(a_set_that_comes_into_view_needs_no_new_program) {
    const myr_part part = {.index_count = 3};
    const myr_lod lods[] = {{&part, 1}, {&part, 1, .distance = 50}};
    myr_view attributes;
    OK(myr_view_create(rig.myr, &(myr_view_desc){NULL, true, 4, 8}, &attributes));
    for (uint32_t kind = 0; kind < 4; kind++) {
        myr_model_desc desc = marker_desc(&unit_box);
        myr_model model;
        desc.lods = lods;
        desc.lod_count = 1 + kind % 2;
        desc.cross_fade = kind < 2 ? 0 : 0.1f;
        OK(myr_model_create(rig.myr, &desc, &model));
        add_at(set_of(model, MYR_FORMAT_FULL), 1000 * (float)(kind + 1), 0, -5);
    }
    for (uint32_t cameras = 1; cameras <= 2; cameras++) {
        for (int place = 0; place <= 4; place++) {
            eye from = standard_eye();
            from.view[3][0] = -1000 * (float)place;
            myr_camera both[2] = {camera_of(&from), camera_of(&from)};
            both[1].view = attributes;
            spy.links = 0;
            OK(myr_frame_begin(rig.myr, NULL));
            OK(myr_cull(rig.myr, both, cameras));
            assert_int_equal(capture((myr_draw_desc){rig.view}), place > 0);
            assert_int_equal(spy.links > 0, place == 0);
        }
    }
}

TEST(a_program_that_the_driver_refuses_is_a_named_error) {
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    myr_context *other = NULL;
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -5);
    spy.refuses_programs = true;
    FAILS(SHADER, myr_context_create(&(myr_context_desc){spy_get_proc, {spy_reallocate}}, &other));
    OK(myr_frame_begin(rig.myr, NULL));
    FAILS(SHADER, myr_cull(rig.myr, &camera, 1));
    assert_non_null(strstr(myr_last_error(rig.myr), "myriad"));
    FAILS(ORDER, myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    spy.refuses_programs = false;
    assert_int_equal(see(&from), 1);
}

int test_programs(void) {
    const struct CMUnitTest programs[] = {
        RIGGED(a_program_for_one_format_and_view_draws_as_the_general_one_does),
        RIGGED(new_kinds_of_set_cost_one_more_compiling_in_all),
        RIGGED(a_set_that_comes_into_view_needs_no_new_program),
        RIGGED(a_program_that_the_driver_refuses_is_a_named_error),
    };
    return cmocka_run_group_tests(programs, NULL, NULL);
}
