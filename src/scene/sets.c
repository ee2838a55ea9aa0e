/* The public functions on sets and batches. */
#include "scene/scene.h"

struct myr_batch {
    myr_env env;
    myr_storage storage;
    myr_store store;
};

myr_result myr_batch_create(const myr_hooks *hooks, const myr_storage *storage,
                            const myr_instances *instances, myr_batch **batch) {
    myr_env env = myr_env_make(hooks);
    MYR_REQUIRE(&env, storage);
    MYR_REQUIRE(&env, instances);
    MYR_REQUIRE(&env, batch);
    if (storage->gpu_capacity > 0)
        return MYR_FAIL(&env, MYR_ERROR_GPU_WRITTEN, "A batch cannot have a `gpu_capacity`.");
    myr_batch *made = myr_alloc(&env, 1, sizeof *made);
    if (!made)
        return MYR_ERROR_MEMORY;
    made->env = env;
    made->storage = *storage;
    myr_result result = myr_store_init(&env, &made->store, storage);
    if (result == MYR_OK)
        result = myr_store_add(&env, &made->store, instances, NULL, 0);
    /* The second commit frees the journal, which the render thread should not have to. */
    while (result == MYR_OK && (result = myr_store_commit(&env, &made->store)) == MYR_OK &&
           myr_store_untidy(&made->store)) {
    }
    if (result == MYR_OK)
        *batch = made;
    else
        myr_batch_destroy(made);
    return result;
}

void myr_batch_destroy(myr_batch *batch) {
    if (!batch)
        return;
    const myr_env env = batch->env;
    myr_store_free(&env, &batch->store);
    myr_free(&env, batch);
}

static myr_result check_options(myr_env *env, const myr_set_options *options) {
    const myr_thinning *thinning = &options->thinning;
    MYR_TRY(myr_check_value(env, "draw_distance", options->draw_distance, 0, MYR_MAX_MAGNITUDE));
    MYR_TRY(myr_check_value(env, "margin", options->margin, 0, MYR_MAX_MAGNITUDE));
    MYR_TRY(myr_check_value(env, "thinning.start", thinning->start, 0, MYR_MAX_MAGNITUDE));
    MYR_TRY(myr_check_value(env, "thinning.falloff", thinning->falloff, 0, 8));
    MYR_TRY(myr_check_value(env, "thinning.least", thinning->least, thinning->least == 0 ? 0 : 1e-5,
                            1));
    for (int k = 0; k < 3; k++)
        MYR_TRY(myr_check_value(env, "thinning.growth", thinning->growth[k], 0, 1));
    return MYR_OK;
}

static myr_result make_store(myr_scene *scene, const myr_storage *storage, myr_batch *batch,
                             myr_store *store) {
    myr_env *env = &scene->device.env;
    myr_layout layout;
    MYR_TRY(myr_layout_make(env, storage, &layout));
    const uint32_t most = layout.format == MYR_FORMAT_PLAIN
                              ? myr_block_capacity(&scene->device, myr_instance_size(&layout))
                              : MYR_MAX_INSTANCES;
    if (storage->gpu_capacity > most || (batch && batch->store.count > most))
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "This driver holds %u such instances in a plain set: use more sets.", most);
    if (!batch) {
        const myr_result result = myr_store_init(env, store, storage);
        if (result != MYR_OK) {
            myr_store_free(env, store);
            return result;
        }
    } else if (batch->env.hooks.reallocate == env->hooks.reallocate &&
               (batch->env.hooks.user == env->hooks.user ||
                env->hooks.reallocate == myr_env_make(NULL).hooks.reallocate)) {
        *store = batch->store;
        myr_free(env, batch);
    } else {
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "Make the batch with the context's allocator.");
    }
    store->most = MYR_MIN(store->most, most);
    store->salt = (scene->sets.salt + ++scene->sets_made * 2654435761u) << 1;
    return MYR_OK;
}

myr_result myr_set_create(myr_context *context, const myr_set_desc *desc, myr_set *set) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_scene *scene = myr_scene_of(context);
    myr_env *env = &scene->device.env;
    MYR_REQUIRE(env, desc);
    MYR_REQUIRE(env, set);
    myr_model_data *model =
        myr_pool_find(env, &scene->models, desc->model.index, desc->model.generation);
    if (!model)
        return MYR_ERROR_HANDLE;
    MYR_TRY(check_options(env, &desc->options));
    if (desc->streamed && !desc->batch && desc->storage.gpu_capacity > 0)
        return MYR_FAIL(env, MYR_ERROR_GPU_WRITTEN, "A GPU-written set cannot be `streamed`.");
    MYR_TRY(myr_pool_reserve(env, &scene->sets));
    MYR_TRY(MYR_RESERVE(env, &scene->queue, scene->sets.slots.count));
    myr_set_data *data = myr_alloc(env, 1, sizeof *data);
    if (!data)
        return MYR_ERROR_MEMORY;
    *data = (myr_set_data){
        .info = {desc->model, desc->batch ? desc->batch->storage : desc->storage, desc->options,
                 .streaming = desc->streamed},
        .model = model,
        .placement = scene->world,
        .frozen_placement = scene->world,
        .teleported = true,
    };
    const myr_result result = make_store(scene, &data->info.storage, desc->batch, &data->store);
    if (result != MYR_OK) {
        myr_free(env, data);
        return result;
    }
    MYR_LINK(&model->first_user, data, next_user, user_link);
    scene->keeping_previous += data->info.storage.keep_previous;
    scene->with_custom += data->info.storage.custom_size > 0;
    data->index = myr_pool_insert(&scene->sets, data);
    myr_scene_queue_set(scene, data->index);
    *set = (myr_set){data->index, scene->sets.slots.items[data->index].generation};
    return MYR_OK;
}

