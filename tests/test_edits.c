/* Changing a scene while it is being drawn. */
#include "groups.h"
#include "support/ledger.h"

TEST(random_edits_match_a_plain_array) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        ledger *book = ledger_create((myr_format)(seed % 4), seed + seed / 4);
        const size_t most = (const size_t[]){20, 600, 5000}[seed / 4];
        OK(ledger_add(book, 2 * most));
        for (int frame = 0; frame < 25; frame++) {
            for (int edit = 0; edit < 1 + frame % 5; edit++)
                OK(ledger_edit(book, most));
            if (frame % 4 == 0)
                ledger_check_read(book);
            ledger_check_drawn(book);
        }
        OK(myr_set_destroy(rig.myr, book->set));
        free(book);
    }
}

/* Near moves are made in place and far ones in the journal, so the two must keep their order. */
TEST(the_last_of_several_moves_in_a_call_holds) {
    thing *things = random_things(&(rng){4}, 9000, 40);
    eye from = standard_eye();
    glm_ortho(-600, 600, -600, 600, -600, 600, from.projection);
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        add_things(set, things, 9000);
        for (uint32_t id = 0; id < 8; id++) {
            myr_instance handles[3];
            vec3 places[3];
            for (uint32_t k = 0; k < 3; k++) {
                OK(myr_set_handle(rig.myr, set, id, &handles[k]));
                glm_vec3_adds(things[id].position, id >> k & 1u ? 500 : 0.1f * (float)k, places[k]);
            }
            OK(myr_set_update(rig.myr, set, handles, &(myr_instances){3, {places}}));
            assert_int_equal(see(&from), 9000);
            assert_near(sighting_of(id)->position[0], places[2][0], 0.01);
        }
        OK(myr_set_destroy(rig.myr, set));
    }
    free(things);
}

TEST(an_edit_in_mid_frame_waits_for_the_next) {
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        const myr_instance instance = add_at(set, 1, 0, -10);
        OK(myr_frame_begin(rig.myr, NULL));
        move_to(set, instance, 500, 0, -10);
        for (int i = 0; i < 600; i++)
            add_at(set, 0, 0, -20);
        OK(myr_set_configure(rig.myr, set, &(myr_set_options){.draw_distance = 50}));
        OK(myr_cull(rig.myr, &camera, 1));
        assert_int_equal(capture((myr_draw_desc){rig.view}), 1);
        assert_near(rig.seen[0].position[0], 1, 0);
        assert_int_equal(see(&from), 600);
        OK(myr_set_destroy(rig.myr, set));
    }
}

static myr_counters counters_now(void) {
    myr_counters counters;
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_stats(rig.myr, &counters));
    return counters;
}

TEST(a_small_edit_uploads_little) {
    thing *things = random_things(&(rng){1}, 100000, 100);
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        myr_instance instance;
        add_things(set, things, 100000);
        assert_true(counters_now().uploaded_bytes > 1000000);
        assert_int_equal(counters_now().instances, 100000 * (format + 1));
        OK(myr_set_handle(rig.myr, set, 777, &instance));
        move_to(set, instance, 50, 50, 50);
        assert_in_range(counters_now().uploaded_bytes, 16, 2000);
        assert_int_equal(counters_now().uploaded_bytes, 0);
        OK(myr_set_parent(rig.myr, set,
                          (double[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1}, false));
        assert_in_range(counters_now().uploaded_bytes, 16, 500);
    }
    free(things);
}

static uint64_t tested_near_origin(void) {
    eye from = standard_eye();
    glm_ortho(-30, 30, -30, 30, -30, 30, from.projection);
    render(&from, NULL);
    return counters_of(rig.view).tested;
}

