/* Scattering a region of a set again. */
#include "scene/scene.h"
#include "vegetation/rules.h"

/* A compact set moves a position by up to half a step, perhaps across the region's edge. So old
 * and new are both judged by where they are stored. */
typedef struct replacement {
    myr_rect region;
    const uint8_t *axes;
    double step;
    myr_points points;
    MYR_LIST(myr_instance) old;
} replacement;

static bool stands_in(const replacement *job, const double position[3]) {
    for (int k = 0; k < 2; k++) {
        const double given = position[job->axes[k]],
                     stored = job->step > 0 ? round(given / job->step) * job->step : given;
        if (stored < job->region.min[k] || stored >= job->region.max[k])
            return false;
    }
    return true;
}

static myr_result find_in_page(myr_env *env, const myr_store *store, myr_page *page,
                               replacement *job) {
    MYR_TRY(MYR_RESERVE_MORE(env, &job->old, page->count));
    for (uint32_t i = 0; i < page->count; i++) {
        const myr_record record = myr_record_at(&store->layout, page, i);
        double position[3];
        myr_record_position(record, position);
        if (stands_in(job, position) && myr_store_is_latest(store, record))
            MYR_PUSH(&job->old) = myr_store_handle_of(store, myr_record_id(record));
    }
    return MYR_OK;
}

static bool reaches_in(const replacement *job, const myr_box *box) {
    for (int k = 0; k < 2; k++)
        if (box->max[job->axes[k]] < job->region.min[k] ||
            box->min[job->axes[k]] > job->region.max[k])
            return false;
    return true;
}

static myr_result find_in_node(myr_env *env, const myr_store *store, uint32_t index,
                               replacement *job) {
    if (index == MYR_NONE || !reaches_in(job, &store->tree.nodes.items[index].box))
        return MYR_OK;
    const myr_node *node = &store->tree.nodes.items[index];
    const myr_cell *cell = node->leaf;
    for (uint32_t c = 0; !cell && c < 2; c++)
        MYR_TRY(find_in_node(env, store, node->children[c], job));
    for (uint32_t p = 0; cell && p < cell->page_count; p++)
        if (reaches_in(job, &cell->pages[p]->box))
            MYR_TRY(find_in_page(env, store, cell->pages[p], job));
    return MYR_OK;
}

static myr_result find_old(myr_env *env, const myr_store *store, replacement *job) {
    myr_page *loose = myr_store_loose_page(store);
    MYR_TRY(find_in_node(env, store, store->tree.root, job));
    return loose ? find_in_page(env, store, loose, job) : MYR_OK;
}

static myr_result replace(myr_context *context, myr_set set, myr_set_data *data,
                          const myr_scatter_desc *desc, replacement *job) {
    myr_env *env = &myr_scene_of(context)->device.env;
    myr_rect wider = job->region;
    for (int k = 0; k < 2; k++) {
        wider.min[k] -= (float)job->step;
        wider.max[k] += (float)job->step;
    }
    MYR_TRY(myr_scatter_with(env, desc, wider, &job->points));
    job->axes = myr_axes_of(desc->rules.up);
    size_t count = 0;
    for (const myr_point *point = job->points.items; point < job->points.items + job->points.count;
         point++)
        if (stands_in(job,
                      (const double[]){point->position[0], point->position[1], point->position[2]}))
            job->points.items[count++] = *point;
    MYR_TRY(find_old(env, &data->store, job));
    /* With room for both, the removal cannot fail once the addition has succeeded. */
    MYR_TRY(myr_store_reserve(env, &data->store, job->old.count + count));
    MYR_TRY(myr_points_add(context, set, job->points.items, count, desc->rules.up, NULL));
    return myr_set_remove(context, set, job->old.items, job->old.count);
}

myr_result myr_scatter_again(myr_context *context, myr_set set, const myr_scatter_desc *desc,
                             myr_rect region) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    myr_env *env = &myr_scene_of(context)->device.env;
    MYR_REQUIRE(env, desc);
    MYR_TRY(myr_set_read(context, set, NULL, 0, NULL, NULL)); /* refuses a GPU-written set */
    replacement job = {
        .region = region,
        .step = data->store.layout.format == MYR_FORMAT_COMPACT ? data->store.layout.step : 0};
    const myr_result result = replace(context, set, data, desc, &job);
    myr_points_free(&job.points);
    myr_free(env, job.old.items);
    return result;
}
