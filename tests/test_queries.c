/* Rays, spheres, boxes and picking. */
#include "groups.h"
#include "support/scenes.h"

enum { MOST_HITS = 8000 };
static myr_hit hits[MOST_HITS];
static const myr_query everything = {.hits = hits, .capacity = MOST_HITS};

TEST(a_ray_returns_the_nearest_first) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    const double origin[3] = {0}, forward[3] = {0, 0, -2};
    myr_instance row[100];
    size_t count = 0;
    for (int i = 0; i < 100; i++)
        row[i * 37 % 100] = add_at(set, 0, 0, -10 - (float)(i * 37 % 100));
    add_at(set, 0.6f, 0, -5);
    add_at(set, 0, 0, 5);
    for (int committed = 0; committed < 2; committed++) {
        OK(myr_query_ray(rig.myr, &(myr_query){.hits = hits, .capacity = 7}, origin, forward, 0,
                         &count));
        assert_int_equal(count, 7);
        for (size_t i = 0; i < count; i++) {
            assert_memory_equal(&hits[i].instance, &row[i], sizeof *row);
            assert_near(hits[i].distance, 9.5 + (double)i, 1e-9);
        }
        OK(myr_frame_begin(rig.myr, NULL));
    }
    OK(myr_set_hide(rig.myr, set, &row[0], 1, true));
    OK(myr_set_remove(rig.myr, set, &row[1], 1));
    move_to(set, row[2], 9, 0, 0);
    move_to(set, row[99], 0, 0, -2);
    OK(myr_query_ray(rig.myr, &everything, origin, forward, 13, &count));
    assert_int_equal(count, 2);
    assert_true(hits[0].instance.id == row[99].id && hits[1].instance.id == row[3].id);
    FAILS(RANGE, myr_query_ray(rig.myr, &everything, origin, origin, 0, &count));
    FAILS(NOT_FINITE, myr_query_sphere(rig.myr, &everything, origin, NAN, &count));
}

TEST(spheres_and_boxes_meet_the_turned_box) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    const float eighth[4] = {0, 0, sinf(GLM_PIf / 8),
                             cosf(GLM_PIf / 8)}; /* its corners are at 0.707 */
    OK(myr_set_add(rig.myr, set, &(myr_instances){1, .rotations = {eighth}}, NULL));
    size_t count = 0;
    for (size_t meets = 0; meets < 2; meets++) {
        const double slack = meets ? 0.01 : -0.01;
        OK(myr_query_sphere(rig.myr, &everything, (double[]){2, 0, 0}, 1.293 + slack, &count));
        assert_int_equal(count, meets);
        OK(myr_query_sphere(rig.myr, &everything, (double[]){1, 1, 0}, 0.914 + slack, &count));
        assert_int_equal(count, meets);
        OK(myr_query_box(rig.myr, &(myr_query){0}, (double[]){0.3536 - slack, 0.3536 - slack, 0},
                         (double[]){2, 2, 2}, &count));
        assert_int_equal(count, meets);
    }
}

static void point_in(rng *random, const random_set *set, const myr_instance_state *state,
                     double point[3]) {
    double local[3] = {state->position[0], state->position[1], state->position[2]};
    for (int c = 0; c < 3; c++) {
        const double along = random_between(random, set->bounds.min[c], set->bounds.max[c]);
        for (int k = 0; k < 3; k++)
            local[k] += state->basis[3 * c + k] * along;
    }
    for (int k = 0; k < 3; k++)
        point[k] = set->parent[k] * local[0] + set->parent[4 + k] * local[1] +
                   set->parent[8 + k] * local[2] + set->parent[12 + k];
}

static size_t times_hit(size_t count, myr_set set, uint32_t id) {
    size_t times = 0;
    for (size_t i = 0; i < count; i++)
        times += hits[i].set.index == set.index && hits[i].instance.id == id;
    return times;
}

TEST(every_probe_through_a_point_finds_the_instance_there) {
    rng random = {1};
    random_set sets[RANDOM_SETS];
    for (int scene = 0; scene < 5; scene++) {
        make_random_sets(&random, true, 2000, sets);
        OK(myr_frame_begin(rig.myr, NULL));
        for (int probe = 0; probe < 100; probe++) {
            const random_set *set = &sets[probe % RANDOM_SETS];
            myr_instance instance;
            myr_instance_state found;
            double point[3];
            size_t count = 0, in_box = 0;
            OK(myr_set_handle(rig.myr, set->set, (uint32_t)(random_bits(&random) % set->count),
                              &instance));
            OK(myr_set_read(rig.myr, set->set, &instance, 1, &found, NULL));
            point_in(&random, set, &found, point);
            OK(myr_query_box(rig.myr, &everything, point, point, &in_box));
            assert_int_equal(times_hit(in_box, set->set, instance.id), 1);
            OK(myr_query_sphere(rig.myr, &everything, point, 1e-3, &count));
            assert_int_equal(times_hit(count, set->set, instance.id), 1);
            assert_in_range(count, in_box, in_box + 3);
            OK(myr_query_ray(rig.myr, &everything,
                             (double[]){point[0] - 30, point[1] - 40, point[2]},
                             (double[]){3, 4, 0}, 50, &count));
            assert_int_equal(times_hit(count, set->set, instance.id), 1);
        }
        for (int s = 0; s < RANDOM_SETS; s++)
            OK(myr_set_destroy(rig.myr, sets[s].set));
    }
}

TEST(a_rendered_pick_names_its_instance) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, 10);
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_COMPACT);
    add_at(set, 0, 0, 10);
    const myr_instance instance = add_at(set, 0, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
    const uint32_t pick[2] = {rig.seen[0].set, rig.seen[0].id};
    myr_hit hit;
    OK(myr_pick(rig.myr, pick, &hit));
    assert_memory_equal(&hit.set, &set, sizeof set);
    assert_memory_equal(&hit.instance, &instance, sizeof instance);
    FAILS(HANDLE, myr_pick(rig.myr, (uint32_t[]){0, 0}, &hit));
    OK(myr_set_remove(rig.myr, set, &instance, 1));
    FAILS(HANDLE, myr_pick(rig.myr, pick, &hit));
}

int test_queries(void) {
    const struct CMUnitTest queries[] = {
        RIGGED(a_ray_returns_the_nearest_first),
        RIGGED(spheres_and_boxes_meet_the_turned_box),
        RIGGED(every_probe_through_a_point_finds_the_instance_there),
        RIGGED(a_rendered_pick_names_its_instance),
    };
    return cmocka_run_group_tests(queries, NULL, NULL);
}
