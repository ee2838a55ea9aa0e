/* Two-phase occlusion: it loses nothing, and it does drop what is hidden. */
#include "groups.h"
#include "support/scenes.h"

#define WALL_DEPTH 0.9f

static struct {
    int x, y;
    GLuint sample_program, array;
} hole;

static eye occluding_eye(void) {
    eye from = standard_eye();
    from.camera.occlusion = true;
    return from;
}

static void clear_depth_in(int x, int y, int width, int height, float depth) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, width, height);
    glClearDepth(depth);
    glClear(GL_DEPTH_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static void draw_wall(void) {
    clear_depth_in(0, 0, rig.surface.width, rig.surface.height, WALL_DEPTH);
}

static void draw_holed_wall(void) {
    draw_wall();
    clear_depth_in(hole.x, hole.y, 1, 1, 1);
}

static uint64_t drawn_behind(const eye *from, void (*host_geometry)(void)) {
    render(from, host_geometry);
    return counters_of(from->camera.view).drawn;
}

/* Twice, because the first frame still draws what was visible before. */
static void assert_hidden_by_wall(const eye *from) {
    render(from, draw_wall);
    assert_int_equal(drawn_behind(from, draw_wall), 0);
}

TEST(the_last_pixel_of_an_odd_row_counts) {
    rig_resize((target){5, 1});
    add_at(set_of(box_model(1.5f, 5, 0.1f), MYR_FORMAT_FULL), 8, 0, -10);
    const eye from = occluding_eye();
    assert_hidden_by_wall(&from);
    hole.x = 4;
    hole.y = 0;
    assert_int_equal(drawn_behind(&from, draw_holed_wall), 1);
}

TEST(a_one_pixel_hole_anywhere_shows_the_object) {
    rig_resize((target){131, 67});
    add_at(set_of(box_model(1.2f, 1.2f, 0), MYR_FORMAT_FULL), 0.1f, 8.5f, -10);
    const eye from = occluding_eye();
    size_t footprint = 0;
    covered_pixels(&from);
    float *depths = target_read_depth(&rig.surface);
    for (int i = 0; i < 131 * 67; i++) {
        if (depths[i] == 1)
            continue;
        footprint++;
        hole.x = i % 131;
        hole.y = i / 131;
        assert_hidden_by_wall(&from);
        assert_int_equal(drawn_behind(&from, draw_holed_wall), 1);
    }
    free(depths);
    assert_in_range(footprint, 100, 150);
}

TEST(a_flat_quad_does_not_hide_itself) {
    static const GLenum formats[] = {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24,
                                     GL_DEPTH24_STENCIL8, GL_DEPTH_COMPONENT32F};
    const myr_set set = set_of(box_model(0.9f, 0.9f, 0), MYR_FORMAT_FULL);
    const myr_instance quad = add_at(set, 9, 0, -10);
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        rig_resize((target){64, 64, 0, formats[f]});
        const eye from = occluding_eye();
        for (int frame = 0; frame < 10; frame++) {
            move_to(set, quad, 9, 0, -10 - 0.003f * (float)frame);
            render(&from, NULL);
            const myr_view_counters counters = counters_of(rig.view);
            assert_int_equal(counters.drawn, 1);
            assert_int_equal(counters.drawn_late, f == 0 && frame == 0);
        }
    }
}

static void add_crowd(void) {
    thing *things = random_things(&(rng){5}, 3000, 12);
    for (int i = 0; i < 3000; i++)
        things[i].position[2] -= 20;
    add_things(set_of(box_model(0.5f, 0.5f, 0.5f), MYR_FORMAT_FULL), things, 3000);
    free(things);
}

TEST(resizing_loses_nothing) {
    static const int sizes[][2] = {{1920, 1080}, {1900, 1080}, {640, 360}};
    add_crowd();
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        rig_resize((target){sizes[s][0], sizes[s][1]});
        const eye from = occluding_eye();
        assert_nothing_lost(&from, NULL);
    }
}

