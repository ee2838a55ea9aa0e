/* Every candidate comes from a hash of its lattice cell or its triangle, and of nothing else. */
#include "space/unit.h"
#include "vegetation/planting.h"
#include "vegetation/spacing.h"

static void find_ground(myr_scatterer *self, float step) {
    const myr_surface *surface = &self->desc->surface;
    myr_candidates *run = &self->run;
    float *us = run->places[0], *vs = run->places[1], *heights = run->places[2];
    const float scale = self->heights.map && surface->height_scale != 0 ? surface->height_scale : 1;
    myr_run_floats slopes[2] = {0};
    if (self->heights.map)
        myr_map_read(&self->heights, 0, run->count, us, vs, heights, slopes);
    for (size_t i = 0; surface->height_at && i < run->count; i++) {
        heights[i] = surface->height_at(surface->user, us[i], vs[i]);
        slopes[0][i] = (surface->height_at(surface->user, us[i] + step, vs[i]) - heights[i]) / step;
        slopes[1][i] = (surface->height_at(surface->user, us[i], vs[i] + step) - heights[i]) / step;
    }
    for (size_t i = 0; i < run->count; i++) {
        const float u = -slopes[0][i] * scale, v = -slopes[1][i] * scale;
        run->places[2][i] *= scale;
        run->normals[2][i] = 1 / sqrtf(u * u + v * v + 1);
        run->normals[0][i] = u * run->normals[2][i];
        run->normals[1][i] = v * run->normals[2][i];
    }
}

static myr_result refuse_size(myr_env *env) {
    return MYR_FAIL(env, MYR_ERROR_LIMIT,
                    "That is over 2^28 points, or too fine a lattice that far out: "
                    "scatter smaller regions, or less densely.");
}

static myr_result scatter_run(myr_scatterer *self, double pitch, int32_t first_x, int32_t y,
                              int32_t count) {
    myr_candidates *run = &self->run;
    uint32_t hashes[MYR_RUN];
    const uint32_t row = myr_hash((uint32_t)y + self->rules.seed);
    for (int32_t i = 0; i < count; i++) {
        hashes[i] = myr_hash((uint32_t)(first_x + i) + row);
        run->randoms[i] = myr_hash(hashes[i]);
    }
    for (int32_t i = 0; i < count; i++) {
        run->places[0][i] = (float)((first_x + i + (double)myr_unit_of(hashes[i])) * pitch);
        run->places[1][i] = (float)((y + (double)myr_unit_of(hashes[i] >> 16)) * pitch);
        run->places[2][i] = 0;
    }
    run->count = (size_t)count;
    myr_sift_run(self);
    find_ground(self, (float)MYR_MIN(pitch, 0.25));
    return myr_plant_run(self);
}

/* One candidate anywhere in each cell of a lattice. */
static myr_result scatter_on_ground(myr_scatterer *self) {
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
        for (int32_t x = (int32_t)first[0]; x <= (int32_t)last[0]; x += (int32_t)MYR_RUN)
            MYR_TRY(scatter_run(self, pitch, x, y,
                                MYR_MIN((int32_t)last[0] + 1 - x, (int32_t)MYR_RUN)));
    return MYR_OK;
}

static myr_result read_triangle(myr_scatterer *self, uint32_t first, vec3 corners[3]) {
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

static myr_result scatter_on_triangle(myr_scatterer *self, uint32_t first, double *total) {
    vec3 corners[3], edges[2], normal;
    MYR_TRY(read_triangle(self, first, corners));
    if (misses(self->region, corners))
        return MYR_OK;
    glm_vec3_sub(corners[1], corners[0], edges[0]);
    glm_vec3_sub(corners[2], corners[0], edges[1]);
    glm_vec3_cross(edges[0], edges[1], normal);
    const uint32_t triangle = myr_hash(first + self->rules.seed);
    const double count =
        floor(0.5 * glm_vec3_norm(normal) * self->desc->rules.density + myr_unit_of(triangle));
    if (!((*total += count) <= MYR_MAX_SCATTERED))
        return refuse_size(self->env);
    /* With Y up, u, v and height are a left-handed frame. */
    myr_normalize3(normal);
    glm_vec3_scale(normal, self->desc->rules.up == MYR_Y_UP ? -1 : 1, normal);
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        const uint32_t hash = myr_hash(triangle + i);
        const float a = myr_unit_of(hash), b = myr_unit_of(hash >> 16);
        vec3 at;
        glm_vec3_copy(corners[0], at);
        glm_vec3_muladds(edges[0], a + b > 1 ? 1 - a : a, at);
        glm_vec3_muladds(edges[1], a + b > 1 ? 1 - b : b, at);
        myr_candidates *run = &self->run;
        for (int k = 0; k < 3; k++) {
            run->places[k][run->count] = at[k];
            run->normals[k][run->count] = normal[k];
        }
        run->randoms[run->count++] = myr_hash(hash);
        if (run->count == MYR_RUN) {
            myr_sift_run(self);
            MYR_TRY(myr_plant_run(self));
        }
    }
    return MYR_OK;
}

static myr_result scatter_on_mesh(myr_scatterer *self) {
    double total = 0;
    for (uint32_t first = 0; first < self->desc->surface.index_count; first += 3)
        MYR_TRY(scatter_on_triangle(self, first, &total));
    myr_sift_run(self);
    return myr_plant_run(self);
}

static myr_result keep_spaced(myr_scatterer *self, myr_rect region) {
    bool *crowded = myr_alloc(self->env, self->points.count, sizeof *crowded);
    if (!crowded)
        return MYR_ERROR_MEMORY;
    myr_point *points = self->points.items;
    const size_t count = self->points.count;
    const myr_result result = myr_find_crowded(self->env, points, count, self->desc->rules.up,
                                               self->desc->spacing, crowded);
    self->points.count = 0;
    for (size_t i = 0; result == MYR_OK && i < count; i++)
        if (!crowded[i] && myr_rect_holds(region, points[i].position[self->axes[0]],
                                          points[i].position[self->axes[1]]))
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

static myr_result prepare(myr_scatterer *self, myr_rect region) {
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

static myr_result scatter(myr_scatterer *self, myr_rect region) {
    MYR_TRY(prepare(self, region));
    MYR_TRY(self->desc->surface.vertices.data ? scatter_on_mesh(self) : scatter_on_ground(self));
    return self->desc->spacing > 0 ? keep_spaced(self, region) : MYR_OK;
}

myr_result myr_scatter_with(myr_env *env, const myr_scatter_desc *desc, myr_rect region,
                            myr_points *points) {
    myr_scatterer self = {.env = env, .desc = desc};
    MYR_REQUIRE(env, desc);
    MYR_REQUIRE(env, points);
    const myr_result result = scatter(&self, region);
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