/* Finds a set that is about to change. */
static myr_result open_set(myr_context *context, myr_set handle, myr_set_data **set) {
    MYR_TRY(myr_scene_find_set(context, handle, set));
    myr_scene_queue_set(myr_scene_of(context), handle.index);
    return MYR_OK;
}

static myr_env *env_of(myr_context *context) {
    return &myr_scene_of(context)->device.env;
}

static uint32_t next_frame(myr_context *context) {
    return (uint32_t)myr_scene_of(context)->frame + 1;
}

myr_result myr_set_destroy(myr_context *context, myr_set set) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    data->destroyed = true;
    MYR_UNLINK(data, next_user, user_link);
    data->model = NULL;
    myr_pool_revoke(&myr_scene_of(context)->sets, set.index);
    return MYR_OK;
}

myr_result myr_set_describe(myr_context *context, myr_set set, myr_set_info *info) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    MYR_REQUIRE(env_of(context), info);
    *info = data->info;
    info->count = data->store.count;
    return MYR_OK;
}

myr_result myr_set_configure(myr_context *context, myr_set set, const myr_set_options *options) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    MYR_REQUIRE(env_of(context), options);
    MYR_TRY(check_options(env_of(context), options));
    data->info.options = *options;
    return MYR_OK;
}

myr_result myr_set_show(myr_context *context, myr_set set, bool shown) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    data->info.hidden = !shown;
    return MYR_OK;
}

myr_result myr_set_parent(myr_context *context, myr_set set, const double *matrix, bool teleport) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    myr_placement placement = myr_placement_identity();
    if (matrix) {
        MYR_TRY(myr_check_doubles(env_of(context), "matrix", matrix, 16));
        const myr_affine parent = myr_affine_from_matrix(matrix);
        if (fabs(matrix[3]) + fabs(matrix[7]) + fabs(matrix[11]) + fabs(matrix[15] - 1) > 1e-4 ||
            !myr_placement_make(&parent, &placement) ||
            placement.inverse_stretch > MYR_MAX_MAGNITUDE)
            return MYR_FAIL(env_of(context), MYR_ERROR_RANGE,
                            "Give a column-major affine parent that has an inverse; to make a set "
                            "vanish, use myr_set_show.");
    }
    data->placement = placement;
    data->teleported |= teleport;
    /* It keeps a space of its own from now on, so that removing the parent is a motion too. */
    if (matrix && !data->has_parent) {
        myr_scene_of(context)->parents++;
        data->has_parent = true;
    }
    return MYR_OK;
}

myr_result myr_reserve(myr_context *context, const myr_storage *storage, size_t count) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_layout layout;
    MYR_REQUIRE(env_of(context), storage);
    MYR_TRY(myr_layout_make(env_of(context), storage, &layout));
    return myr_blocks_reserve(env_of(context), &myr_scene_of(context)->blocks, &layout, count);
}

myr_result myr_set_add(myr_context *context, myr_set set, const myr_instances *instances,
                       myr_instance *handles) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    MYR_REQUIRE(env_of(context), instances);
    return myr_store_add(env_of(context), &data->store, instances, handles, next_frame(context));
}

myr_result myr_set_update(myr_context *context, myr_set set, const myr_instance *handles,
                          const myr_instances *instances) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    MYR_REQUIRE(env_of(context), instances);
    return myr_store_update(env_of(context), &data->store, handles, instances, next_frame(context));
}

myr_result myr_set_hide(myr_context *context, myr_set set, const myr_instance *handles,
                        size_t count, bool hidden) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    return myr_store_hide(env_of(context), &data->store, handles, count, hidden);
}

myr_result myr_set_remove(myr_context *context, myr_set set, const myr_instance *handles,
                          size_t count) {
    myr_set_data *data = NULL;
    MYR_TRY(open_set(context, set, &data));
    return myr_store_remove(env_of(context), &data->store, handles, count);
}

myr_result myr_set_read(myr_context *context, myr_set set, const myr_instance *handles,
                        size_t count, myr_instance_state *states, void *custom) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    return myr_store_read(env_of(context), &data->store, handles, count, states, custom);
}

myr_result myr_set_handle(myr_context *context, myr_set set, uint32_t id, myr_instance *handle) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    MYR_REQUIRE(env_of(context), handle);
    return myr_store_handle(env_of(context), &data->store, id, handle);
}

myr_result myr_set_dispatch(myr_context *context, myr_set set, uint32_t groups_x, uint32_t groups_y,
                            uint32_t groups_z) {
    myr_set_data *data = NULL;
    MYR_TRY(myr_scene_find_set(context, set, &data));
    myr_scene *scene = myr_scene_of(context);
    if (data->store.gpu_capacity == 0)
        return MYR_FAIL(env_of(context), MYR_ERROR_ARGUMENT,
                        "Only a set with a `gpu_capacity` can be written by a shader.");
    const myr_page *page = myr_store_plain_page(&data->store);
    if (!scene->in_frame || scene->culled || !page->residence.filled)
        return MYR_FAIL(env_of(context), MYR_ERROR_ORDER,
                        "Create the set, begin a frame, dispatch, and only then cull.");
    const myr_storage_names storage = myr_scene_storage(scene, page->residence.block, 0);
    return myr_run_host_compute(&scene->device, &storage, set.index, data->info.storage.custom_size,
                                (const uint32_t[]){groups_x, groups_y, groups_z});
}