TEST(cells_stay_tight_and_memory_bounded_through_churn) {
    enum { COUNT = 40000, MOVED = 1000 };
    rng random = {2};
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    thing *things = random_things(&random, COUNT, 100);
    add_things(set, things, COUNT);
    free(things);
    const uint64_t tested = tested_near_origin();
    const myr_counters fresh = counters_now();
    for (int frame = 0; frame < 400; frame++) {
        myr_instance handles[MOVED];
        things = random_things(&random, MOVED, 100);
        for (int i = 0; i < MOVED; i++)
            OK(myr_set_handle(rig.myr, set, random_bits(&random) % COUNT, &handles[i]));
        OK(myr_set_update(rig.myr, set, handles,
                          &(myr_instances){MOVED, {things->position, sizeof *things}}));
        free(things);
        OK(myr_frame_begin(rig.myr, NULL));
    }
    assert_true(tested_near_origin() < 2 * tested);
    assert_true(counters_now().gpu_bytes < 2 * fresh.gpu_bytes);

    OK(myr_set_remove(rig.myr, set, NULL, COUNT - 100));
    for (int frame = 0; frame < 20; frame++)
        counters_now();
    assert_true(counters_now().cells <= 2);
}

/* The cells' areas, against that of the square that they share. */
static float overlap_of(myr_set set, float half) {
    myr_bounds cells[64];
    size_t count = 0;
    float area = 0;
    OK(myr_set_cells(rig.myr, set, cells, COUNT_OF(cells), &count));
    assert_in_range(count, 1, COUNT_OF(cells));
    for (const myr_bounds *cell = cells; cell < cells + count; cell++)
        area += (cell->max[0] - cell->min[0]) * (cell->max[2] - cell->min[2]);
    return area / (4 * half * half);
}

TEST(cells_do_not_spread_into_each_other) {
    enum { COUNT = 32768, MOVED = 8192 };
    const float half = 1000;
    rng random = {5};
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    thing *things = random_things(&random, COUNT, half);
    myr_instance *handles = allocate(COUNT, sizeof *handles);
    for (int i = 0; i < COUNT; i++)
        things[i].position[1] = 0;
    const myr_instances all = things_as_instances(things, COUNT);
    OK(myr_set_add(rig.myr, set, &all, handles));
    for (int frame = 0; frame < 300; frame++) {
        const int first = frame * MOVED % COUNT;
        for (int i = 2 * first; i < 2 * (first + MOVED); i++) {
            float *value = &things[i / 2].position[i % 2 ? 2 : 0];
            *value = remainderf(*value + random_between(&random, -100, 100), 2 * half);
        }
        OK(myr_set_update(rig.myr, set, handles + first,
                          &(myr_instances){MOVED, {things[first].position, sizeof *things}}));
        OK(myr_frame_begin(rig.myr, NULL));
    }
    assert_true(overlap_of(set, half) < 1.3f);
    free(handles);
    free(things);
}

TEST(adding_one_at_a_time_along_a_line_stays_tight) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    for (int i = 0; i < 30000; i++) {
        add_at(set, (float)i, 0, 0);
        if (i % 40 == 0)
            OK(myr_frame_begin(rig.myr, NULL));
    }
    assert_in_range(tested_near_origin(), 31, 512);
    assert_in_range(counters_now().cells, 6, 30);
}

TEST(a_model_changes_under_its_instances) {
    const myr_model model = marker_model(unit_box);
    add_at(set_of(model, MYR_FORMAT_FULL), 20, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 0);
    const myr_attribute position = {0, 3, (const float[18]){-15, 0, 0}};
    OK(myr_model_replace(rig.myr, model, &(myr_model_desc){{&position, 1, 6}}));
    assert_int_equal(see(&from), 2);
    assert_near(rig.seen[0].position[0], 5, 0);
    FAILS(RANGE, myr_model_replace(rig.myr, model, &(myr_model_desc){{&position, 1, 5}}));
    assert_int_equal(see(&from), 2);
}

int test_edits(void) {
    const struct CMUnitTest edits[] = {
        RIGGED(random_edits_match_a_plain_array),
        RIGGED(the_last_of_several_moves_in_a_call_holds),
        RIGGED(an_edit_in_mid_frame_waits_for_the_next),
        RIGGED(a_small_edit_uploads_little),
        RIGGED(cells_stay_tight_and_memory_bounded_through_churn),
        RIGGED(cells_do_not_spread_into_each_other),
        RIGGED(adding_one_at_a_time_along_a_line_stays_tight),
        RIGGED(a_model_changes_under_its_instances),
    };
    return cmocka_run_group_tests(edits, NULL, NULL);
}
