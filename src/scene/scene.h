/* Models and sets: what the host has asked for, and what the current frame was given. */
#ifndef MYR_SCENE_SCENE_H
#define MYR_SCENE_SCENE_H

#include "base/pool.h"
#include "gpu/passes.h"
#include "scene/blocks.h"
#include "scene/frozen.h"
#include "scene/parts.h"

typedef struct myr_model_data {
    myr_shape *shape;
    struct myr_set_data *first_user;
} myr_model_data;

typedef struct myr_set_data {
    myr_store store;
    myr_set_info info;
    uint32_t index;
    myr_model_data *model;
    struct myr_set_data *next_user, **user_link; /* in the model's chain */
    myr_placement placement, frozen_placement;
    bool has_parent, teleported, destroyed, queued;
} myr_set_data;

typedef struct myr_scene {
    myr_device device;
    myr_workspace workspace;
    myr_uploader uploader;
    myr_catalog catalog;
    myr_blocks blocks;
    myr_parts parts;
    myr_pool models, sets;
    myr_shape *retired;
    MYR_LIST(uint32_t) queue; /* the sets that the next commit must visit; has room for all */
    MYR_LIST(myr_frozen_set) frozen; /* fills its last shelf */
    MYR_LIST(myr_shelf) shelves;
    myr_buffer set_records;
    myr_placement world; /* of the sets that have no parent */
    double origin[3], last_origin[3];
    uint32_t sets_made, parents, keeping_previous, with_custom;
    uint32_t kinds;          /* a bit for each that a set has been of */
    size_t instances, cells; /* of the frozen sets */
    uint64_t frame;
    bool in_frame, culled;
} myr_scene;

/* A context begins with its scene. */
static inline myr_scene *myr_scene_of(myr_context *context) {
    return (myr_scene *)context;
}

/* `scene` is zeroed, but for its device's env. Free it after a failure too. */
myr_result myr_scene_init(myr_scene *scene, const myr_context_desc *desc);
void myr_scene_free(myr_scene *scene);

/* Changes MYR_STATE_COPY, and saves any other state itself. */
myr_result myr_scene_commit(myr_scene *scene, const myr_frame_desc *desc);

myr_result myr_scene_find_set(myr_context *context, myr_set handle, myr_set_data **set);
void myr_scene_queue_set(myr_scene *scene, uint32_t index);
/* The index that the next model will have. */
myr_result myr_scene_next_model(myr_scene *scene, uint32_t *index);

void myr_scene_retire_shape(myr_scene *scene, myr_shape *shape);
void myr_scene_free_retired(myr_scene *scene);
void myr_scene_free_set(myr_scene *scene, uint32_t index);
myr_storage_names myr_scene_storage(const myr_scene *scene, uint32_t block, GLuint results);

static inline myr_set_data *myr_scene_set_at(const myr_scene *scene, size_t index) {
    return scene->sets.slots.items[index].object;
}

#endif
