/* The commit: turns everything that the host has changed into this frame's scene. All that can
 * fail comes first, and can be tried again. */
#include "gpu/host_state.h"
#include "scene/describe.h"
#include "scene/uploads.h"

enum { USUAL_STREAM_BYTES = 1 << 19 };

static void put_frozen(myr_scene *scene, uint32_t index, myr_frozen_set frozen) {
    myr_frozen_set *old = &scene->frozen.items[index];
    scene->instances += (size_t)frozen.instances - old->instances;
    scene->cells += (size_t)frozen.cells - old->cells;
    *old = frozen;
    scene->shelves.items[index / MYR_ROW_BOXES].stale = true;
}

static void upload_record(myr_scene *scene, size_t index, const myr_gpu_set *record) {
    const bool anchors = index == 0 || record->flags & MYR_SET_PARENT;
    myr_upload(&scene->uploader, &scene->set_records, index * sizeof *record, record,
               anchors ? sizeof *record : offsetof(myr_gpu_set, to_anchor));
}

/* Returns whether the next commit must visit the set even if the host leaves it alone. After a jump
 * it is as if the set had been here already. */
static bool finish_set(myr_scene *scene, uint32_t index) {
    myr_set_data *set = myr_scene_set_at(scene, index);
    const myr_placement *before = set->teleported ? &set->placement : &set->frozen_placement;
    const bool moved = !myr_placements_agree(&set->placement, before);
    const myr_gpu_set record = myr_describe_set(scene, set, before);
    set->frozen_placement = set->placement;
    set->teleported = false;
    set->info.streaming &= set->store.postponed != NULL;
    scene->kinds |= 1u << myr_kind_of(record.flags);
    myr_device_admit(&scene->device, record.flags);
    put_frozen(scene, index, myr_freeze_set(scene, set, &record));
    upload_record(scene, index, &record);
    myr_store_forget_changes(&scene->device.env, &set->store);
    return moved || set->info.streaming || myr_store_untidy(&set->store);
}

/* Returns whether this frame's anchors, or the previous ones, differ from those on the GPU. */
static bool take_origin(myr_scene *scene, const double origin[3]) {
    const bool moved_before = !myr_points_agree(scene->origin, scene->last_origin);
    memcpy(scene->last_origin, scene->frame ? scene->origin : origin, sizeof scene->last_origin);
    memcpy(scene->origin, origin, sizeof scene->origin);
    return moved_before || !myr_points_agree(scene->origin, scene->last_origin);
}

static void upload(myr_scene *scene, const double origin[3]) {
    const bool shifts = take_origin(scene, origin), anchors = shifts && scene->parents > 0;
    if (scene->queue.count > 0 || anchors)
        myr_buffer_barrier(&scene->device);
    for (uint32_t block = 0; block < scene->blocks.list.count; block++) {
        for (size_t i = 0; i < scene->queue.count; i++)
            myr_upload_records(&scene->uploader, &scene->blocks, block,
                               &myr_scene_set_at(scene, scene->queue.items[i])->store);
        for (size_t i = 0; i < scene->queue.count; i++)
            myr_upload_headers(&scene->uploader, &scene->blocks, block,
                               &myr_scene_set_at(scene, scene->queue.items[i])->store);
    }
    for (size_t i = 0; i < scene->queue.count; i++)
        myr_parts_upload(&scene->uploader, &scene->parts,
                         myr_scene_set_at(scene, scene->queue.items[i])->model->shape);
    if (scene->frame == 0 || shifts || scene->keeping_previous > 0) {
        const myr_gpu_set world = myr_describe_world(scene);
        upload_record(scene, 0, &world);
    }
    const size_t count = scene->queue.count;
    scene->queue.count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = scene->queue.items[i];
        myr_scene_set_at(scene, index)->queued = false;
        if (finish_set(scene, index))
            myr_scene_queue_set(scene, index);
    }
    myr_upload_flush(&scene->uploader);
    if (anchors)
        myr_move_anchors(&scene->device, &scene->set_records, (uint32_t)scene->sets.slots.count);
}

static void free_destroyed(myr_scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < scene->queue.count; i++) {
        const uint32_t index = scene->queue.items[i];
        if (myr_scene_set_at(scene, index)->destroyed) {
            put_frozen(scene, index, (myr_frozen_set){0});
            myr_scene_free_set(scene, index);
        } else {
            scene->queue.items[kept++] = index;
        }
    }
    scene->queue.count = kept;
}

static myr_result reserve_shelves(myr_scene *scene, size_t shelves) {
    MYR_TRY(MYR_RESERVE(&scene->device.env, &scene->shelves, shelves));
    MYR_TRY(MYR_RESERVE(&scene->device.env, &scene->frozen, shelves * MYR_ROW_BOXES));
    while (scene->shelves.count < shelves)
        MYR_PUSH(&scene->shelves) = (myr_shelf){0};
    while (scene->frozen.count < shelves * MYR_ROW_BOXES)
        MYR_PUSH(&scene->frozen) = (myr_frozen_set){0};
    return MYR_OK;
}

static myr_result prepare(myr_scene *scene, size_t stream_bytes) {
    myr_device *device = &scene->device;
    const size_t records = MYR_MAX(scene->sets.slots.count, 1);
    MYR_TRY(reserve_shelves(scene, MYR_CEIL_DIV(records, MYR_ROW_BOXES)));
    free_destroyed(scene);
    myr_scene_free_retired(scene);
    for (size_t i = 0; i < scene->queue.count; i++) {
        myr_set_data *set = myr_scene_set_at(scene, scene->queue.items[i]);
        MYR_TRY(myr_store_commit(&device->env, &set->store));
        if (set->info.streaming)
            myr_store_ration_changes(&set->store, &stream_bytes);
        MYR_TRY(myr_blocks_place(device, &scene->blocks, &set->store));
        MYR_TRY(myr_parts_place(&device->env, &scene->parts, set->model->shape));
    }
    MYR_TRY(myr_device_compile(device, scene->parents > 0 ? 1u << MYR_PROGRAM_ANCHOR : 0));
    MYR_TRY(myr_arena_fit(device, &scene->parts.arena));
    MYR_TRY(myr_blocks_fit(device, &scene->blocks));
    return myr_buffer_reserve(device, &scene->set_records, records * sizeof(myr_gpu_set), MYR_KEEP,
                              "myriad sets");
}

myr_result myr_scene_commit(myr_scene *scene, const myr_frame_desc *desc) {
    MYR_TRY(prepare(scene, desc->stream_bytes ? desc->stream_bytes : USUAL_STREAM_BYTES));

    myr_host_state state;
    myr_state_save(&scene->device, MYR_STATE_PASSES, "myriad upload", &state);
    upload(scene, desc->origin);
    myr_state_restore(&scene->device, &state);
    for (size_t i = 0; i < scene->shelves.count; i++)
        if (scene->shelves.items[i].stale)
            myr_shelf_fill(&scene->shelves.items[i], scene->frozen.items + i * MYR_ROW_BOXES);
    scene->frame++;
    return MYR_OK;
}
