/* Bounds and frustums that other engines got wrong. */
#include "groups.h"
#include "support/scenes.h"

TEST(off_centre_bounds_turn_with_the_instance) {
    const myr_set set =
        set_of(marker_model((myr_bounds){{9, -1, -1}, {11, 1, 1}, 1}), MYR_FORMAT_FULL);
    const float turns[2][4] = {{0, 1, 0, 1}, {0, -1, 0, 1}};
    OK(myr_set_add(rig.myr, set, &(myr_instances){2, .rotations = {turns}}, NULL));
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].id, 0);
}

TEST(negative_scale_still_reaches) {
    const eye from = standard_eye();
    const myr_model sphere = marker_model(unit_sphere);
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const float positions[2][3] = {{20, 0, -10}, {20, 0, -10}}, scales[2] = {-13, -7};
        OK(myr_set_add(rig.myr, set_of(sphere, format),
                       &(myr_instances){2, {positions}, .uniform_scales = {scales}}, NULL));
        assert_int_equal(see(&from), format + 1);
        assert_int_equal(times_seen(0), format + 1);
    }
}

static void assert_mirror_image(myr_set set) {
    const eye from = standard_eye();
    const size_t side = (size_t)rig.surface.width;
    render(&from, NULL);
    uint8_t *pixels = target_read_color(&rig.surface);
    float *depths = target_read_depth(&rig.surface);
    for (size_t i = 0; i < side * side; i++) {
        const size_t opposite = i - i % side + side - 1 - i % side;
        assert_near(pixels[4 * i], pixels[4 * opposite], 1);
        assert_near(depths[i], depths[opposite], 1e-6);
    }
    assert_int_equal(pixels[4 * (side / 2 * side + side / 2 + 13)], 255); /* a face towards us */
    free(pixels);
    free(depths);
    OK(myr_set_destroy(rig.myr, set));
}

TEST(mirrored_instances_show_their_lit_outsides) {
    const float positions[2][3] = {{-1, 0.125f, -3}, {1, 0.125f, -3}},
                scales[2][3] = {{1, 1, 1}, {-1, 1, 1}};
    const double flip[16] = {-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    for (int variant = 0; variant < 8; variant++) {
        const myr_set set = set_of(box_model(0.5f, 0.5f, 0.5f), (myr_format)(variant % 4));
        OK(myr_set_add(rig.myr, set, &(myr_instances){2, {positions}, .scales = {scales}}, NULL));
        OK(myr_set_parent(rig.myr, set, variant < 4 ? NULL : flip, false));
        assert_mirror_image(set);
    }
}

TEST(shear_reaches_as_far_as_it_stretches) {
    const myr_set set = set_of(marker_model(unit_sphere), MYR_FORMAT_AFFINE);
    mat4 matrices[2];
    for (int i = 0; i < 2; i++) {
        glm_translate_make(matrices[i], (vec3){i ? 14.1f : 13.5f, 0, -10});
        glm_scale(matrices[i], (vec3){4, 1, 1});
        glm_rotate_z(matrices[i], GLM_PI_4f, matrices[i]);
    }
    OK(myr_set_add(rig.myr, set, &(myr_instances){2, .matrices = {matrices}}, NULL));
    eye from = standard_eye();
    glm_ortho(-10, 10, -10, 10, 0.1f, 100, from.projection);
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].id, 0);
}

TEST(a_slab_with_every_corner_off_screen) {
    add_at(set_of(box_model(7500, 0.01f, 7500), MYR_FORMAT_FULL), 0, -1, 0);
    eye from = standard_eye();
    const size_t covered = covered_pixels(&from);
    assert_in_range(covered, 64 * 30, 64 * 32);
    from.camera.occlusion = true;
    for (int frame = 0; frame < 3; frame++)
        assert_int_equal(covered_pixels(&from), covered);
}

TEST(a_blade_whose_pivot_is_off_screen) {
    add_at(set_of(marker_model((myr_bounds){{-0.03f, 0, 0}, {0.03f, 3, 0}}), MYR_FORMAT_COMPACT), 0,
           -2, -1);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
}

TEST(a_margin_covers_sway_and_leaves_the_lod_alone) {
    const myr_part part = {.index_count = 3};
    myr_model_desc desc = marker_desc(&unit_box);
    desc.lods = (const myr_lod[]){{&part, 1}, {&part, 1, .error = 0.42f}};
    desc.lod_count = 2;
    myr_model model;
    OK(myr_model_create(rig.myr, &desc, &model));
    const myr_set set = set_of(model, MYR_FORMAT_FULL);
    add_at(set, 12, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 0);
    OK(myr_set_configure(rig.myr, set, &(myr_set_options){.margin = 2}));
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].lod, 1); /* it switches at 15.06, and is 15.62 away */

    OK(myr_set_configure(rig.myr, set, &(myr_set_options){0}));
    desc.margin = 2;
    OK(myr_model_replace(rig.myr, model, &desc));
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].lod, 1);
}

