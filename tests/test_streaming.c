/* Bringing sets in and out without a slow frame. */
#include "groups.h"
#include "support/ledger.h"

#include <pthread.h>

static void *prepare_batch(void *unused) {
    (void)unused;
    thing *things = random_things(&(rng){3}, 5000, 5);
    const myr_instances instances = things_as_instances(things, 5000);
    myr_batch *batch = NULL;
    myr_batch_create(&(myr_hooks){spy_reallocate}, &(myr_storage){MYR_FORMAT_COMPACT}, &instances,
                     &batch);
    free(things);
    return batch;
}

TEST(a_worker_prepares_a_batch_with_no_gl) {
    pthread_t worker;
    void *batch = NULL;
    assert_int_equal(pthread_create(&worker, NULL, prepare_batch, NULL), 0);
    assert_int_equal(pthread_join(worker, &batch), 0);
    FAILS(HANDLE, myr_set_create(rig.myr, &(myr_set_desc){.batch = batch}, &(myr_set){0}));
    myr_set tile;
    myr_instance instance;
    OK(myr_set_create(rig.myr, &(myr_set_desc){marker_model(unit_box), .batch = batch}, &tile));
    eye from = standard_eye();
    from.view[3][2] = -30;
    assert_int_equal(see(&from), 5000);
    OK(myr_set_show(rig.myr, tile, false));
    assert_int_equal(see(&from), 0);
    OK(myr_set_show(rig.myr, tile, true));
    OK(myr_set_handle(rig.myr, tile, 4999, &instance));
    OK(myr_set_remove(rig.myr, tile, &instance, 1));
    assert_int_equal(see(&from), 4999);
    OK(myr_set_destroy(rig.myr, tile));
    assert_int_equal(see(&from), 0);
    myr_batch_destroy(prepare_batch(NULL));
}

TEST(a_batch_from_another_allocator_is_refused) {
    myr_batch *batch = NULL;
    OK(myr_batch_create(NULL, &(myr_storage){0}, &(myr_instances){3}, &batch));
    FAILS(ARGUMENT, myr_set_create(rig.myr, &(myr_set_desc){marker_model(unit_box), .batch = batch},
                                   &(myr_set){0}));
    myr_batch_destroy(batch);
}

static myr_set add_tile(myr_model model, myr_format format, size_t count, bool streamed) {
    thing *things = random_things(&(rng){count}, count, 5);
    myr_set tile;
    OK(myr_set_create(rig.myr, &(myr_set_desc){model, {format}, .streamed = streamed}, &tile));
    add_things(tile, things, count);
    free(things);
    return tile;
}

static bool is_streaming(myr_set set) {
    myr_set_info info;
    OK(myr_set_describe(rig.myr, set, &info));
    return info.streaming;
}

static myr_counters begin_with(size_t stream_bytes) {
    myr_counters counters;
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.stream_bytes = stream_bytes}));
    OK(myr_stats(rig.myr, &counters));
    return counters;
}

TEST(streamed_sets_share_a_budget_and_appear_whole_and_oldest_first) {
    enum { FIRST = 9000, SECOND = 5000, BUDGET = 100000, PAGE = 256 * 48 };
    const myr_model model = marker_model(unit_box);
    const myr_set first = add_tile(model, MYR_FORMAT_FULL, FIRST, true),
                  second = add_tile(model, MYR_FORMAT_FULL, SECOND, true);
    add_tile(model, MYR_FORMAT_FULL, 1, false);
    eye from = standard_eye();
    from.view[3][2] = -30;
    const myr_camera camera = camera_of(&from);
    FAILS(GPU_WRITTEN,
          myr_set_create(rig.myr, &(myr_set_desc){model, {.gpu_capacity = 1}, .streamed = true},
                         &(myr_set){0}));
    size_t hits = 0;
    OK(myr_query_sphere(rig.myr, &(myr_query){second}, (const double[3]){0}, 100, &hits));
    assert_int_equal(hits, SECOND);
    for (int frame = 1; frame <= 8; frame++) {
        /* It is passed by up to a page, and patches and headers add a little. */
        assert_true(begin_with(BUDGET).uploaded_bytes < BUDGET + PAGE + 4000);
        OK(myr_cull(rig.myr, &camera, 1));
        assert_int_equal(is_streaming(first), frame < 4);
        assert_int_equal(is_streaming(second), frame < 7);
        assert_int_equal(capture((myr_draw_desc){rig.view}),
                         1 + (frame < 4 ? 0 : FIRST) + (frame < 7 ? 0 : SECOND));
    }
}

