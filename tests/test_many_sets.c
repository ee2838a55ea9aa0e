/* Culls and queries pass over most sets without reading them, and the GPU follows the origin. */
#include "groups.h"
#include "support/scenes.h"

/* Sets are first tested in rows, which must follow each set as it moves, grows and goes. */
TEST(many_small_sets_are_each_culled_by_their_own_bounds) {
    enum { SETS = 100 };
    const myr_model model = marker_model(unit_box);
    myr_set sets[SETS];
    myr_instance instances[SETS];
    eye from = standard_eye();
    glm_ortho(-15, 15, -1, 1, -1, 1, from.projection);
    for (int i = 0; i < SETS; i++) {
        sets[i] = set_of(model, (myr_format)(i % 3));
        instances[i] = add_at(sets[i], 10 * (float)i, 0, 0);
    }
    for (int i = 1; i < SETS - 1; i += 7) {
        from.view[3][0] = -10 * (float)i;
        assert_int_equal(see(&from), 3);
        render(&from, NULL);
        assert_int_equal(counters_of(rig.view).tested, 3);
    }
    from.view[3][0] = -500;
    move_to(sets[3], instances[3], 500, 0, 0);
    OK(myr_set_configure(rig.myr, sets[47], &(myr_set_options){.margin = 15}));
    OK(myr_set_update(rig.myr, sets[99], NULL,
                      &(myr_instances){1, .uniform_scales = {&(float){960}}}));
    OK(myr_set_parent(rig.myr, sets[20],
                      (double[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 300, 0, 0, 1}, false));
    assert_int_equal(see(&from), 7);
    OK(myr_set_destroy(rig.myr, sets[50]));
    OK(myr_set_show(rig.myr, sets[49], false));
    assert_int_equal(see(&from), 5);
}

TEST(a_small_set_is_not_kept_for_its_far_neighbours_or_the_size_of_the_world) {
    enum { SETS = 200 };
    const myr_model model = marker_model(unit_box);
    eye from = standard_eye();
    glm_ortho(-15, 15, -1, 1, -1, 1, from.projection);
    const myr_camera camera = camera_of(&from);
    for (int variant = 0; variant < 3; variant++) {
        const double middle = variant == 2 ? 1e11 : 0;
        myr_set sets[SETS];
        for (int i = 0; i < SETS; i++) {
            const double x = middle + (i % 20 == 5 ? 1e8 : 10 * i - 1000);
            const double parent[16] = {[0] = 1, [5] = 1, [10] = 1, [12] = x, [15] = 1};
            sets[i] = set_of(model, MYR_FORMAT_FULL);
            add_at(sets[i], variant ? 0 : (float)x, 0, 0);
            OK(myr_set_parent(rig.myr, sets[i], variant ? parent : NULL, true));
        }
        OK(myr_frame_begin(rig.myr, &(myr_frame_desc){{middle}, .measure = true}));
        OK(myr_cull(rig.myr, &camera, 1));
        assert_int_equal(counters_of(rig.view).tested, 3);
        for (int i = 0; i < SETS; i++)
            OK(myr_set_destroy(rig.myr, sets[i]));
    }
}

enum { SHIPS = 150, CREW = 6 };

/* Small sets under parents of all kinds, around a point that is far from the world's zero. */
typedef struct fleet {
    rng random;
    double middle[3];
    myr_set sets[SHIPS];
    double parents[SHIPS][16];
} fleet;

static void pick_point(fleet *ships, float spread, double point[3]) {
    for (int k = 0; k < 3; k++)
        point[k] = ships->middle[k] + random_between(&ships->random, -spread, spread);
}

/* A fifth are too uneven for a box in the world. */
static void steer(fleet *ships, size_t ship) {
    versor turn;
    mat4 basis;
    random_rotation(&ships->random, turn);
    glm_quat_mat4(turn, basis);
    glm_scale(basis, (vec3){ship % 2 ? -1.5f : 1, ship % 5 ? 2 : 0.1f, 1});
    for (int i = 0; i < 16; i++)
        ships->parents[ship][i] = basis[i / 4][i % 4];
    pick_point(ships, 60, &ships->parents[ship][12]);
    OK(myr_set_parent(rig.myr, ships->sets[ship], ships->parents[ship], false));
}

/* The model's sphere is well inside the corners of its box. */
static void launch(fleet *ships) {
    const myr_model model = marker_model(unit_sphere);
    for (size_t ship = 0; ship < SHIPS; ship++) {
        thing *crew = random_things(&ships->random, CREW, 4);
        ships->sets[ship] = set_of(model, (myr_format)(ship % 4));
        add_things(ships->sets[ship], crew, ship % 3 ? CREW : 1);
        free(crew);
        steer(ships, ship);
    }
}

typedef struct roll {
    size_t count;
    struct member {
        uint32_t set, id;
        double position[3];
    } members[SHIPS * CREW];
} roll;

static void call_roll(const fleet *ships, const double origin[3], roll *all) {
    all->count = 0;
    for (size_t ship = 0; ship < SHIPS; ship++) {
        myr_instance_state states[CREW];
        const uint32_t count = ship % 3 ? CREW : 1;
        const double *parent = ships->parents[ship];
        OK(myr_set_read(rig.myr, ships->sets[ship], NULL, count, states, NULL));
        for (uint32_t id = 0; id < count; id++) {
            struct member *one = &all->members[all->count++];
            const double *local = states[id].position;
            *one = (struct member){ships->sets[ship].index, id};
            for (int k = 0; k < 3; k++)
                one->position[k] = parent[12 + k] - origin[k] + parent[k] * local[0] +
                                   parent[4 + k] * local[1] + parent[8 + k] * local[2];
        }
    }
}

static const sighting *find_seen(const struct member *one) {
    for (size_t i = 0; i < rig.seen_count; i++)
        if (rig.seen[i].set == one->set && rig.seen[i].id == one->id)
            return &rig.seen[i];
    return NULL;
}

/* Returns how many had to be seen by the standard eye. */
static size_t assert_seen_in_place(const roll *now, const roll *before) {
    size_t inside = 0;
    for (size_t m = 0; m < now->count; m++) {
        const double *at = now->members[m].position;
        const sighting *seen = find_seen(&now->members[m]);
        if (fmax(fmax(fabs(at[0]), fabs(at[1])), 0.1) < -at[2] && -at[2] < 100) {
            assert_non_null(seen);
            inside++;
        }
        for (int k = 0; seen && k < 3; k++) {
            assert_near(seen->position[k], at[k], 1e-3);
            assert_near(seen->previous[k], before->members[m].position[k], 1e-3);
        }
    }
    return inside;
}

TEST(parents_and_the_origin_move_in_any_mix) {
    static roll rolls[2];
    fleet ships = {{4}, {1e7, -3e6, 0.5}};
    launch(&ships);
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    myr_frame_desc frame = {0};
    size_t inside = 0;
    for (size_t turn = 0; turn < 24; turn++) {
        if (turn % 6 < 3)
            pick_point(&ships, 20, frame.origin);
        for (size_t ship = turn; turn % 4 == 1 && ship < SHIPS; ship += 9)
            steer(&ships, ship);
        OK(myr_frame_begin(rig.myr, &frame));
        OK(myr_cull(rig.myr, &camera, 1));
        capture((myr_draw_desc){rig.view});
        call_roll(&ships, frame.origin, &rolls[turn % 2]);
        inside += assert_seen_in_place(&rolls[turn % 2], &rolls[turn ? (turn + 1) % 2 : 0]);
        assert_true(rig.seen_count < rolls[0].count / 2);
    }
    assert_true(inside > 1000);
}

TEST(a_moving_origin_uploads_nothing_for_each_parent) {
    fleet ships = {{5}};
    launch(&ships);
    myr_counters counters;
    for (int turn = 0; turn < 4; turn++)
        OK(myr_frame_begin(rig.myr, &(myr_frame_desc){{turn}}));
    OK(myr_stats(rig.myr, &counters));
    assert_in_range(counters.uploaded_bytes, 1, 512);
}

typedef struct probe {
    size_t kind;
    double from[3], to[3];
} probe;

static size_t count_hits(const probe *shape, myr_set set) {
    static myr_hit hits[SHIPS * CREW];
    const myr_query query = {set, .hits = hits, .capacity = COUNT_OF(hits)};
    double along[3], most[3];
    for (int k = 0; k < 3; k++) {
        along[k] = shape->to[k] - shape->from[k];
        most[k] = shape->from[k] + fabs(along[k]) / 3;
    }
    size_t count = 0;
    if (shape->kind < 2)
        OK(myr_query_ray(rig.myr, &query, shape->from, along, shape->kind ? 50 : 0, &count));
    else if (shape->kind == 2)
        OK(myr_query_sphere(rig.myr, &query, shape->from, fabs(along[0]) / 4, &count));
    else
        OK(myr_query_box(rig.myr, &query, shape->from, most, &count));
    return count;
}

TEST(a_query_of_all_sets_finds_what_queries_of_each_find) {
    fleet ships = {{6}, {-2e6, 0, 1e7}};
    size_t found = 0;
    launch(&ships);
    for (size_t turn = 0; turn < 4000; turn++) {
        const size_t ship = random_bits(&ships.random) % SHIPS;
        if (turn % 400 == 50)
            OK(myr_frame_begin(rig.myr, NULL));
        if (turn % 20 == 0)
            steer(&ships, ship);
        if (turn % 20 == 10)
            OK(myr_set_update(rig.myr, ships.sets[ship], NULL,
                              &(myr_instances){1, {(vec3){(float)(turn % 60), 0, 0}}}));
        probe shape = {turn % 4};
        pick_point(&ships, 60, shape.from);
        pick_point(&ships, 60, shape.to);
        size_t each = 0;
        for (size_t s = 0; s < SHIPS; s++)
            each += count_hits(&shape, ships.sets[s]);
        assert_int_equal(count_hits(&shape, (myr_set){0}), each);
        found += each;
    }
    assert_true(found > 1000);
}

TEST(a_query_meets_a_corner_that_the_cull_would_not) {
    const myr_set set = set_of(marker_model(unit_sphere), MYR_FORMAT_FULL);
    const float eighth[4] = {0, 0, sinf(GLM_PIf / 8), cosf(GLM_PIf / 8)};
    const double tip = unit_sphere.max[0] * sqrt(2);
    OK(myr_set_add(rig.myr, set, &(myr_instances){1, .rotations = {eighth}}, NULL));
    OK(myr_frame_begin(rig.myr, NULL));
    size_t count = 0;
    OK(myr_query_sphere(rig.myr, &(myr_query){0}, (double[]){tip, 0, 0}, 0.01, &count));
    assert_int_equal(count, 1);
}

TEST(a_minute_model_that_is_scaled_up_is_found_and_drawn) {
    const myr_set set =
        set_of(marker_model((myr_bounds){{-1e-23f, -1e-23f, -1e-23f}, {1e-23f, 1e-23f, 1e-23f}}),
               MYR_FORMAT_FULL);
    const double parent[16] = {[0] = 1e11, [5] = 1e11, [10] = 1e11, [14] = 0.5, [15] = 1};
    const eye from = standard_eye();
    size_t count = 0;
    OK(myr_set_add(rig.myr, set, &(myr_instances){1, .uniform_scales = {&(float){1e12f}}}, NULL));
    OK(myr_set_parent(rig.myr, set, parent, true));
    assert_int_equal(see(&from), 1);
    OK(myr_query_sphere(rig.myr, &(myr_query){0}, (double[]){0.9, 0, 0}, 0.01, &count));
    assert_int_equal(count, 1);
}

int test_many_sets(void) {
    const struct CMUnitTest many_sets[] = {
        RIGGED(many_small_sets_are_each_culled_by_their_own_bounds),
        RIGGED(a_small_set_is_not_kept_for_its_far_neighbours_or_the_size_of_the_world),
        RIGGED(parents_and_the_origin_move_in_any_mix),
        RIGGED(a_moving_origin_uploads_nothing_for_each_parent),
        RIGGED(a_query_of_all_sets_finds_what_queries_of_each_find),
        RIGGED(a_query_meets_a_corner_that_the_cull_would_not),
        RIGGED(a_minute_model_that_is_scaled_up_is_found_and_drawn),
    };
    return cmocka_run_group_tests(many_sets, NULL, NULL);
}
