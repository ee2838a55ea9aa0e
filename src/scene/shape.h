/* One version of a model: checked, measured, and with its geometry on the GPU. It is never edited,
 * so a frame can keep using it after the model has been replaced. */
#ifndef MYR_SCENE_SHAPE_H
#define MYR_SCENE_SHAPE_H

#include "scene/catalog.h"

typedef struct myr_shape_part {
    myr_gpu_part mesh;
    uint32_t group, layers;
} myr_shape_part;

/* What planning needs of a part. */
typedef struct myr_part_key {
    uint32_t group, layers;
    uint8_t lod; /* among the resident ones */
    bool packed;
} myr_part_key;

typedef struct myr_shape {
    uint32_t part_count, lod_count;
    uint32_t flags;
    float center[3], half_size[3], radius; /* without the margin */
    float margin, cross_fade;
    float thresholds[MYR_MAX_LODS];
    myr_source *source;
    myr_range vertices, indices;
    myr_range placed; /* see myr_parts */
    bool uploaded;
    struct myr_shape *next_retired;
    myr_shape_part parts[];
} myr_shape;

myr_result myr_shape_create(myr_device *device, myr_catalog *catalog, const myr_model_desc *desc,
                            myr_shape **shape);
void myr_shape_destroy(myr_device *device, myr_catalog *catalog, myr_shape *shape);

#endif