TEST(a_set_is_edited_while_it_streams) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        ledger *book = ledger_create((myr_format)(seed % 4), seed);
        myr_set_info info;
        OK(myr_set_describe(rig.myr, book->set, &info));
        OK(myr_set_destroy(rig.myr, book->set));
        OK(myr_set_create(rig.myr, &(myr_set_desc){info.model, info.storage, .streamed = true},
                          &book->set));
        OK(ledger_add(book, 8000));
        for (int frame = 0; frame < 12; frame++) {
            OK(ledger_edit(book, seed < 4 ? 200 : 4000));
            spy.fail_after = frame % 3 ? -1 : frame / 3;
            myr_frame_begin(rig.myr, &(myr_frame_desc){.stream_bytes = 10000});
            spy.fail_after = -1;
        }
        assert_int_equal(is_streaming(book->set), info.storage.format != MYR_FORMAT_PLAIN);
        for (int frame = 0; is_streaming(book->set); frame++, begin_with(50000))
            assert_true(frame < 100);
        ledger_check_drawn(book);
        OK(myr_set_destroy(rig.myr, book->set));
        free(book);
    }
}

TEST(heavy_edits_neither_hold_up_a_stream_nor_pile_up) {
    enum { COUNT = 20000, MOVED = 8000, FRAMES = 10 };
    const myr_model model = marker_model(unit_box);
    const myr_set tiles[2] = {add_tile(model, MYR_FORMAT_FULL, COUNT, true),
                              add_tile(model, MYR_FORMAT_FULL, COUNT, true)};
    rng random = {1};
    long blocks = 0;
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        thing *things = random_things(&random, MOVED, 5);
        for (int t = 0; t < 2; t++)
            OK(myr_set_update(rig.myr, tiles[t], NULL,
                              &(myr_instances){MOVED, {things->position, sizeof *things}}));
        free(things);
        begin_with(48 * COUNT / FRAMES);
        blocks = frame == 1 ? spy.live_blocks : blocks;
        assert_true(frame != 7 || (is_streaming(tiles[1]) && spy.live_blocks <= blocks));
    }
    eye from = standard_eye();
    from.view[3][2] = -30;
    assert_int_equal(see(&from), 2 * COUNT);
}

TEST(a_set_destroyed_in_mid_stream_gives_its_memory_back) {
    const myr_model model = marker_model(unit_box);
    size_t bytes = 0;
    for (int turn = 0; turn < 10; turn++) {
        const myr_set tile = add_tile(model, MYR_FORMAT_COMPACT, 20000, true);
        const size_t now = begin_with(200000).gpu_bytes;
        assert_true(is_streaming(tile) && (turn < 2 || now == bytes));
        bytes = now;
        if (turn < 9)
            OK(myr_set_destroy(rig.myr, tile));
    }
}

