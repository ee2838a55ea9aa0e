#include "scene/scene.h"

#include "gpu/host_state.h"

myr_result myr_scene_init(myr_scene *scene, const myr_context_desc *desc) {
    myr_device *device = &scene->device;
    MYR_TRY(myr_device_init(device, desc));
    const uint32_t salt = (uint32_t)((uintptr_t)scene >> 4) * 2654435761u;
    const size_t fitting = device->limits.block_size / sizeof(myr_gpu_set) - 1;
    scene->world = myr_placement_identity();
    scene->parts = myr_parts_make(device);
    scene->models = myr_pool_make("model", MYR_MAX_MODELS, salt);
    scene->sets = myr_pool_make("set", (uint32_t)MYR_MIN(fitting, MYR_MAX_SETS), salt);
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY, NULL, &state);
    myr_result result = myr_uploader_init(device, &scene->uploader, &scene->workspace.scratch);
    if (result == MYR_OK)
        result = myr_workspace_reserve(device, &scene->workspace, 0);
    myr_state_restore(device, &state);
    return result;
}

void myr_scene_retire_shape(myr_scene *scene, myr_shape *shape) {
    shape->next_retired = scene->retired;
    scene->retired = shape;
}

void myr_scene_free_retired(myr_scene *scene) {
    while (scene->retired) {
        myr_shape *shape = scene->retired;
        scene->retired = shape->next_retired;
        myr_ranges_give_back(&scene->parts.arena.ranges, shape->placed);
        myr_shape_destroy(&scene->device, &scene->catalog, shape);
    }
}

void myr_scene_free_set(myr_scene *scene, uint32_t index) {
    myr_set_data *set = myr_scene_set_at(scene, index);
    scene->parents -= set->has_parent;
    scene->keeping_previous -= set->info.storage.keep_previous;
    scene->with_custom -= set->info.storage.custom_size > 0;
    myr_blocks_evict(&scene->blocks, &set->store);
    myr_store_free(&scene->device.env, &set->store);
    myr_free(&scene->device.env, set);
    myr_pool_remove(&scene->sets, index);
}

void myr_scene_free(myr_scene *scene) {
    myr_device *device = &scene->device;
    for (uint32_t i = 0; i < scene->sets.slots.count; i++)
        if (myr_scene_set_at(scene, i))
            myr_scene_free_set(scene, i);
    for (size_t i = 0; i < scene->models.slots.count; i++) {
        myr_model_data *model = scene->models.slots.items[i].object;
        if (model)
            myr_scene_retire_shape(scene, model->shape);
        myr_free(&device->env, model);
    }
    myr_scene_free_retired(scene);
    myr_catalog_free(&device->env, &scene->catalog);
    myr_pool_free(&device->env, &scene->sets);
    myr_pool_free(&device->env, &scene->models);
    myr_free(&device->env, scene->queue.items);
    myr_free(&device->env, scene->frozen.items);
    myr_free(&device->env, scene->shelves.items);
    myr_blocks_free(device, &scene->blocks);
    myr_parts_free(device, &scene->parts);
    myr_buffer_free(device, &scene->set_records);
    myr_uploader_free(&scene->uploader);
    myr_workspace_free(device, &scene->workspace);
    myr_device_free(device);
}

myr_result myr_scene_find_set(myr_context *context, myr_set handle, myr_set_data **set) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_scene *scene = myr_scene_of(context);
    *set = myr_pool_find(&scene->device.env, &scene->sets, handle.index, handle.generation);
    return *set ? MYR_OK : MYR_ERROR_HANDLE;
}

void myr_scene_queue_set(myr_scene *scene, uint32_t index) {
    myr_set_data *set = myr_scene_set_at(scene, index);
    if (!set->queued)
        MYR_PUSH(&scene->queue) = index;
    set->queued = true;
    if (index < scene->frozen.count)
        scene->shelves.items[index / MYR_ROW_BOXES].edited |= 1u << index % MYR_ROW_BOXES;
}

myr_storage_names myr_scene_storage(const myr_scene *scene, uint32_t block, GLuint results) {
    const myr_block *found = &scene->blocks.list.items[block];
    return (myr_storage_names){found->records.buffer.name, found->headers.buffer.name,
                               scene->set_records.name, results};
}