TEST(what_is_uncovered_is_drawn_that_frame) {
    const myr_set walls = set_of(box_model(10, 10, 0.1f), MYR_FORMAT_FULL);
    const myr_instance wall = add_at(walls, 0, 0, -5);
    add_crowd();
    eye from = occluding_eye();
    for (int round = 0; round < 2; round++) {
        from.view[3][2] = 0;
        for (int frame = 0; frame < 3; frame++)
            assert_nothing_lost(&from, NULL);
        assert_int_equal(counters_of(rig.view).drawn, 1);
        if (round == 0)
            from.view[3][2] = 6;
        else
            OK(myr_set_remove(rig.myr, walls, &wall, 1));
        assert_nothing_lost(&from, NULL);
        assert_true(counters_of(rig.view).drawn_late > 1000);
    }
}

static void draw_wall_with_far_sample(void) {
    draw_wall();
    glUseProgram(hole.sample_program);
    glBindVertexArray(hole.array);
    glEnable(GL_SAMPLE_MASK);
    glSampleMaski(0, 1u << hole.x);
    glEnable(GL_SCISSOR_TEST);
    glScissor(32, 32, 1, 1);
    glDepthFunc(GL_ALWAYS);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDepthFunc(GL_LESS);
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_SAMPLE_MASK);
}

TEST(one_far_sample_shows_the_object) {
    rig_resize((target){64, 64, 4});
    hole.sample_program =
        program_create(SOURCES("void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> "
                               "1, 0.0, 0.0) * 4.0 + vec4(-1.0, -1.0, 0.9999, 1.0); }"),
                       SOURCES("void main() {}"), NULL);
    glGenVertexArrays(1, &hole.array);
    add_at(set_of(box_model(1, 1, 1), MYR_FORMAT_FULL), 0, 0, -10);
    const eye from = occluding_eye();
    for (hole.x = 0; hole.x < 4; hole.x++) {
        assert_hidden_by_wall(&from);
        assert_int_equal(drawn_behind(&from, draw_wall_with_far_sample), 1);
    }
    glDeleteVertexArrays(1, &hole.array);
    glDeleteProgram(hole.sample_program);
}

TEST(most_of_a_crowd_is_dropped) {
    rig_resize((target){256, 256});
    thing *things = random_things(&(rng){6}, 40000, 25);
    add_things(set_of(box_model(0.5f, 0.5f, 0.5f), MYR_FORMAT_COMPACT), things, 40000);
    free(things);
    eye from = standard_eye();
    from.view[3][2] = -30;
    const uint64_t in_frustum = drawn_behind(&from, NULL);
    from.camera.occlusion = true;
    for (int frame = 0; frame < 3; frame++)
        assert_nothing_lost(&from, NULL);
    assert_in_range(counters_of(rig.view).drawn, 50, in_frustum / 8);
}

/* An engine's frame: depth first, in two phases and by material, then colour where depth is equal.
 */
TEST(a_depth_pre_pass_with_two_materials) {
    mesh cube = mesh_cube();
    thing *things = random_things(&(rng){8}, 4000, 15);
    for (uint32_t material = 0; material < 2; material++) {
        cube.parts->material = material;
        add_things(set_of(mesh_model(rig.myr, &cube, (myr_model_desc){0}), MYR_FORMAT_FULL),
                   things + (size_t)2000 * material, 2000);
    }
    mesh_free(&cube);
    free(things);
    eye from = occluding_eye();
    for (int frame = 0; frame < 4; frame++) {
        glm_rotate_make(from.view, 0.2f * (float)frame, GLM_YUP);
        assert_nothing_lost(&from, NULL);
        uint8_t *expected = target_read_color(&rig.surface);
        glClear(GL_COLOR_BUFFER_BIT);
        glDepthFunc(GL_EQUAL);
        for (uint32_t material = 0; material < 2; material++)
            OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view, material}));
        uint8_t *found = target_read_color(&rig.surface);
        assert_memory_equal(found, expected, (size_t)4 * 64 * 64);
        free(expected);
        free(found);
    }
}

static struct {
    int rectangles[3][4];
    float depths[3];
} occluders;

static void draw_occluders(void) {
    for (int i = 0; i < 3; i++) {
        const int *at = occluders.rectangles[i];
        clear_depth_in(at[0], at[1], at[2], at[3], occluders.depths[i]);
    }
}

