/* Every candidate comes from a hash of its lattice cell or its triangle, and of nothing else. */
#include "space/unit.h"
#include "vegetation/rules.h"
#include "vegetation/spacing.h"

enum { RUN = 64 };

typedef struct scatterer {
    myr_env *env;
    const myr_scatter_desc *desc;
    myr_gpu_sowing rules;
    const uint8_t *axes;
    float width;
    myr_map_reader heights, densities, sizes, colors;
    myr_rect region; /* with room for the neighbours that spacing needs */
    MYR_LIST(myr_point) points;
} scatterer;

static float unit_of(uint32_t bits) {
    return (float)(bits & 0xffffu) * 0x1p-16f;
}

static bool within(myr_rect rect, float u, float v) {
    return u >= rect.min[0] && u < rect.max[0] && v >= rect.min[1] && v < rect.max[1];
}

static float noise_at(const myr_gpu_sowing *rules, const float at[2]) {
    uint32_t cell[2];
    float blend[2], rows[2];
    for (int k = 0; k < 2; k++) {
        const float scaled = at[k] * rules->noise_scale, whole = floorf(scaled);
        cell[k] = (uint32_t)(int64_t)whole;
        blend[k] = glm_smooth(scaled - whole);
    }
    for (uint32_t y = 0; y < 2; y++) {
        const uint32_t row = myr_hash(cell[1] + y + rules->noise_seed);
        rows[y] = glm_lerp(unit_of(myr_hash(cell[0] + row) >> 16),
                           unit_of(myr_hash(cell[0] + 1 + row) >> 16), blend[0]);
    }
    return glm_lerp(rows[0], rows[1], blend[1]);
}

/* The tests that need no height. */
static inline bool is_wanted(const scatterer *self, const float at[2], uint32_t random) {
    return within(self->region, at[0], at[1]) &&
           (!self->densities.map ||
            unit_of(random) < myr_map_read(&self->densities, at, 0, NULL)) &&
           (self->rules.noise_scale == 0 ||
            noise_at(&self->rules, at) >= self->rules.noise_threshold);
}

/* `at` and the unit `normal` are in u, v and height. The list has room. */
static inline void plant(scatterer *self, const float at[3], const float normal[3],
                         uint32_t random) {
    const myr_gpu_sowing *rules = &self->rules;
    float size = 1 + rules->size_variation * (2 * unit_of(random >> 16) - 1);
    if (self->sizes.map)
        size *= myr_map_read(&self->sizes, at, 0, NULL);
    if (normal[2] < rules->least_level || normal[2] > rules->most_level ||
        at[2] < rules->least_height || at[2] > rules->most_height ||
        !(size * rules->height > 1e-4f))
        return;
    const uint32_t more = myr_hash(random);
    vec3 direction = {normal[0] * rules->align, normal[1] * rules->align,
                      1 + (normal[2] - 1) * rules->align};
    if (glm_vec3_norm2(direction) < 1e-12f)
        direction[2] = 1;
    if (rules->align > 0)
        myr_normalize3(direction);
    /* In place: a copy of a struct that was just filled in pieces stalls the CPU. */
    myr_point *point = &MYR_PUSH(&self->points);
    point->width = size * self->width;
    point->height = size * rules->height;
    point->turn = rules->turn * unit_of(more);
    for (int k = 0; k < 3; k++) {
        point->position[self->axes[k]] = at[k];
        point->normal[self->axes[k]] = direction[k];
    }
    float color[4];
    for (uint32_t c = 0; c < 4; c++)
        color[c] = glm_lerp(rules->colors[0][c], rules->colors[1][c], unit_of(more >> 16));
    for (uint32_t c = 0; self->colors.map && c < 4; c++)
        color[c] *= glm_clamp_zo(myr_map_read(&self->colors, at, c, NULL));
    for (uint32_t c = 0; c < 4; c++)
        point->color[c] = (uint8_t)(color[c] * 255.999f);
}

/* The normal is not yet of unit length. */
static void find_ground(const scatterer *self, float step, float at[3], float normal[3]) {
    const myr_surface *surface = &self->desc->surface;
    float slopes[2] = {0}, scale = 1;
    if (self->heights.map) {
        scale = surface->height_scale != 0 ? surface->height_scale : 1;
        at[2] = myr_map_read(&self->heights, at, 0, slopes) * scale;
    } else if (surface->height_at) {
        at[2] = surface->height_at(surface->user, at[0], at[1]);
        slopes[0] = (surface->height_at(surface->user, at[0] + step, at[1]) - at[2]) / step;
        slopes[1] = (surface->height_at(surface->user, at[0], at[1] + step) - at[2]) / step;
    }
    glm_vec3_copy((vec3){-slopes[0] * scale, -slopes[1] * scale, 1}, normal);
}

