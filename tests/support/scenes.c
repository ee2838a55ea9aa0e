#include "support/scenes.h"

static bool one_in(rng *random, uint32_t n) {
    return random_bits(random) % n == 0;
}

/* A cloud, a flat field, a line, or a clump with far outliers. */
static void random_position(rng *random, uint32_t layout, float position[3]) {
    for (int k = 0; k < 3; k++)
        position[k] = random_between(random, -40, 40);
    if (layout == 1)
        position[1] = -2;
    if (layout == 2)
        position[1] = position[2] = position[0] / 2;
    if (layout == 3)
        glm_vec3_scale(position, one_in(random, 50) ? 100 : 0.2f, position);
}

static void random_matrix(rng *random, myr_format format, uint32_t layout, mat4 matrix) {
    versor turn;
    vec3 scale;
    random_rotation(random, turn);
    glm_quat_mat4(turn, matrix);
    const float size = one_in(random, 200) ? 12 : random_between(random, 0.2f, 1.5f);
    for (int k = 0; k < 3; k++)
        scale[k] = size * (one_in(random, 8) ? -1.0f : 1.0f) *
                   (format == MYR_FORMAT_COMPACT ? 1 : random_between(random, 0.3f, 2));
    glm_scale(matrix, scale);
    if (format == MYR_FORMAT_AFFINE)
        glm_vec3_muladds(matrix[0], random_between(random, -1, 1), matrix[1]);
    random_position(random, layout, matrix[3]);
}

static myr_model off_centre_model(rng *random, bool markers, myr_bounds *bounds) {
    mesh box = mesh_cube();
    vec3 size, offset;
    for (int k = 0; k < 3; k++) {
        size[k] = random_between(random, 0.3f, 2);
        offset[k] = random_between(random, -1.5f, 1.5f);
        bounds->min[k] = offset[k] - size[k] / 2;
        bounds->max[k] = offset[k] + size[k] / 2;
    }
    for (uint32_t v = 0; v < box.vertex_count; v++)
        for (int k = 0; k < 3; k++)
            box.vertices[v].position[k] = box.vertices[v].position[k] * size[k] + offset[k];
    const myr_model model =
        markers ? marker_model(*bounds) : mesh_model(rig.myr, &box, (myr_model_desc){0});
    mesh_free(&box);
    return model;
}

void make_random_sets(rng *random, bool markers, size_t most, random_set sets[RANDOM_SETS]) {
    for (myr_format format = 0; format < (myr_format)RANDOM_SETS; format++) {
        random_set *made = &sets[format];
        *made = (random_set){.count = 1 + random_bits(random) % most};
        const uint32_t sway = one_in(random, 3) ? random_bits(random) % 150 : 0;
        made->margin = (float)sway * 0.0101f;
        made->draw_distance = one_in(random, 3) ? random_between(random, 10, 60) : 0;
        OK(myr_set_create(rig.myr,
                          &(myr_set_desc){off_centre_model(random, markers, &made->bounds),
                                          {format},
                                          {sway, 0, made->draw_distance, made->margin}},
                          &made->set));
        mat4 *matrices = allocate(made->count, sizeof *matrices), parent = GLM_MAT4_IDENTITY_INIT;
        const uint32_t layout = random_bits(random) % 4;
        for (size_t i = 0; i < made->count; i++)
            random_matrix(random, format, layout, matrices[i]);
        OK(myr_set_add(rig.myr, made->set, &(myr_instances){made->count, .matrices = {matrices}},
                       NULL));
        free(matrices);
        const bool has_parent = one_in(random, 3);
        if (has_parent)
            random_matrix(random, MYR_FORMAT_AFFINE, 0, parent);
        for (int i = 0; i < 16; i++)
            made->parent[i] = parent[i / 4][i % 4];
        OK(myr_set_parent(rig.myr, made->set, has_parent ? made->parent : NULL, false));
    }
}

void adapt_depth(eye *from) {
    for (int c = 0; c < 4; c++) {
        float *column = from->projection[c];
        column[2] *= from->camera.reversed_depth ? -1.0f : 1.0f;
        column[2] = from->camera.zero_to_one ? (column[2] + column[3]) / 2 : column[2];
    }
}

void aim_randomly(rng *random, eye *from) {
    versor turn;
    vec3 position;
    random_rotation(random, turn);
    for (int k = 0; k < 3; k++)
        position[k] = random_between(random, -25, 25);
    glm_quat_look(position, turn, from->view);
}

eye random_eye(rng *random) {
    eye from = standard_eye();
    const float closest = random_between(random, 0.05f, 3),
                farthest = random_between(random, 20, 150);
    const float width = random_between(random, 0.3f, 1.5f),
                shift = random_between(random, -0.3f, 0.3f);
    const uint32_t kind = random_bits(random) % 4;
    if (kind == 0)
        glm_ortho(-20 * width, 20 * width, -15, 25, -closest, farthest, from.projection);
    else
        glm_frustum((shift - width) * closest, (shift + width) * closest, -closest, closest,
                    closest, farthest, from.projection);
    if (kind == 1) { /* infinite */
        from.projection[2][2] = -1;
        from.projection[3][2] = -2 * closest;
    }
    if (kind == 2) /* oblique */
        from.projection[1][2] = shift / 20;
    if (one_in(random, 4)) /* left-handed */
        glm_vec4_negate(from.projection[2]);
    from.camera.reversed_depth = one_in(random, 2);
    from.camera.zero_to_one = one_in(random, 2) && GLAD_GL_ARB_clip_control;
    from.camera.upper_left = one_in(random, 4) && GLAD_GL_ARB_clip_control;
    from.camera.depth_clamp = one_in(random, 6);
    adapt_depth(&from);
    aim_randomly(random, &from);
    return from;
}

void add_idle_pages(uint32_t pages) {
    OK(myr_set_create(rig.myr,
                      &(myr_set_desc){marker_model(unit_box), {.gpu_capacity = 256 * pages}},
                      &(myr_set){0}));
}
