#include "common/landscape.h"

#include "common/simplify.h"

#include <stb/stb_perlin.h>

hills hills_create(uint32_t side, float size, float height, float wavelength, uint64_t seed) {
    hills land = {allocate((size_t)side * side, sizeof(float)), side, size};
    const float step = size / (float)(side - 1) / wavelength, layer = (float)(seed % 200) + 0.37f;
    float least = INFINITY, most = -INFINITY;
    for (uint32_t z = 0; z < side; z++) {
        for (uint32_t x = 0; x < side; x++) {
            const float value = land.heights[z * side + x] =
                stb_perlin_fbm_noise3((float)x * step, layer, (float)z * step, 2.1f, 0.35f, 3);
            least = fminf(least, value);
            most = fmaxf(most, value);
        }
    }
    for (size_t i = 0; i < (size_t)side * side; i++)
        land.heights[i] = (land.heights[i] - least) / (most - least) * height;
    return land;
}

float hills_height(const hills *land, float x, float z) {
    const float last = (float)land->side - 1;
    const float u = glm_clamp((x / land->size + 0.5f) * last, 0, last - 1e-3f);
    const float v = glm_clamp((z / land->size + 0.5f) * last, 0, last - 1e-3f);
    const float *row = land->heights + (size_t)v * land->side + (size_t)u, *next = row + land->side;
    const float a = u - floorf(u), b = v - floorf(v);
    return a + b < 1 ? row[0] + a * (row[1] - row[0]) + b * (next[0] - row[0])
                     : next[1] + (1 - a) * (next[0] - next[1]) + (1 - b) * (row[1] - next[1]);
}

static void sample_at(const hills *land, uint32_t index, float point[3]) {
    const uint32_t row = index / land->side;
    const float step = land->size / (float)(land->side - 1);
    point[0] = (float)(index % land->side) * step - land->size / 2;
    point[1] = land->heights[index];
    point[2] = (float)row * step - land->size / 2;
}

mesh hills_mesh(const hills *land) {
    mesh ground = {0};
    for (uint32_t i = 0; i < land->side * land->side; i++) {
        vertex added = {.color = {255, 255, 255, 255}};
        sample_at(land, i, added.position);
        added.uv[0] = added.position[0] / land->size + 0.5f;
        added.uv[1] = added.position[2] / land->size + 0.5f;
        mesh_add_vertex(&ground, added);
    }
    mesh_add_grid(&ground, land->side, land->side, false);
    mesh_smooth_normals(&ground);
    mesh_end_part(&ground, 0, 0, 0);
    return ground;
}

void hills_summit(const hills *land, float radius, float point[3]) {
    glm_vec3_copy((vec3){0, hills_height(land, 0, 0), 0}, point);
    for (uint32_t i = 0; i < land->side * land->side; i++) {
        vec3 other;
        sample_at(land, i, other);
        if (other[1] > point[1] && hypotf(other[0], other[2]) < radius)
            glm_vec3_copy(other, point);
    }
}

void hills_scatter(const hills *land, rng *random, thing *things, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float x = random_between(random, -0.5f, 0.5f) * land->size;
        const float z = random_between(random, -0.5f, 0.5f) * land->size;
        const float turn = random_between(random, 0, GLM_PIf);
        things[i] = (thing){{x, hills_height(land, x, z), z},
                            {0, sinf(turn), 0, cosf(turn)},
                            random_between(random, 0.8f, 1.2f),
                            {0, 0, 0, 255}};
        const float light = random_between(random, 200, 245);
        for (int k = 0; k < 3; k++)
            things[i].color[k] = (uint8_t)(light + random_between(random, k ? -10 : -30, 10));
    }
}

/* A lumpy solid of revolution: an ellipsoid, or with `cone` a bough that hangs from its tip. */
typedef struct lump {
    vec3 center, size, color;
    uint32_t rings, around;
    float roughness;
    bool cone;
} lump;

static void add_lump(mesh *shape, lump form) {
    for (uint32_t ring = 0; ring <= form.rings; ring++) {
        const float rise = (float)ring / (float)form.rings;
        float radius = sinf(GLM_PIf * rise), height = -cosf(GLM_PIf * rise);
        if (form.cone) {
            radius = (1 - rise) * (1.2f - 0.4f * rise);
            height = ring == 0 ? -0.6f : 2 * rise * (0.6f + 0.4f * rise) - 1;
        }
        radius = ring % form.rings ? radius : 0;
        for (uint32_t step = 0; step < form.around; step++) {
            const float turn = 2 * GLM_PIf * (float)step / (float)form.around;
            vec3 out = {radius * cosf(turn), height, radius * sinf(turn)};
            const float bump =
                stb_perlin_noise3(2.3f * out[0] + form.center[0], 2.3f * out[1] + form.center[1],
                                  2.3f * out[2] + form.center[2], 0, 0, 0);
            const float shade = 0.8f + 0.2f * height + 0.3f * bump;
            vertex added = {.color = {0, 0, 0, 255}};
            for (int k = 0; k < 3; k++) {
                added.position[k] =
                    form.center[k] + out[k] * form.size[k] * (1 + form.roughness * bump);
                added.color[k] = (uint8_t)glm_clamp(255 * form.color[k] * shade, 0, 255);
            }
            mesh_add_vertex(shape, added);
        }
    }
    /* The poles are one vertex each, so that the solid is closed for the simplifier. */
    const uint32_t first = shape->vertex_count - (form.rings + 1) * form.around;
    const uint32_t top = shape->vertex_count - form.around, start = shape->index_count;
    mesh_add_grid(shape, form.around, form.rings + 1, true);
    uint32_t kept = start;
    for (uint32_t i = start; i < shape->index_count; i += 3) {
        uint32_t *corner = memmove(shape->indices + kept, shape->indices + i, 3 * sizeof *corner);
        for (int k = 0; k < 3; k++)
            corner[k] = corner[k] < first + form.around ? first : corner[k] > top ? top : corner[k];
        kept += corner[0] != corner[1] && corner[1] != corner[2] && corner[0] != corner[2] ? 3 : 0;
    }
    shape->index_count = kept;
}