TEST(nothing_grows_within_what_was_reserved) {
    enum { TILES = 9, TILE = 50001 }; /* more than one block of the least size holds */
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    const myr_model model = marker_model(unit_box);
    const myr_storage storage = {MYR_FORMAT_FULL};
    myr_set tiles[TILES];
    const size_t bare = begin_with(0).gpu_bytes;
    OK(myr_reserve(rig.myr, &storage, (size_t)TILES * TILE));
    const size_t reserved = begin_with(0).gpu_bytes;
    assert_in_range(reserved - bare, 48 * TILES * TILE, 56 * TILES * TILE);
    for (int t = 0; t < TILES; t++) {
        tiles[t] = add_tile(model, storage.format, TILE, false);
        assert_in_range(begin_with(0).gpu_bytes, reserved, reserved + 8000);
    }
    eye from = standard_eye();
    from.view[3][2] = -30;
    assert_int_equal(see(&from), TILES * TILE);
    for (int t = 0; t < TILES; t++)
        OK(myr_set_destroy(rig.myr, tiles[t]));
    const size_t kept = begin_with(0).gpu_bytes;
    assert_true(kept >= reserved);
    OK(myr_reserve(rig.myr, &storage, 0));
    assert_true(kept - begin_with(0).gpu_bytes >= (size_t)48 * TILES * TILE);
}

TEST(reserves_of_two_formats_add_up_and_are_filled_first) {
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    const myr_model model = marker_model(unit_box);
    const myr_set large = add_tile(model, MYR_FORMAT_FULL, 360000, false);
    begin_with(0);
    OK(myr_set_destroy(rig.myr, large));
    begin_with(0);
    OK(myr_reserve(rig.myr, &(myr_storage){MYR_FORMAT_FULL}, 80000));
    OK(myr_reserve(rig.myr, &(myr_storage){MYR_FORMAT_COMPACT}, 80000));
    const size_t reserved = begin_with(0).gpu_bytes;
    for (int t = 0; t < 4; t++) {
        add_tile(model, t % 2 ? MYR_FORMAT_FULL : MYR_FORMAT_COMPACT, 40000, false);
        assert_in_range(begin_with(0).gpu_bytes, reserved, reserved + 8000);
    }
}

TEST(a_reserve_that_cannot_be_had_can_be_taken_back) {
    const myr_storage storage = {MYR_FORMAT_COMPACT};
    const eye from = standard_eye();
    add_at(set_of(marker_model(unit_box), storage.format), 0, 0, -5);
    assert_int_equal(see(&from), 1);
    FAILS(ARGUMENT, myr_reserve(rig.myr, NULL, 1));
    FAILS(LIMIT, myr_reserve(rig.myr, &storage, (size_t)MYR_MAX_INSTANCES + 1));
    const long allocations = spy.allocations;
    FAILS(LIMIT, myr_reserve(rig.myr, &(myr_storage){.custom_size = 32768}, MYR_MAX_INSTANCES));
    assert_int_equal(spy.allocations, allocations);
    OK(myr_reserve(rig.myr, &storage, 100000));
    spy.fail_after = 0;
    FAILS(GPU_MEMORY, myr_frame_begin(rig.myr, NULL));
    OK(myr_reserve(rig.myr, &storage, 0));
    spy.fail_after = 0;
    OK(myr_frame_begin(rig.myr, NULL));
    spy.fail_after = -1;
    assert_int_equal(see(&from), 1);
}

int test_streaming(void) {
    const struct CMUnitTest streaming[] = {
        RIGGED(a_worker_prepares_a_batch_with_no_gl),
        RIGGED(a_batch_from_another_allocator_is_refused),
        RIGGED(streamed_sets_share_a_budget_and_appear_whole_and_oldest_first),
        RIGGED(a_set_is_edited_while_it_streams),
        RIGGED(heavy_edits_neither_hold_up_a_stream_nor_pile_up),
        RIGGED(a_set_destroyed_in_mid_stream_gives_its_memory_back),
        RIGGED(nothing_grows_within_what_was_reserved),
        RIGGED(reserves_of_two_formats_add_up_and_are_filled_first),
        RIGGED(a_reserve_that_cannot_be_had_can_be_taken_back),
    };
    return cmocka_run_group_tests(streaming, NULL, NULL);
}
