/* The public functions on models. */
#include "scene/scene.h"

myr_result myr_scene_next_model(myr_scene *scene, uint32_t *index) {
    MYR_TRY(myr_pool_reserve(&scene->device.env, &scene->models));
    *index = scene->models.first_free;
    return MYR_OK;
}

myr_result myr_model_create(myr_context *context, const myr_model_desc *desc, myr_model *model) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_scene *scene = myr_scene_of(context);
    myr_env *env = &scene->device.env;
    MYR_REQUIRE(env, desc);
    MYR_REQUIRE(env, model);
    MYR_TRY(myr_pool_reserve(env, &scene->models));
    myr_model_data *data = myr_alloc_zeroed(env, 1, sizeof *data);
    if (!data)
        return MYR_ERROR_MEMORY;
    const myr_result result = myr_shape_create(&scene->device, &scene->catalog, desc, &data->shape);
    if (result != MYR_OK) {
        myr_free(env, data);
        return result;
    }
    const uint32_t index = myr_pool_insert(&scene->models, data);
    *model = (myr_model){index, scene->models.slots.items[index].generation};
    return MYR_OK;
}

static myr_result find(myr_scene *scene, myr_model handle, myr_model_data **model) {
    if (!scene)
        return MYR_ERROR_ARGUMENT;
    *model = myr_pool_find(&scene->device.env, &scene->models, handle.index, handle.generation);
    return *model ? MYR_OK : MYR_ERROR_HANDLE;
}

myr_result myr_model_replace(myr_context *context, myr_model model, const myr_model_desc *desc) {
    myr_scene *scene = myr_scene_of(context);
    myr_model_data *data = NULL;
    myr_shape *shape = NULL;
    MYR_TRY(find(scene, model, &data));
    MYR_REQUIRE(&scene->device.env, desc);
    MYR_TRY(myr_shape_create(&scene->device, &scene->catalog, desc, &shape));
    myr_scene_retire_shape(scene, data->shape);
    data->shape = shape;
    for (const myr_set_data *set = data->first_user; set; set = set->next_user)
        myr_scene_queue_set(scene, set->index);
    return MYR_OK;
}

myr_result myr_model_destroy(myr_context *context, myr_model model) {
    myr_scene *scene = myr_scene_of(context);
    myr_model_data *data = NULL;
    MYR_TRY(find(scene, model, &data));
    if (data->first_user)
        return MYR_FAIL(&scene->device.env, MYR_ERROR_IN_USE,
                        "Set %u has this model: destroy the model's sets first.",
                        data->first_user->index);
    myr_scene_retire_shape(scene, data->shape);
    myr_free(&scene->device.env, data);
    myr_pool_remove(&scene->models, model.index);
    return MYR_OK;
}
