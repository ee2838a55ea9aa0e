#include "scene/shape.h"

#include "gpu/host_state.h"
#include "scene/geometry.h"

#include <cglm/vec3.h>

#define LEAST_SIZE 1e-18f /* whose square does not underflow */

static bool by_error(const myr_model_desc *desc) {
    return desc->lod_count > 1 && desc->lods[desc->lod_count - 1].distance == 0;
}

static float threshold_of(const myr_model_desc *desc, uint32_t lod) {
    return by_error(desc) ? desc->lods[lod].error : desc->lods[lod].distance;
}

static myr_result check_lod(myr_env *env, const myr_model_desc *desc, uint32_t lod) {
    const myr_lod *given = &desc->lods[lod];
    MYR_TRY(myr_check_value(env, "a LOD's error", given->error, 0, MYR_MAX_MAGNITUDE));
    MYR_TRY(myr_check_value(env, "a LOD's distance", given->distance, 0, MYR_MAX_MAGNITUDE));
    if (given->part_count > 0)
        MYR_REQUIRE(env, given->parts);
    if (lod == 0)
        return MYR_OK;
    if ((by_error(desc) ? given->distance : given->error) != 0)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give every LOD an `error`, or every one a `distance`.");
    if (threshold_of(desc, lod) <= 0 ||
        (lod > 1 && threshold_of(desc, lod) < threshold_of(desc, lod - 1)))
        return MYR_FAIL(
            env, MYR_ERROR_RANGE,
            "LOD %u needs an `error` or `distance` above 0 and no less than the last's.", lod);
    return MYR_OK;
}

static myr_result check_lods(myr_env *env, const myr_model_desc *desc, size_t index_count,
                             size_t *part_count) {
    if (desc->lod_count > MYR_MAX_LODS)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "A model has at most %u LODs.", MYR_MAX_LODS);
    *part_count = 0;
    for (uint32_t lod = 0; lod < desc->lod_count; lod++) {
        const myr_lod *given = &desc->lods[lod];
        MYR_TRY(check_lod(env, desc, lod));
        if (given->missing)
            continue;
        *part_count += given->part_count;
        if (*part_count > MYR_MAX_PARTS)
            return MYR_FAIL(env, MYR_ERROR_LIMIT, "A model has at most %u parts: merge some.",
                            MYR_MAX_PARTS);
        for (uint32_t p = 0; p < given->part_count; p++)
            MYR_TRY(myr_geometry_check_part(env, &desc->geometry, index_count, &given->parts[p]));
    }
    MYR_TRY(myr_check_value(env, "margin", desc->margin, 0, MYR_MAX_MAGNITUDE));
    return myr_check_value(env, "cross_fade", desc->cross_fade, 0, 1);
}

static myr_result find_bounds(myr_env *env, const myr_model_desc *desc, myr_bounds *bounds) {
    if (!desc->bounds)
        return myr_geometry_measure(env, &desc->geometry, bounds);
    *bounds = *desc->bounds;
    MYR_TRY(myr_check_floats(env, "bounds.min", bounds->min, 3));
    for (int k = 0; k < 3; k++)
        MYR_TRY(
            myr_check_value(env, "bounds.max", bounds->max[k], bounds->min[k], MYR_MAX_MAGNITUDE));
    return myr_check_value(env, "bounds.radius", bounds->radius, 0, MYR_MAX_MAGNITUDE);
}

static void take_bounds(myr_shape *shape, myr_bounds bounds) {
    glm_vec3_center(bounds.min, bounds.max, shape->center);
    for (int k = 0; k < 3; k++)
        shape->half_size[k] = fmaxf(
            fmaxf(bounds.max[k] - shape->center[k], shape->center[k] - bounds.min[k]), LEAST_SIZE);
    const float corner = glm_vec3_norm(shape->half_size);
    shape->radius = bounds.radius > 0 ? fminf(fmaxf(bounds.radius, LEAST_SIZE), corner) : corner;
}

