/* How work is shared out, among work groups or the host's threads, changes no result. */
#include "common/workers.h"
#include "groups.h"
#include "support/scenes.h"

enum { MANY = 70000 }; /* enough for several jobs */

typedef struct order {
    size_t count;
    uint32_t hash;
} order;

static order order_seen(void) {
    order seen = {rig.seen_count};
    for (const sighting *one = rig.seen; one < rig.seen + rig.seen_count; one++)
        seen.hash = seen.hash * 31 + one->id * 8 + one->lod + (uint32_t)(one->fade * 999 + 999) +
                    (uint32_t)(one->position[0] + 999) + (one->mirror < 0);
    return seen;
}

static void assert_same_order(order a, order b) {
    assert_int_equal(a.count, b.count);
    assert_int_equal(a.hash, b.hash);
}

static order order_after(uint32_t idle_pages, myr_format format, uint32_t lod_count) {
    static const myr_part triangle = {.index_count = 3};
    const myr_lod lods[] = {{&triangle, 1}, {&triangle, 1, .distance = 30}};
    rig_reopen((myr_context_desc){0});
    add_idle_pages(idle_pages);
    myr_model_desc desc = marker_desc(&unit_box);
    desc.lods = lods;
    desc.lod_count = lod_count;
    desc.cross_fade = 0.2f;
    myr_model model;
    OK(myr_model_create(rig.myr, &desc, &model));
    thing *things = random_things(&(rng){1}, 19000, 40);
    for (int i = 0; i < 19000; i += 700)
        things[i].scale = -1;
    add_things(set_of(model, format), things, 19000);
    free(things);
    eye from = standard_eye();
    from.view[3][2] = -45;
    see(&from);
    return order_seen();
}

TEST(jobs_of_one_two_and_four_pages_draw_the_same_order) {
    for (uint32_t kind = 0; kind < 4; kind++) {
        const myr_format format = kind % 2 ? MYR_FORMAT_PLAIN : MYR_FORMAT_COMPACT;
        const order spread = order_after(1, format, 1 + kind / 2);
        assert_in_range(spread.count, 9000, 18000);
        assert_same_order(order_after(340, format, 1 + kind / 2), spread);
        assert_same_order(order_after(384, format, 1 + kind / 2), spread);
    }
}

static uint32_t jobs_run, errors_heard;

static void run_backwards(void *user, void (*job)(void *, uint32_t), void *data, uint32_t count) {
    (void)user;
    for (jobs_run += count; count-- > 0;)
        job(data, count);
}

static void hear_error(void *user, myr_result result, const char *message) {
    (void)user, (void)result, (void)message;
    errors_heard++;
}

static order order_of_many(myr_set set, const thing *things) {
    const eye from = standard_eye();
    add_things(set, things, MANY);
    add_things(set, things, MANY); /* these are sorted together with the first */
    see(&from);
    return order_seen();
}

TEST(the_hosts_threads_build_the_same_set) {
    thing *things = random_things(&(rng){2}, MANY, 90);
    for (myr_format format = 0; format <= MYR_FORMAT_AFFINE; format++) {
        rig_reopen((myr_context_desc){0});
        const order alone = order_of_many(set_of(marker_model(unit_box), format), things);
        assert_true(alone.count > MANY / 4);
        rig_reopen((myr_context_desc){.hooks.run_jobs = workers_run});
        assert_same_order(order_of_many(set_of(marker_model(unit_box), format), things), alone);
    }
    free(things);
}

TEST(a_job_that_fails_changes_nothing_and_reports_once) {
    thing *things = random_things(&(rng){3}, MANY, 90);
    const myr_instances instances = things_as_instances(things, MANY);
    rig_reopen((myr_context_desc){.hooks = {.on_error = hear_error, .run_jobs = run_backwards}});
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    jobs_run = errors_heard = 0;
    things[20000].scale = things[60000].scale = NAN;
    FAILS(NOT_FINITE, myr_set_add(rig.myr, set, &instances, NULL));
    assert_non_null(strstr(myr_last_error(rig.myr), "uniform_scales[20000]"));
    assert_true(jobs_run > 1 && errors_heard == 1);

    things[20000].scale = things[60000].scale = 1;
    myr_set_info info;
    for (long allowed = 0; allowed < 30; allowed += 3) {
        spy.fail_after = allowed;
        FAILS(MEMORY, myr_set_add(rig.myr, set, &instances, NULL));
        spy.fail_after = -1;
    }
    assert_int_equal(errors_heard, 11);
    OK(myr_set_add(rig.myr, set, &instances, NULL));
    OK(myr_set_describe(rig.myr, set, &info));
    assert_int_equal(info.count, MANY);
    free(things);
}

int test_sharing(void) {
    const struct CMUnitTest sharing[] = {
        RIGGED(jobs_of_one_two_and_four_pages_draw_the_same_order),
        RIGGED(the_hosts_threads_build_the_same_set),
        RIGGED(a_job_that_fails_changes_nothing_and_reports_once),
    };
    return cmocka_run_group_tests(sharing, NULL, NULL);
}
