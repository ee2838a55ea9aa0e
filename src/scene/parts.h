/* The parts of the shapes that sets use, kept on the GPU so that a cull need not send them. */
#ifndef MYR_SCENE_PARTS_H
#define MYR_SCENE_PARTS_H

#include "gpu/uploader.h"
#include "scene/shape.h"

typedef struct myr_parts {
    myr_arena arena;
    MYR_LIST(myr_part_key) keys; /* at the same places */
} myr_parts;

myr_parts myr_parts_make(const myr_device *device);
void myr_parts_free(myr_device *device, myr_parts *parts);

/* A commit places each shape, sizes the arena, then uploads. Each is done once for a shape. */
myr_result myr_parts_place(myr_env *env, myr_parts *parts, myr_shape *shape);
void myr_parts_upload(myr_uploader *uploader, const myr_parts *parts, myr_shape *shape);

#endif
