/* Seeded scenes: culling loses no pixel, and keeps nothing that a plane rules out. */
#include "groups.h"
#include "support/scenes.h"

TEST(culling_changes_no_depth_bit) {
    for (uint64_t seed = 0; seed < 25; seed++) {
        rng random = {seed};
        random_set sets[RANDOM_SETS];
        make_random_sets(&random, false, 1500, sets);
        for (int view = 0; view < 4; view++) {
            const eye from = random_eye(&random);
            assert_nothing_lost(&from, NULL);
        }
        for (int s = 0; s < RANDOM_SETS; s++)
            OK(myr_set_destroy(rig.myr, sets[s].set));
    }
}

static void transform(const double matrix[16], const double in[4], double out[4]) {
    for (int r = 0; r < 4; r++)
        out[r] = matrix[r] * in[0] + matrix[4 + r] * in[1] + matrix[8 + r] * in[2] +
                 matrix[12 + r] * in[3];
}

typedef struct reference {
    double planes[6][4], eye[3];
    int plane_count;
} reference;

static reference make_reference(const eye *from) {
    reference made = {0};
    double rows[4][4] = {{0}};
    for (int i = 0; i < 64; i++)
        rows[i / 16][i / 4 % 4] +=
            (double)from->projection[i % 4][i / 16] * from->view[i / 4 % 4][i % 4];
    for (int p = 0; p < (from->camera.depth_clamp ? 4 : 6); p++) {
        double *plane = made.planes[made.plane_count];
        for (int k = 0; k < 4; k++)
            plane[k] = (p == 4 && from->camera.zero_to_one ? 0 : rows[3][k]) +
                       (p % 2 ? -1 : 1) * rows[p / 2][k];
        const double length = hypot(hypot(plane[0], plane[1]), plane[2]);
        for (int k = 0; k < 4; k++)
            plane[k] /= length;
        made.plane_count += length > 1e-6;
    }
    for (int i = 0; i < 9; i++)
        made.eye[i / 3] -= (double)from->view[i / 3][i % 3] * from->view[3][i % 3];
    return made;
}

/* How far inside the nearest limit the instance's box reaches; negative if it is outside. */
static double clearance(const reference *view, const random_set *set,
                        const myr_instance_state *state) {
    double best[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}, world[4];
    for (int corner = 0; corner < 8; corner++) {
        double local[4] = {state->position[0], state->position[1], state->position[2], 1};
        for (int i = 0; i < 9; i++)
            local[i % 3] += (double)state->basis[i] *
                            (corner >> i / 3 & 1 ? set->bounds.max : set->bounds.min)[i / 3];
        transform(set->parent, local, world);
        for (int p = 0; p < view->plane_count; p++) {
            const double *plane = view->planes[p];
            best[p] = fmax(best[p], plane[0] * world[0] + plane[1] * world[1] +
                                        plane[2] * world[2] + plane[3] + set->margin);
        }
    }
    transform(set->parent,
              (const double[]){state->position[0], state->position[1], state->position[2], 1},
              world);
    const double away =
        hypot(hypot(world[0] - view->eye[0], world[1] - view->eye[1]), world[2] - view->eye[2]);
    double least = set->draw_distance > 0 ? set->draw_distance - away : INFINITY;
    for (int p = 0; p < view->plane_count; p++)
        least = fmin(least, best[p]);
    return least;
}

/* Returns how many of the set's instances were drawn. */
static size_t compare_with_reference(const reference *view, const random_set *set) {
    myr_instance_state *states = allocate(set->count, sizeof *states);
    uint8_t *times = allocate(set->count, 1);
    size_t drawn = 0;
    OK(myr_set_read(rig.myr, set->set, NULL, set->count, states, NULL));
    for (size_t i = 0; i < rig.seen_count; i++)
        if (rig.seen[i].set == set->set.index)
            times[rig.seen[i].id]++;
    for (size_t i = 0; i < set->count; i++) {
        const double inside = clearance(view, set, &states[i]);
        const double *at = states[i].position,
                     tolerance = 0.3 + 1e-4 * hypot(hypot(at[0], at[1]), at[2]);
        assert_in_range(times[i], inside > 1e-3, inside > -tolerance);
        drawn += times[i];
    }
    free(states);
    free(times);
    return drawn;
}

TEST(culling_is_safe_and_tight) {
    size_t drawn = 0, total = 0;
    for (uint64_t seed = 100; seed < 112; seed++) {
        rng random = {seed};
        random_set sets[RANDOM_SETS];
        make_random_sets(&random, true, 30000, sets);
        for (int view = 0; view < 4; view++) {
            const eye from = random_eye(&random);
            const reference expected = make_reference(&from);
            see(&from);
            for (int s = 0; s < RANDOM_SETS; s++) {
                drawn += compare_with_reference(&expected, &sets[s]);
                total += sets[s].count;
            }
        }
        for (int s = 0; s < RANDOM_SETS; s++)
            OK(myr_set_destroy(rig.myr, sets[s].set));
    }
    assert_in_range(drawn, total / 50, total / 2);
}

/* Enough instances, far enough away, that whole cells skip the test of each instance. */
TEST(whole_cells_are_safe_and_tight) {
    rng random = {7};
    random_set set = {.count = 400000,
                      .bounds = unit_box,
                      .parent = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    thing *things = random_things(&random, set.count, 300);
    for (size_t i = 0; i < set.count; i++)
        things[i].position[1] *= 0.01f;
    set.set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    add_things(set.set, things, set.count);
    free(things);
    for (int view = 0; view < 3; view++) {
        eye from = standard_eye();
        glm_perspective(1, 1.5f, 1, 280, from.projection);
        glm_rotate_make(from.view, (float)view, GLM_YUP);
        set.draw_distance = view == 2 ? 200 : 0;
        OK(myr_set_configure(rig.myr, set.set,
                             &(myr_set_options){.draw_distance = set.draw_distance}));
        see(&from);
        const reference expected = make_reference(&from);
        assert_true(compare_with_reference(&expected, &set) > 20000);
    }
}

int test_promise(void) {
    const struct CMUnitTest promise[] = {
        RIGGED(culling_changes_no_depth_bit),
        RIGGED(culling_is_safe_and_tight),
        RIGGED(whole_cells_are_safe_and_tight),
    };
    return cmocka_run_group_tests(promise, NULL, NULL);
}
