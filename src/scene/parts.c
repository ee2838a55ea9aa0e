#include "scene/parts.h"

myr_parts myr_parts_make(const myr_device *device) {
    return (myr_parts){
        .arena = myr_arena_make(sizeof(myr_gpu_part), device->limits.block_size, "myriad parts")};
}

void myr_parts_free(myr_device *device, myr_parts *parts) {
    myr_arena_free(device, &parts->arena);
    myr_free(&device->env, parts->keys.items);
}

myr_result myr_parts_place(myr_env *env, myr_parts *parts, myr_shape *shape) {
    if (shape->placed.count == shape->part_count)
        return MYR_OK;
    myr_ranges *ranges = &parts->arena.ranges;
    MYR_TRY(MYR_RESERVE(env, &parts->keys, (size_t)ranges->end + shape->part_count));
    myr_range range;
    MYR_TRY(myr_ranges_take(env, ranges, shape->part_count, 1, &range));
    if (range.count == 0)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "This driver holds %u parts in all its models: destroy some models.",
                        ranges->limit);
    shape->placed = range;
    for (uint32_t p = 0; p < shape->part_count; p++) {
        const myr_shape_part *part = &shape->parts[p];
        parts->keys.items[range.first + p] =
            (myr_part_key){part->group, part->layers, (uint8_t)part->mesh.resident_lod,
                           part->mesh.packing >> 16 > 1};
    }
    return MYR_OK;
}

void myr_parts_upload(myr_uploader *uploader, const myr_parts *parts, myr_shape *shape) {
    for (size_t p = 0; !shape->uploaded && p < shape->part_count; p++)
        myr_upload(uploader, &parts->arena.buffer, (shape->placed.first + p) * sizeof(myr_gpu_part),
                   &shape->parts[p].mesh, sizeof(myr_gpu_part));
    shape->uploaded = true;
}