TEST(far_and_infinite_planes) {
    add_at(set_of(box_model(100, 100, 0.5f), MYR_FORMAT_FULL), 0, 0, -1000);
    eye from = standard_eye();
    glm_perspective(GLM_PI_2f, 1, 0.05f, 1e7f, from.projection);
    assert_int_equal(covered_pixels(&from), 36);
    from.projection[2][2] = -1;
    from.projection[3][2] = -0.1f;
    assert_int_equal(covered_pixels(&from), 36);
}

TEST(every_depth_convention_and_handedness) {
    for (int variant = 0; variant < (GLAD_GL_ARB_clip_control ? 8 : 4); variant++) {
        const float forward = variant & 1 ? 1 : -1;
        const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
        add_at(set, 0, 0, 50 * forward);
        add_at(set, 0, 0, 150 * forward);
        add_at(set, 0, 0, -5 * forward);
        eye from = standard_eye();
        glm_vec4_scale(from.projection[2], -forward, from.projection[2]);
        from.camera.reversed_depth = variant & 2;
        from.camera.zero_to_one = variant & 4;
        adapt_depth(&from);
        assert_int_equal(see(&from), 1);
        assert_int_equal(rig.seen[0].id, 0);
        OK(myr_set_destroy(rig.myr, set));
    }
}

TEST(an_oblique_near_plane_and_an_extra_plane) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    add_at(set, 0, -3, -10);
    add_at(set, 0, 3, -10);
    const float plane[4] = {0, -1, 0, -1};
    eye oblique = standard_eye(), extra = standard_eye();
    for (int c = 0; c < 4; c++)
        oblique.projection[c][2] = 2 * plane[c] - oblique.projection[c][3];
    extra.camera.planes = plane;
    extra.camera.plane_count = 1;
    assert_int_equal(see(&oblique), 1);
    assert_int_equal(rig.seen[0].id, 0);
    assert_int_equal(see(&extra), 1);
    assert_int_equal(rig.seen[0].id, 0);
}

TEST(degenerate_layouts_draw_each_instance_once) {
    static const size_t counts[] = {1, 10, 1000, 9000};
    static vec3 positions[9000];
    const eye from = standard_eye();
    for (size_t variant = 0; variant < 16; variant++) {
        const size_t layout = variant / 4, count = counts[layout];
        for (size_t i = 0; i < count; i++) {
            const size_t row = i / 100;
            const float x = layout == 2 ? 0 : (float)(i % 100) * 0.4f - 20,
                        z = layout < 3 ? 0 : (float)row * 0.4f;
            glm_vec3_copy((vec3){x, layout == 3 ? 30 * sinf(x) * cosf(z) : 0, -50 - z},
                          positions[i]);
        }
        const myr_set set = set_of(marker_model(unit_box), (myr_format)(variant % 4));
        OK(myr_set_add(rig.myr, set, &(myr_instances){count, {positions}}, NULL));
        assert_int_equal(see(&from), count);
        for (uint32_t id = 0; id < count; id += 7)
            assert_int_equal(times_seen(id), 1);
        OK(myr_set_destroy(rig.myr, set));
    }
}

TEST(jitter_widens_the_frustum) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 11.2f, 0, -10);
    eye from = standard_eye();
    assert_int_equal(see(&from), 0);
    from.camera.jitter = 1; /* a third of a unit, there */
    assert_int_equal(see(&from), 1);
}

TEST(a_draw_distance_is_measured_to_the_position) {
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    add_at(set, 0, 0, -19.9f);
    add_at(set, 0, 0, -20.1f);
    OK(myr_set_configure(rig.myr, set, &(myr_set_options){.draw_distance = 20}));
    eye from = standard_eye();
    from.camera.no_culling = true;
    assert_int_equal(see(&from), 1);
    assert_int_equal(rig.seen[0].id, 0);
}

int test_bounds(void) {
    const struct CMUnitTest bounds[] = {
        RIGGED(off_centre_bounds_turn_with_the_instance),
        RIGGED(negative_scale_still_reaches),
        RIGGED(mirrored_instances_show_their_lit_outsides),
        RIGGED(shear_reaches_as_far_as_it_stretches),
        RIGGED(a_slab_with_every_corner_off_screen),
        RIGGED(a_blade_whose_pivot_is_off_screen),
        RIGGED(a_margin_covers_sway_and_leaves_the_lod_alone),
        RIGGED(far_and_infinite_planes),
        RIGGED(every_depth_convention_and_handedness),
        RIGGED(an_oblique_near_plane_and_an_extra_plane),
        RIGGED(degenerate_layouts_draw_each_instance_once),
        RIGGED(jitter_widens_the_frustum),
        RIGGED(a_draw_distance_is_measured_to_the_position),
    };
    return cmocka_run_group_tests(bounds, NULL, NULL);
}
