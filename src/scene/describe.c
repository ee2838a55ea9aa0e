#include "scene/describe.h"

#include <cglm/vec3.h>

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

myr_gpu_set myr_describe_world(const myr_scene *scene) {
    myr_gpu_set record = {0};
    describe_spaces(scene, &scene->world, &scene->world, scene->origin, &record);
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

myr_gpu_set myr_describe_set(const myr_scene *scene, const myr_set_data *set,
                             const myr_placement *before) {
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
    const myr_page *page = only_page(store);
    record.first_page = page ? page->residence.headers.first : 0;
    if (set->has_parent) {
        const myr_affine *parent = &set->placement.parent;
        describe_spaces(scene, &set->placement, before, parent->columns[3], &record);
        record.flags |= myr_affine_determinant(parent) < 0 ? MYR_DRAW_MIRRORED : 0;
    }
    return record;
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
    frozen->world_box = set->has_parent ? myr_placement_box(placement, &frozen->box) : frozen->box;
    frozen->world_box.stretch =
        frozen->world_box.stretch * MYR_MAX(frozen->padding.reach, corner * 1.0002f) +
        frozen->padding.margin;
}

myr_frozen_set myr_freeze_set(const myr_scene *scene, const myr_set_data *set,
                              const myr_gpu_set *record) {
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
        frozen.first_header = record->first_page;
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
