/* Placing points, and brushing maps. */
#include "groups.h"
#include "support/rig.h"

#include <myriad/scatter.h>

static const myr_rect square = {{-20, -20}, {20, 20}};

/* Level for u below 0, and then rising at 45 degrees. */
static float ramp_heights[2][3] = {{0, 0, 20}, {0, 0, 20}};

static float ramp_at(void *user, float u, float v) {
    (void)user, (void)v;
    return fmaxf(u, 0);
}

static myr_surface ramp(int kind) {
    static const float corners[6][3] = {{-20, 0, -20}, {0, 0, -20}, {20, 20, -20},
                                        {-20, 0, 20},  {0, 0, 20},  {20, 20, 20}};
    static const uint32_t indices[] = {0, 3, 1, 1, 3, 4, 1, 4, 2, 2, 4, 5};
    if (kind == 0)
        return (myr_surface){{ramp_heights, 3, 2, square}};
    return kind == 1 ? (myr_surface){.height_at = ramp_at}
                     : (myr_surface){.vertices = {corners}, indices, 6, 12};
}

static myr_points scatter(myr_scatter_desc desc, myr_rect region) {
    myr_points points;
    desc.hooks.reallocate = spy_reallocate;
    OK(myr_scatter(&desc, region, &points));
    return points;
}

static size_t count_of(myr_scatter_desc desc) {
    myr_points points = scatter(desc, square);
    const size_t count = points.count;
    myr_points_free(&points);
    return count;
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(myr_point));
}

TEST(tiles_of_any_size_and_order_make_the_same_field) {
    static const float cuts[] = {20, 7.3f, 0, -0.01f, -11, -20};
    for (int variant = 0; variant < 6; variant++) {
        const myr_scatter_desc desc = {
            ramp(variant % 3),
            {7, .density = 3, .noise_size = 5, 0.3f, .align = 1, .size_variation = 0.5f},
            variant < 3 ? 0 : 0.6f};
        myr_points whole = scatter(desc, square);
        myr_point *joined = allocate(whole.count, sizeof *joined);
        size_t count = 0;
        for (int tile = 0; tile < 25; tile++) {
            myr_points part = scatter(desc, (myr_rect){{cuts[tile % 5 + 1], cuts[tile / 5 + 1]},
                                                       {cuts[tile % 5], cuts[tile / 5]}});
            assert_true(count + part.count <= whole.count);
            for (size_t i = 0; i < part.count; i++)
                joined[count++] = part.items[i];
            myr_points_free(&part);
        }
        assert_true(count == whole.count && count > 500);
        qsort(joined, count, sizeof *joined, by_bytes);
        qsort(whole.items, count, sizeof *joined, by_bytes);
        assert_memory_equal(joined, whole.items, count * sizeof *joined);
        free(joined);
        myr_points_free(&whole);
    }
}

TEST(points_lie_on_the_surface_within_its_limits) {
    for (int kind = 0; kind < 3; kind++) {
        myr_points points = scatter((myr_scatter_desc){ramp(kind),
                                                       {.density = 4,
                                                        .min_slope = 0.7f,
                                                        .min_height = 5,
                                                        .max_height = 15,
                                                        .align = 1,
                                                        .width = 2,
                                                        .height = 4,
                                                        .size_variation = 0.25f}},
                                    square);
        assert_near((double)points.count, 1600 * (kind == 2 ? sqrt(2) : 1), 90);
        for (const myr_point *point = points.items; point < points.items + points.count; point++) {
            assert_near(point->position[1], point->position[0], 1e-4);
            assert_near(point->position[1], 10, 5);
            assert_near(point->normal[0], -sqrt(0.5), 1e-3);
            assert_near(point->normal[1], sqrt(0.5), 1e-3);
            assert_near(point->height, 4, 1);
            assert_near(point->width, point->height / 2, 1e-6);
        }
        myr_points_free(&points);
        assert_near(
            (double)count_of((myr_scatter_desc){ramp(kind), {.density = 4, .max_slope = 0.1f}}),
            3200, 80);
    }
}

TEST(density_follows_its_map_and_the_noise) {
    uint16_t fade[2][2] = {{0, UINT16_MAX}, {0, UINT16_MAX}};
    assert_int_equal(count_of((myr_scatter_desc){.rules = {.density = 4}}), 6400);
    assert_near(
        (double)count_of((myr_scatter_desc){
            .rules = {.density = 4, .density_map = {fade, 2, 2, square, MYR_TEXEL_UINT16}}}),
        3200, 120);
    assert_near((double)count_of((myr_scatter_desc){
                    .rules = {.density = 4, .noise_size = 1, .noise_threshold = 0.5f}}),
                3200, 300);
    assert_int_not_equal(count_of((myr_scatter_desc){.rules = {1, .density = 1.1f}}),
                         count_of((myr_scatter_desc){.rules = {2, .density = 1.1f}}));
}

TEST(no_two_points_are_closer_than_the_spacing) {
    myr_points points = scatter((myr_scatter_desc){ramp(2), {.density = 10}, 1}, square);
    assert_in_range(points.count, 500, 700); /* 1,931 square units, at 1 / pi each */
    for (size_t a = 0; a < points.count; a++)
        for (size_t b = 0; b < a; b++)
            assert_true(glm_vec3_distance(points.items[a].position, points.items[b].position) >= 1);
    myr_points_free(&points);
}

