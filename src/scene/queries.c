/* The public functions that look for instances. */
#include "scene/scene.h"
#include "store/search.h"

static void search_set(const myr_scene *scene, uint32_t index, const myr_query *query,
                       myr_search *search) {
    const myr_set_data *set = myr_scene_set_at(scene, index);
    if (!set || set->destroyed || set->info.hidden || set->store.gpu_capacity > 0)
        return;
    const uint32_t layers = set->info.options.layers;
    if (query->layers && layers && !(query->layers & layers))
        return;
    myr_search_set(search, &(myr_subject){{index, scene->sets.slots.items[index].generation},
                                          &set->store,
                                          &set->placement,
                                          set->model->shape->center,
                                          set->model->shape->half_size});
}

/* Sets that are as the frame froze them are first tested on their shelves. */
static void search_all(const myr_scene *scene, const myr_query *query, myr_search *search) {
    const myr_frustum hull = myr_probe_hull(&search->probe);
    for (uint32_t first = 0; first < scene->sets.slots.count; first += MYR_ROW_BOXES) {
        uint32_t left = (1u << MYR_MIN(scene->sets.slots.count - first, MYR_ROW_BOXES)) - 1;
        if (first < scene->frozen.count) {
            const myr_shelf *shelf = &scene->shelves.items[first / MYR_ROW_BOXES];
            left &= ~myr_shelf_sift(shelf, &hull).outside | shelf->edited;
        }
        for (; left; left &= left - 1)
            search_set(scene, first + myr_lowest_bit(left), query, search);
    }
}

static myr_result run(myr_context *context, const myr_query *query, myr_probe probe,
                      size_t *count) {
    myr_scene *scene = myr_scene_of(context);
    myr_env *env = &scene->device.env;
    MYR_REQUIRE(env, query);
    MYR_REQUIRE(env, count);
    if (query->capacity > 0)
        MYR_REQUIRE(env, query->hits);
    myr_set_data *set = NULL;
    if (query->set.index != 0)
        MYR_TRY(myr_scene_find_set(context, query->set, &set));
    if (set && set->store.gpu_capacity > 0)
        return MYR_FAIL(env, MYR_ERROR_GPU_WRITTEN,
                        "The set is GPU-written: search it in a shader, or with a picking pass.");
    myr_search search = {probe, query->hits, query->capacity, 0};
    const bool wanted = probe.kind != MYR_PROBE_RAY || query->capacity > 0;
    if (wanted && set)
        search_set(scene, set->index, query, &search);
    else if (wanted)
        search_all(scene, query, &search);
    myr_search_finish(&search);
    *count = search.count;
    return MYR_OK;
}

static myr_result take_point(myr_context *context, const char *name, const double *given,
                             double point[3]) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_env *env = &myr_scene_of(context)->device.env;
    if (!given)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "`%s` must not be null.", name);
    memcpy(point, given, 3 * sizeof *point);
    return myr_check_doubles(env, name, point, 3);
}

myr_result myr_query_ray(myr_context *context, const myr_query *query, const double origin[3],
                         const double direction[3], double reach, size_t *count) {
    myr_probe probe = {.kind = MYR_PROBE_RAY, .reach = reach == 0 ? INFINITY : reach};
    MYR_TRY(take_point(context, "origin", origin, probe.center));
    MYR_TRY(take_point(context, "direction", direction, probe.vector));
    myr_env *env = &myr_scene_of(context)->device.env;
    const double length = myr_length(direction);
    MYR_TRY(myr_check_value(env, "the length of direction", length, 1e-30, INFINITY));
    MYR_TRY(myr_check_value(env, "reach", reach, 0, INFINITY));
    for (int k = 0; k < 3; k++)
        probe.vector[k] /= length;
    return run(context, query, probe, count);
}

myr_result myr_query_sphere(myr_context *context, const myr_query *query, const double center[3],
                            double radius, size_t *count) {
    myr_probe probe = {.kind = MYR_PROBE_SPHERE, .reach = radius};
    MYR_TRY(take_point(context, "center", center, probe.center));
    MYR_TRY(myr_check_value(&myr_scene_of(context)->device.env, "radius", radius, 0,
                            MYR_MAX_MAGNITUDE));
    return run(context, query, probe, count);
}

myr_result myr_query_box(myr_context *context, const myr_query *query, const double min[3],
                         const double max[3], size_t *count) {
    myr_probe probe = {.kind = MYR_PROBE_BOX};
    MYR_TRY(take_point(context, "min", min, probe.center));
    MYR_TRY(take_point(context, "max", max, probe.vector));
    for (int k = 0; k < 3; k++) {
        MYR_TRY(myr_check_value(&myr_scene_of(context)->device.env, "max", max[k], min[k],
                                MYR_MAX_MAGNITUDE));
        probe.center[k] = (min[k] + max[k]) / 2;
        probe.vector[k] = (max[k] - min[k]) / 2;
    }
    return run(context, query, probe, count);
}

myr_result myr_pick(myr_context *context, const uint32_t pick[2], myr_hit *hit) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_scene *scene = myr_scene_of(context);
    myr_env *env = &scene->device.env;
    MYR_REQUIRE(env, pick);
    MYR_REQUIRE(env, hit);
    const myr_set_data *set =
        pick[0] < scene->sets.slots.count ? myr_scene_set_at(scene, pick[0]) : NULL;
    if (!set || set->destroyed)
        return MYR_FAIL(env, MYR_ERROR_HANDLE, "The pick is of the background or a destroyed set.");
    myr_instance instance;
    MYR_TRY(myr_store_handle(env, &set->store, pick[1], &instance));
    *hit = (myr_hit){{pick[0], scene->sets.slots.items[pick[0]].generation}, instance, 0};
    return MYR_OK;
}

myr_result myr_set_cells(myr_context *context, myr_set set, myr_bounds *cells, size_t capacity,
                         size_t *count) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    myr_scene *scene = myr_scene_of(context);
    MYR_REQUIRE(&scene->device.env, count);
    if (capacity > 0)
        MYR_REQUIRE(&scene->device.env, cells);
    const float reach =
        set.index < scene->frozen.count ? scene->frozen.items[set.index].padding.reach : 0;
    *count = 0;
    for (size_t i = 0; i < data->store.tree.nodes.count; i++) {
        const myr_node *node = &data->store.tree.nodes.items[i];
        if (!node->leaf || ++*count > capacity)
            continue;
        myr_bounds *cell = &cells[*count - 1];
        cell->radius = 0;
        for (int k = 0; k < 3; k++) {
            cell->min[k] = node->box.min[k] - node->box.stretch * reach;
            cell->max[k] = node->box.max[k] + node->box.stretch * reach;
        }
    }
    return MYR_OK;
}