/* Cards stand out from the crown's vertices and are lit as the crown is. */
static void add_leaves(mesh *tree, rng *random, uint32_t first, uint32_t end, float size,
                       bool needles) {
    for (uint32_t card = 0; card < 260; card++) {
        const vertex root =
            tree->vertices[tree->indices[first + random_bits(random) % (end - first)]];
        versor turn;
        random_rotation(random, turn);
        const float tint = random_between(random, 1.0f, 1.35f);
        for (int corner = 0; corner < 4; corner++) {
            vertex added = root;
            vec3 offset = {(float)(corner & 1) - 0.5f, (float)(corner >> 1) - 0.5f, 0};
            added.uv[0] = (offset[0] + (needles ? 1.5f : 0.5f)) / 2;
            added.uv[1] = offset[1] + 0.5f;
            glm_quat_rotatev(turn, offset, offset);
            glm_vec3_muladds(offset, size, added.position);
            for (int k = 0; k < 3; k++)
                added.color[k] = (uint8_t)fminf(255, (float)root.color[k] * tint);
            mesh_add_vertex(tree, added);
        }
        mesh_add_grid(tree, 2, 2, false);
    }
}

mesh tree_create(uint32_t kind, bool leaves) {
    static const vec3 greens[] = {
        {0.25f, 0.46f, 0.22f}, {0.38f, 0.54f, 0.18f}, {0.22f, 0.43f, 0.27f}, {0.50f, 0.58f, 0.18f},
        {0.24f, 0.41f, 0.18f}, {0.32f, 0.50f, 0.19f}, {0.29f, 0.45f, 0.19f}, {0.78f, 0.52f, 0.16f}};
    rng random = {kind + 1};
    mesh tree = {0};
    const bool conifer = kind % 2 == 0;
    add_lump(&tree,
             (lump){{0, 3.2f, 0}, {0.36f, 4.8f, 0.36f}, {0.42f, 0.32f, 0.24f}, 7, 8, 0.3f, true});
    const uint32_t crown = tree.index_count;
    for (uint32_t i = 0; i < 8; i++) {
        const float rise = (float)i / 7, turn = (float)i * 2.4f + (float)kind;
        const float spread = conifer ? 0 : 1.5f * sqrtf(1 - rise),
                    size = random_between(&random, 1.1f, 1.5f);
        lump form = {{spread * cosf(turn), 4.8f + 3.9f * rise, spread * sinf(turn)},
                     {size, size * 0.9f, size},
                     .rings = 8,
                     .around = 17,
                     .roughness = 0.35f,
                     .cone = conifer};
        if (conifer) {
            const float width = (2.4f - 1.8f * rise) * (0.75f + size / 5);
            form.center[1] = 3.2f + 5.6f * rise;
            glm_vec3_copy((vec3){width, 1.2f, width}, form.size);
        }
        memcpy(form.color, greens[kind % COUNT_OF(greens)], sizeof form.color);
        add_lump(&tree, form);
    }
    mesh_smooth_normals(&tree);
    mesh_end_part(&tree, MATERIAL_SOLID, 0, 0);
    const uint32_t crown_end = tree.index_count;
    mesh_add_lods(&tree);
    if (leaves) {
        add_leaves(&tree, &random, crown, crown_end, conifer ? 1.0f : 1.5f, conifer);
        mesh_end_part(&tree, MATERIAL_LEAVES, 0, 2);
    }
    return tree;
}

mesh rock_create(uint32_t kind) {
    mesh rock = {0};
    const float offset = 0.1f * (float)kind;
    add_lump(&rock, (lump){{offset, 0.2f, -offset},
                           {1.1f, 0.6f + 2 * offset, 0.8f},
                           {0.58f, 0.57f, 0.54f},
                           10,
                           16,
                           0.5f});
    mesh_smooth_normals(&rock);
    mesh_end_part(&rock, MATERIAL_SOLID, 0, 0);
    mesh_add_lods(&rock);
    return rock;
}