TEST(any_axis_can_be_up) {
    for (myr_axis up = MYR_Y_UP; up <= MYR_X_UP; up++) {
        const int axis = (const int[]){1, 2, 0}[up];
        myr_points points = scatter(
            (myr_scatter_desc){ramp(0),
                               {.up = up, .density = 0.1f, .align = 1, .width = 2, .height = 3}},
            square);
        const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
        myr_instance_state states[200];
        assert_in_range(points.count, 120, COUNT_OF(states));
        OK(myr_points_add(rig.myr, set, points.items, points.count, up, NULL));
        OK(myr_set_read(rig.myr, set, NULL, points.count, states, NULL));
        for (size_t i = 0; i < points.count; i++) {
            assert_near(states[i].position[axis], fmax(states[i].position[up == MYR_X_UP], 0),
                        1e-4);
            for (int k = 0; k < 3; k++)
                assert_near(states[i].basis[3 * axis + k], 3 * points.items[i].normal[k], 1e-4);
        }
        myr_points_free(&points);
    }
}

TEST(a_brush_is_the_same_on_an_array_and_a_texture) {
    static uint8_t texels[41][41], downloaded[41][41];
    const myr_map array = {texels, 41, 41, square, MYR_TEXEL_UINT8};
    myr_map texture = {NULL, 41, 41, square, MYR_TEXEL_UINT8};
    const myr_brush brush = {{5, -3}, 4, 1, {1}};
    myr_rect changed;
    glGenTextures(1, &texture.texture);
    glBindTexture(GL_TEXTURE_2D, texture.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, 41, 41);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 41, 41, GL_RED, GL_UNSIGNED_BYTE,
                    (const uint8_t[44 * 41]){0});
    OK(myr_map_brush(rig.myr, &texture, &brush, &changed));
    OK(myr_map_brush(NULL, &array, &brush, &changed));
    assert_memory_equal(&changed, (&(myr_rect){{0, -8}, {10, 2}}), sizeof changed);
    assert_true(texels[17][25] == 255 && texels[17][27] == 143 && texels[17][29] == 0);
    FAILS(ARGUMENT,
          myr_scatter(&(myr_scatter_desc){{texture}, {.density = 1}}, square, &(myr_points){0}));
    texture.texels = downloaded;
    OK(myr_map_download(rig.myr, &texture));
    for (int v = 0; v < 41; v++)
        for (int u = 0; u < 41; u++)
            assert_near(downloaded[v][u], texels[v][u], 1);
    glDeleteTextures(1, &texture.texture);
}

static double checksum(myr_set set) {
    eye from = standard_eye();
    from.camera.no_culling = true;
    double sum = 0;
    for (size_t i = see(&from); i-- > 0;)
        sum += rig.seen[i].set == set.index
                   ? 100.0 + rig.seen[i].position[0] + 3.0 * rig.seen[i].position[2]
                   : 0;
    return sum;
}

TEST(scattering_a_brushed_region_again_matches_a_whole_scatter) {
    static float densities[41 * 41];
    const myr_scatter_desc desc = {
        .rules = {.density = 30, .density_map = {densities, 41, 41, square}}};
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        const myr_set edited = set_of(marker_model(unit_box), format),
                      fresh = set_of(marker_model(unit_box), format);
        for (size_t i = 0; i < COUNT_OF(densities); i++)
            densities[i] = 0.2f;
        OK(myr_scatter_again(rig.myr, edited, &desc, square));
        const double before = checksum(edited);
        for (int stroke = 0; stroke < 4; stroke++) {
            myr_rect changed;
            OK(myr_map_brush(NULL, &desc.rules.density_map,
                             &(myr_brush){{3 * (float)stroke, 1}, 5, 1, {(float)(stroke % 2)}},
                             &changed));
            OK(myr_scatter_again(rig.myr, edited, &desc, changed));
        }
        OK(myr_scatter_again(rig.myr, fresh, &desc, square));
        assert_near(checksum(edited), checksum(fresh), 1e-3);
        assert_true(fabs(checksum(edited) - before) > 100);
        OK(myr_set_destroy(rig.myr, edited));
        OK(myr_set_destroy(rig.myr, fresh));
    }
}

TEST(bad_scatters_are_refused) {
    myr_points points;
    FAILS(RANGE, myr_scatter(&(myr_scatter_desc){0}, square, &points));
    FAILS(LIMIT, myr_scatter(&(myr_scatter_desc){.rules = {.density = 1e6f}}, square, &points));
    FAILS(RANGE, myr_scatter(&(myr_scatter_desc){.rules = {.density = 1}},
                             (myr_rect){{1, 1}, {0, 0}}, &points));
    FAILS(NOT_FINITE, myr_scatter(&(myr_scatter_desc){{{(float[]){0, NAN, 0, 0}, 2, 2, square}},
                                                      {.density = 1}},
                                  square, &points));
    myr_scatter_desc desc = {ramp(2), {.density = 1}};
    desc.surface.vertex_count = 5;
    FAILS(RANGE, myr_scatter(&desc, square, &points));
}

int test_scatter(void) {
    const struct CMUnitTest scatter_tests[] = {
        RIGGED(tiles_of_any_size_and_order_make_the_same_field),
        RIGGED(points_lie_on_the_surface_within_its_limits),
        RIGGED(density_follows_its_map_and_the_noise),
        RIGGED(no_two_points_are_closer_than_the_spacing),
        RIGGED(any_axis_can_be_up),
        RIGGED(a_brush_is_the_same_on_an_array_and_a_texture),
        RIGGED(scattering_a_brushed_region_again_matches_a_whole_scatter),
        RIGGED(bad_scatters_are_refused),
    };
    return cmocka_run_group_tests(scatter_tests, NULL, NULL);
}
