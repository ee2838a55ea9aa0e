/* What the GPU and the cull are told of a set, once its store is committed and placed. */
#ifndef MYR_SCENE_DESCRIBE_H
#define MYR_SCENE_DESCRIBE_H

#include "scene/scene.h"

/* Record 0. */
myr_gpu_set myr_describe_world(const myr_scene *scene);

/* `before` is where the set was in the last frame. */
myr_gpu_set myr_describe_set(const myr_scene *scene, const myr_set_data *set,
                             const myr_placement *before);

/* It refers to the set's `frozen_placement`, which is up to date. */
myr_frozen_set myr_freeze_set(const myr_scene *scene, const myr_set_data *set,
                              const myr_gpu_set *record);

#endif