static myr_result add_part(myr_env *env, myr_catalog *catalog, myr_shape *shape,
                           const myr_part *given, uint32_t lod) {
    myr_shape_part *part = &shape->parts[shape->part_count];
    *part = (myr_shape_part){
        .mesh = {.index_count = given->index_count,
                 .first_index = given->first_index,
                 .base_vertex = (uint32_t)given->base_vertex,
                 .vertex_offset = (uint32_t)given->base_vertex,
                 .packing = 1u << 16,
                 .number = given->number,
                 .lod = lod,
                 .resident_lod = shape->lod_count},
        .layers = given->layers ? given->layers : UINT32_MAX,
    };
    MYR_TRY(myr_group_acquire(env, catalog, shape->source, given->material, &part->group));
    shape->part_count++;
    return MYR_OK;
}

/* A resident LOD takes over where the first of the missing ones before it would have. */
static myr_result add_lods(myr_env *env, myr_catalog *catalog, const myr_model_desc *desc,
                           myr_shape *shape) {
    for (uint32_t lod = 0, first = 0; lod < desc->lod_count; lod++) {
        if (desc->lods[lod].missing)
            continue;
        for (uint32_t p = 0; p < desc->lods[lod].part_count; p++)
            MYR_TRY(add_part(env, catalog, shape, &desc->lods[lod].parts[p], lod));
        shape->thresholds[shape->lod_count++] = threshold_of(desc, first);
        first = lod + 1;
    }
    shape->flags = (shape->lod_count > 1 ? MYR_SET_LODS : 0) |
                   (by_error(desc) ? MYR_SET_LOD_BY_ERROR : 0) |
                   (desc->cross_fade > 0 && shape->lod_count > 1 ? MYR_SET_FADES : 0);
    return MYR_OK;
}

static myr_result create(myr_device *device, myr_catalog *catalog, myr_model_desc desc,
                         myr_shape **made) {
    myr_env *env = &device->env;
    myr_source_key key;
    myr_bounds bounds;
    size_t index_count = 0, part_count = 0;
    MYR_TRY(myr_geometry_check(device, &desc.geometry, &key, &index_count));
    const myr_part whole = {.index_count = (uint32_t)index_count, .material = desc.material};
    const myr_lod only = {.parts = &whole, .part_count = 1};
    if ((desc.lods == NULL) != (desc.lod_count == 0) || (!desc.lods && key.index_buffer != 0))
        return MYR_FAIL(
            env, MYR_ERROR_ARGUMENT,
            "Give `lods` with a `lod_count`; geometry in the host's buffers needs them.");
    if (!desc.lods) {
        desc.lods = &only;
        desc.lod_count = 1;
    }
    MYR_TRY(check_lods(env, &desc, index_count, &part_count));
    MYR_TRY(find_bounds(env, &desc, &bounds));

    myr_shape *shape = *made =
        myr_alloc_zeroed(env, 1, sizeof *shape + part_count * sizeof *shape->parts);
    if (!shape)
        return MYR_ERROR_MEMORY;
    take_bounds(shape, bounds);
    shape->margin = desc.margin;
    shape->cross_fade = desc.cross_fade;
    MYR_TRY(myr_source_acquire(env, catalog, &key, &shape->source));
    MYR_TRY(add_lods(env, catalog, &desc, shape));
    return key.index_buffer ? MYR_OK : myr_geometry_upload(device, &desc.geometry, shape);
}

myr_result myr_shape_create(myr_device *device, myr_catalog *catalog, const myr_model_desc *desc,
                            myr_shape **shape) {
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY | MYR_STATE_PASSES, NULL, &state);
    *shape = NULL;
    const myr_result result = create(device, catalog, *desc, shape);
    if (result != MYR_OK && *shape)
        myr_shape_destroy(device, catalog, *shape);
    myr_state_restore(device, &state);
    return result;
}

void myr_shape_destroy(myr_device *device, myr_catalog *catalog, myr_shape *shape) {
    for (uint32_t p = 0; p < shape->part_count; p++)
        myr_group_release(catalog, shape->parts[p].group);
    if (shape->source) {
        myr_ranges_give_back(&shape->source->vertices, shape->vertices);
        myr_ranges_give_back(&shape->source->indices.ranges, shape->indices);
        myr_source_release(device, catalog, shape->source);
    }
    myr_free(&device->env, shape);
}