static myr_result refuse_size(myr_env *env) {
    return MYR_FAIL(env, MYR_ERROR_LIMIT,
                    "That is over 2^28 points, or too fine a lattice that far out: "
                    "scatter smaller regions, or less densely.");
}

/* Short loops over a run of cells let the CPU overlap their long chains of arithmetic. */
static myr_result scatter_run(scatterer *self, double pitch, int32_t first_x, int32_t y,
                              int32_t count) {
    vec3 places[RUN], normals[RUN];
    uint32_t randoms[RUN], kept = 0;
    const uint32_t row = myr_hash((uint32_t)y + self->rules.seed);
    for (int32_t x = first_x; x < first_x + count; x++) {
        const uint32_t hash = myr_hash((uint32_t)x + row);
        places[kept][0] = (float)((x + (double)unit_of(hash)) * pitch);
        places[kept][1] = (float)((y + (double)unit_of(hash >> 16)) * pitch);
        places[kept][2] = 0;
        randoms[kept] = myr_hash(hash);
        kept += is_wanted(self, places[kept], randoms[kept]);
    }
    for (uint32_t i = 0; i < kept; i++)
        find_ground(self, (float)MYR_MIN(pitch, 0.25), places[i], normals[i]);
    for (uint32_t i = 0; i < kept; i++)
        myr_normalize3(normals[i]);
    for (uint32_t i = 0; i < kept; i++) {
        if (!isfinite(places[i][2] + normals[i][2]))
            return MYR_FAIL(self->env, MYR_ERROR_NOT_FINITE,
                            "The height near (%g, %g) is not finite.", (double)places[i][0],
                            (double)places[i][1]);
        plant(self, places[i], normals[i], randoms[i]);
    }
    return MYR_OK;
}

/* One candidate anywhere in each cell of a lattice. */
static myr_result scatter_on_ground(scatterer *self) {
    const double pitch = 1 / sqrt((double)self->desc->rules.density);
    double first[2], last[2];
    for (int k = 0; k < 2; k++) {
        /* One more on each side, since a candidate may round onto the region's edge. */
        first[k] = floor(self->region.min[k] / pitch) - 1;
        last[k] = floor(self->region.max[k] / pitch) + 1;
        if (MYR_MAX(-first[k], last[k]) > 0x1p23)
            return refuse_size(self->env);
    }
    const double cells = (last[0] - first[0] + 1) * (last[1] - first[1] + 1);
    if (cells > MYR_MAX_SCATTERED)
        return refuse_size(self->env);
    MYR_TRY(MYR_RESERVE(self->env, &self->points, (size_t)cells));
    for (int32_t y = (int32_t)first[1]; y <= (int32_t)last[1]; y++)
        for (int32_t x = (int32_t)first[0]; x <= (int32_t)last[0]; x += RUN)
            MYR_TRY(scatter_run(self, pitch, x, y, MYR_MIN((int32_t)last[0] + 1 - x, RUN)));
    return MYR_OK;
}

static myr_result read_triangle(scatterer *self, uint32_t first, vec3 corners[3]) {
    const myr_surface *mesh = &self->desc->surface;
    const size_t stride = mesh->vertices.stride ? mesh->vertices.stride : sizeof(vec3);
    for (uint32_t c = 0; c < 3; c++) {
        vec3 given;
        MYR_TRY(myr_check_value(self->env, "an index", mesh->indices[first + c], 0,
                                mesh->vertex_count - 1.0));
        memcpy(given, (const uint8_t *)mesh->vertices.data + mesh->indices[first + c] * stride,
               sizeof given);
        MYR_TRY(myr_check_floats(self->env, "a vertex", given, 3));
        for (int k = 0; k < 3; k++)
            corners[c][k] = given[self->axes[k]];
    }
    return MYR_OK;
}

static bool misses(myr_rect rect, vec3 corners[3]) {
    for (int k = 0; k < 2; k++)
        if (fmaxf(corners[0][k], fmaxf(corners[1][k], corners[2][k])) < rect.min[k] ||
            fminf(corners[0][k], fminf(corners[1][k], corners[2][k])) > rect.max[k])
            return true;
    return false;
}

static myr_result scatter_on_triangle(scatterer *self, uint32_t first, double *candidates) {
    vec3 corners[3], edges[2], normal;
    MYR_TRY(read_triangle(self, first, corners));
    if (misses(self->region, corners))
        return MYR_OK;
    glm_vec3_sub(corners[1], corners[0], edges[0]);
    glm_vec3_sub(corners[2], corners[0], edges[1]);
    glm_vec3_cross(edges[0], edges[1], normal);
    const uint32_t triangle = myr_hash(first + self->rules.seed);
    const double count =
        floor(0.5 * glm_vec3_norm(normal) * self->desc->rules.density + unit_of(triangle));
    if (!((*candidates += count) <= MYR_MAX_SCATTERED))
        return refuse_size(self->env);
    MYR_TRY(MYR_RESERVE_MORE(self->env, &self->points, (size_t)count));
    /* With Y up, u, v and height are a left-handed frame. */
    myr_normalize3(normal);
    glm_vec3_scale(normal, self->desc->rules.up == MYR_Y_UP ? -1 : 1, normal);
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        const uint32_t hash = myr_hash(triangle + i), random = myr_hash(hash);
        const float a = unit_of(hash), b = unit_of(hash >> 16);
        vec3 at;
        glm_vec3_copy(corners[0], at);
        glm_vec3_muladds(edges[0], a + b > 1 ? 1 - a : a, at);
        glm_vec3_muladds(edges[1], a + b > 1 ? 1 - b : b, at);
        if (is_wanted(self, at, random))
            plant(self, at, normal, random);
    }
    return MYR_OK;
}