static eye random_target_and_eye(rng *random) {
    static const GLenum formats[] = {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24,
                                     GL_DEPTH_COMPONENT32F};
    const int width = 9 + (int)(random_bits(random) % 190),
              height = 9 + (int)(random_bits(random) % 140);
    const int samples = random_bits(random) % 5 == 0 ? 4 : 0;
    rig_resize((target){width, height, samples, formats[random_bits(random) % 3]});
    eye from = random_eye(random);
    from.camera.occlusion = true;
    for (int k = 0; k < 2; k++) {
        from.camera.viewport[k] = (int)(random_bits(random) % 4);
        from.camera.viewport[2 + k] -= from.camera.viewport[k] + (int)(random_bits(random) % 4);
    }
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 4; k++)
            occluders.rectangles[i][k] =
                (int)(random_bits(random) % (uint32_t)(k % 2 ? height : width));
        const float depth = random_between(random, 0.5f, 0.99f);
        occluders.depths[i] = from.camera.reversed_depth ? 1 - depth : depth;
    }
    return from;
}

static void follow_camera_paths(uint64_t first_seed, uint64_t seeds, size_t most) {
    uint64_t dropped = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
        rng random = {seed};
        random_set sets[RANDOM_SETS];
        make_random_sets(&random, false, most, sets);
        eye from = random_target_and_eye(&random);
        for (int frame = 0; frame < 5; frame++) {
            mat4 step;
            glm_rotate_make(step, 0.08f, GLM_YUP);
            step[3][2] = 0.7f;
            glm_mat4_mul(step, from.view, from.view);
            if (frame == 3)
                aim_randomly(&random, &from);
            assert_nothing_lost(&from, draw_occluders);
        }
        const uint64_t with = drawn_behind(&from, draw_occluders);
        from.camera.occlusion = false;
        dropped += drawn_behind(&from, draw_occluders) - with;
        for (int s = 0; s < RANDOM_SETS; s++)
            OK(myr_set_destroy(rig.myr, sets[s].set));
    }
    assert_true(dropped > 1000);
}

TEST(camera_paths_change_no_depth_bit) {
    follow_camera_paths(200, 30, 1200);
}

/* Only in a large cull is a page tested before its instances. */
TEST(hidden_pages_change_no_depth_bit) {
    add_idle_pages(384);
    follow_camera_paths(300, 5, 8000);
}

TEST(two_occluding_views_in_one_call) {
    add_crowd();
    eye eyes[2] = {occluding_eye(), occluding_eye()};
    eyes[1].camera.view = new_view();
    for (int frame = 0; frame < 2; frame++) {
        OK(myr_frame_begin(rig.myr, NULL));
        OK(myr_cull(rig.myr, (const myr_camera[]){camera_of(&eyes[0]), camera_of(&eyes[1])}, 2));
        for (int v = 0; v < 2; v++) {
            target_begin(&rig.surface, (const float[4]){0}, v ? 1 : WALL_DEPTH);
            OK(myr_cull_late(rig.myr, eyes[v].camera.view, &(myr_depth){rig.surface.depth}));
            const size_t early = capture((myr_draw_desc){eyes[v].camera.view, 0, MYR_PHASE_EARLY});
            const size_t late = capture((myr_draw_desc){eyes[v].camera.view, 0, MYR_PHASE_LATE});
            assert_int_equal(early > 0, v == 1 && frame == 1);
            assert_int_equal(late > 0, v == 1 && frame == 0);
        }
    }
}

int test_occlusion(void) {
    const struct CMUnitTest occlusion[] = {
        RIGGED(the_last_pixel_of_an_odd_row_counts),
        RIGGED(a_one_pixel_hole_anywhere_shows_the_object),
        RIGGED(a_flat_quad_does_not_hide_itself),
        RIGGED(resizing_loses_nothing),
        RIGGED(what_is_uncovered_is_drawn_that_frame),
        RIGGED(one_far_sample_shows_the_object),
        RIGGED(most_of_a_crowd_is_dropped),
        RIGGED(a_depth_pre_pass_with_two_materials),
        RIGGED(camera_paths_change_no_depth_bit),
        RIGGED(hidden_pages_change_no_depth_bit),
        RIGGED(two_occluding_views_in_one_call),
    };
    return cmocka_run_group_tests(occlusion, NULL, NULL);
}
