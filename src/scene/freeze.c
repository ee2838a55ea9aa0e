/* The commit: turns everything that the host has changed into this frame's scene. All that can
 * fail comes first, and can be tried again. */
#include "gpu/host_state.h"
#include "scene/scene.h"
#include "scene/uploads.h"

#include <cglm/vec3.h>

enum { USUAL_STREAM_BYTES = 1 << 19 };

static bool same_point(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static myr_gpu_space space_of(const myr_scene *scene, const myr_placement *placement,
                              const double origin[3]) {
    myr_gpu_space space = {.stretch = (float)placement->stretch,
                           .frame = (uint32_t)scene->frame + 1};
    double anchor[3];
    myr_placement_anchor(placement, origin, anchor);
    for (int k = 0; k < 3; k++) {
        space.anchor_high[k] = myr_narrow(anchor[k]);
        space.anchor_low[k] = (float)(anchor[k] - space.anchor_high[k]);
        for (int c = 0; c < 3; c++)
            space.basis[c][k] = (float)placement->parent.columns[c][k];
    }
    return space;
}

/* `translation` is the parent's, or in record 0 the origin. */
static void describe_spaces(const myr_scene *scene, const myr_placement *now,
                            const myr_placement *before, const double translation[3],
                            myr_gpu_set *record) {
    myr_affine to_anchor = now->inverse;
    _Static_assert(sizeof to_anchor == sizeof record->to_anchor, "it travels as words");
    memcpy(to_anchor.columns[3], translation, sizeof to_anchor.columns[3]);
    memcpy(record->to_anchor, &to_anchor, sizeof to_anchor);
    record->space = space_of(scene, now, scene->origin);
    record->previous_space = space_of(scene, before, scene->last_origin);
}

static float reach_of(const myr_shape *shape, float margin, const vec3 growth) {
    vec3 corner, center;
    for (int k = 0; k < 3; k++) {
        corner[k] = (fabsf(shape->center[k]) + shape->half_size[k] + margin) * growth[k];
        center[k] = shape->center[k];
    }
    const float most = fmaxf(growth[0], fmaxf(growth[1], growth[2]));
    return fminf(glm_vec3_norm(corner), (glm_vec3_norm(center) + shape->radius + margin) * most) *
           1.0002f;
}

static myr_gpu_set describe(const myr_set_data *set) {
    const myr_shape *shape = set->model->shape;
    const myr_set_options *options = &set->info.options;
    const myr_thinning *thinning = &options->thinning;
    const myr_store *store = &set->store;
    myr_gpu_set record = {
        .radius = shape->radius + shape->margin,
        .margin = options->margin,
        .step = store->layout.format == MYR_FORMAT_COMPACT ? (float)store->layout.step : 0,
        .thin_start = thinning->start,
        .thin_falloff = thinning->falloff > 0 ? thinning->falloff : 1,
        .thin_least = thinning->least > 0 ? thinning->least : 1.0f / 32,
        .draw_distance = options->draw_distance > 0 ? options->draw_distance : FLT_MAX,
        .draw_distances = options->draw_distance > 0,
        .lod_reach = reach_of(shape, 0, (const vec3){1, 1, 1}),
        .lod_radius = shape->radius,
        .cross_fade = shape->cross_fade,
        .lod_count = shape->lod_count,
        .flags = store->layout.format | shape->flags | (set->has_parent ? MYR_SET_PARENT : 0) |
                 (set->info.storage.keep_previous ? MYR_SET_PREVIOUS : 0) |
                 (store->has_mirrored ? MYR_SET_MIRRORS : 0) |
                 (thinning->start > 0 ? MYR_SET_THINS : 0) |
                 (thinning->by_id ? MYR_SET_THIN_BY_ID : 0),
        .number = options->number,
        .first_part = shape->placed.first,
        .capacity = store->gpu_capacity,
    };
    vec3 growth;
    for (int k = 0; k < 3; k++) {
        record.center[k] = shape->center[k];
        record.half_size[k] = shape->half_size[k] + shape->margin;
        record.growth[k] = thinning->growth[k];
        growth[k] = thinning->start > 0 ? powf(record.thin_least, -thinning->growth[k]) : 1;
    }
    record.reach = reach_of(shape, shape->margin, growth);
    memcpy(record.lod_thresholds, shape->thresholds, sizeof record.lod_thresholds);
    return record;
}

/* The page that holds all of a store, if there is one. */
static const myr_page *only_page(const myr_store *store) {
    if (myr_store_is_plain(store))
        return myr_store_loose_page(store);
    const myr_tree *tree = &store->tree;
    const myr_cell *cell = tree->root == MYR_NONE ? NULL : tree->nodes.items[tree->root].leaf;
    return cell && cell->page_count == 1 ? cell->pages[0] : NULL;
}

/* A query meets the corners of the model's box, which a cull's sphere may leave out. */
static void box_in_world(const myr_set_data *set, myr_frozen_set *frozen) {
    const myr_placement *placement = frozen->placement;
    frozen->boxed = frozen->layers && !myr_store_is_plain(&set->store) &&
                    placement->stretch * placement->inverse_stretch <= MYR_MOST_UNEVEN;
    if (!frozen->boxed)
        return;
    const myr_shape *shape = set->model->shape;
    const float corner =
        glm_vec3_norm((float *)shape->center) + glm_vec3_norm((float *)shape->half_size);
    frozen->outer = set->has_parent ? myr_placement_box(placement, &frozen->box) : frozen->box;
    frozen->outer.stretch =
        frozen->outer.stretch * MYR_MAX(frozen->padding.reach, corner * 1.0002f) +
        frozen->padding.margin;
}

static myr_frozen_set freeze(const myr_scene *scene, const myr_set_data *set, myr_gpu_set *record) {
    const myr_store *store = &set->store;
    myr_frozen_set frozen = {
        .placement = set->has_parent ? &set->frozen_placement : &scene->world,
        .flags = record->flags,
        .first_part = record->first_part,
        .part_count = set->model->shape->part_count,
        .custom_size = set->info.storage.custom_size,
        .padding = {record->reach,
                    record->margin + record->step * (set->has_parent ? record->space.stretch : 1)},
        .draw_distance = record->draw_distance,
        .instances = MYR_MAX(store->count, store->gpu_capacity),
        .cells = myr_tree_leaves(&store->tree),
    };
    const myr_page *page = only_page(store);
    if (page) {
        frozen.box = page->box;
        frozen.block = page->residence.block;
        frozen.first_header = record->first_page = page->residence.headers.first;
        frozen.slots = store->gpu_capacity ? store->gpu_capacity : page->count;
    } else if (store->tree.root != MYR_NONE) {
        frozen.nodes = store->tree.nodes.items;
        frozen.root = store->tree.root;
        frozen.box = frozen.nodes[frozen.root].box;
    }
    if (!set->info.hidden && !set->info.streaming && frozen.part_count > 0 &&
        (frozen.nodes || frozen.slots > 0))
        frozen.layers = set->info.options.layers ? set->info.options.layers : UINT32_MAX;
    box_in_world(set, &frozen);
    return frozen;
}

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

/* Returns whether the set has moved. After a jump it is as if it had been here already. */
static bool follow_parent(const myr_scene *scene, myr_set_data *set, myr_gpu_set *record) {
    const myr_placement *now = &set->placement,
                        *before = set->teleported ? now : &set->frozen_placement;
    bool moved = false;
    for (int c = 0; c < 4; c++)
        moved |= !same_point(now->parent.columns[c], before->parent.columns[c]);
    describe_spaces(scene, now, before, now->parent.columns[3], record);
    record->flags |= myr_affine_determinant(&now->parent) < 0 ? MYR_DRAW_MIRRORED : 0;
    set->frozen_placement = *now;
    return moved;
}

/* Returns whether the next commit must visit the set even if the host leaves it alone. */
static bool finish_set(myr_scene *scene, uint32_t index) {
    myr_set_data *set = myr_scene_set_at(scene, index);
    myr_gpu_set record = describe(set);
    const bool moved = set->has_parent && follow_parent(scene, set, &record);
    set->teleported = false;
    set->info.streaming &= set->store.postponed != NULL;
    scene->kinds |= 1u << myr_kind_of(record.flags);
    myr_device_admit(&scene->device, record.flags);
    put_frozen(scene, index, freeze(scene, set, &record));
    upload_record(scene, index, &record);
    myr_store_forget_changes(&scene->device.env, &set->store);
    return moved || set->info.streaming || myr_store_untidy(&set->store);
}

/* Returns whether this frame's anchors, or the previous ones, differ from those on the GPU. */
static bool take_origin(myr_scene *scene, const double origin[3]) {
    const bool moved_before = scene->origin_moved;
    memcpy(scene->last_origin, scene->frame ? scene->origin : origin, sizeof scene->last_origin);
    memcpy(scene->origin, origin, sizeof scene->origin);
    scene->origin_moved = !same_point(scene->origin, scene->last_origin);
    return moved_before || scene->origin_moved;
}

static void finish_world(myr_scene *scene) {
    myr_gpu_set record = {0};
    describe_spaces(scene, &scene->world, &scene->world, scene->origin, &record);
    upload_record(scene, 0, &record);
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
    if (scene->frame == 0 || shifts || scene->keeping_previous > 0)
        finish_world(scene);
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