static myr_result keep_spaced(scatterer *self, myr_rect region) {
    bool *crowded = myr_alloc(self->env, self->points.count, sizeof *crowded);
    if (!crowded)
        return MYR_ERROR_MEMORY;
    myr_point *points = self->points.items;
    const size_t count = self->points.count;
    const myr_result result =
        myr_find_crowded(self->env, points, count, self->desc->spacing, crowded);
    self->points.count = 0;
    for (size_t i = 0; result == MYR_OK && i < count; i++)
        if (!crowded[i] &&
            within(region, points[i].position[self->axes[0]], points[i].position[self->axes[1]]))
            MYR_PUSH(&self->points) = points[i];
    myr_free(self->env, crowded);
    return result;
}

static myr_result read_map(myr_env *env, const char *name, const myr_map *map,
                           myr_map_reader *reader) {
    MYR_TRY(myr_map_check(env, name, map));
    if (map->texture && !map->texels)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "`%s` is only a texture: give it `texels` with myr_map_download.", name);
    *reader = myr_map_reader_make(map);
    return MYR_OK;
}

static myr_result prepare(scatterer *self, myr_rect region) {
    const myr_scatter_desc *desc = self->desc;
    const myr_surface *surface = &desc->surface;
    myr_env *env = self->env;
    MYR_TRY(myr_rules_settle(env, &desc->rules, &self->rules));
    MYR_TRY(myr_rect_check(env, region));
    MYR_TRY(myr_check_value(env, "spacing", desc->spacing, desc->spacing == 0 ? 0 : 1e-6, 1e6));
    MYR_TRY(myr_check_floats(env, "height_scale", &surface->height_scale, 1));
    MYR_TRY(read_map(env, "heights", &surface->heights, &self->heights));
    MYR_TRY(read_map(env, "density_map", &desc->rules.density_map, &self->densities));
    MYR_TRY(read_map(env, "size_map", &desc->rules.size_map, &self->sizes));
    MYR_TRY(read_map(env, "color_map", &desc->color_map, &self->colors));
    if ((self->heights.map != NULL) + (surface->height_at != NULL) +
                (surface->vertices.data != NULL) >
            1 ||
        (surface->index_count > 0 && (!surface->vertices.data || !surface->indices)) ||
        surface->index_count % 3 != 0)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give one surface: a map, a function, or vertices with whole triangles.");
    self->axes = myr_axes_of(desc->rules.up);
    self->width = desc->rules.width > 0 ? desc->rules.width : 1;
    for (int k = 0; k < 2; k++) {
        self->region.min[k] = region.min[k] - 1.01f * desc->spacing;
        self->region.max[k] = region.max[k] + 1.01f * desc->spacing;
    }
    return MYR_OK;
}

static myr_result run(scatterer *self, myr_rect region) {
    const myr_surface *surface = &self->desc->surface;
    double candidates = 0;
    MYR_TRY(prepare(self, region));
    if (!surface->vertices.data)
        MYR_TRY(scatter_on_ground(self));
    for (uint32_t first = 0; first < surface->index_count; first += 3)
        MYR_TRY(scatter_on_triangle(self, first, &candidates));
    return self->desc->spacing > 0 ? keep_spaced(self, region) : MYR_OK;
}

myr_result myr_scatter_with(myr_env *env, const myr_scatter_desc *desc, myr_rect region,
                            myr_points *points) {
    scatterer self = {.env = env, .desc = desc};
    MYR_REQUIRE(env, desc);
    MYR_REQUIRE(env, points);
    const myr_result result = run(&self, region);
    if (result == MYR_OK)
        *points = (myr_points){self.points.items, self.points.count, env->hooks};
    else
        myr_free(env, self.points.items);
    return result;
}

myr_result myr_scatter(const myr_scatter_desc *desc, myr_rect region, myr_points *points) {
    myr_env env = myr_env_make(desc ? &desc->hooks : NULL);
    return myr_scatter_with(&env, desc, region, points);
}

void myr_points_free(myr_points *points) {
    if (!points)
        return;
    const myr_env env = myr_env_make(&points->hooks);
    myr_free(&env, points->items);
    *points = (myr_points){0};
}
