/* Grass that the GPU sows around the eye. A point that thinning drops beyond some distance need not
 * exist there, so each layer holds a band of ranks, out to where the last of them has faded. */
#include "vegetation/grass.h"

#include <float.h>
#include <math.h>

enum { BLOCK = 16 }; /* cells across a page; a window moves by half of that */

static double ranks_seen_at(const myr_grass_desc *desc, double distance) {
    const double share = pow(fmin(desc->dense_distance / distance, 1), MYR_GRASS_FALLOFF);
    return ceil(fmin(share * (1 + MYR_THINNING_BAND), 1) * UINT16_MAX) / UINT16_MAX;
}

myr_result myr_endless_create(myr_grass *grass) {
    const myr_grass_desc *desc = &grass->desc;
    double reach = desc->distance, least = 0;
    while (least < 1) {
        const double inner = reach / sqrt(2);
        const double most =
            grass->layer_count + 1 < MYR_GRASS_LAYERS ? ranks_seen_at(desc, inner) : 1;
        if (most > least) {
            myr_grass_layer *layer = &grass->layers[grass->layer_count];
            layer->pitch = 1 / sqrt(desc->rules.density * (most - least));
            const double side = BLOCK * (ceil(2 * reach / layer->pitch / BLOCK) + 1);
            layer->side = (uint32_t)fmin(side, UINT16_MAX);
            MYR_TRY(myr_set_create(
                grass->context,
                &(myr_set_desc){grass->model,
                                {.gpu_capacity = layer->side * layer->side},
                                {.number = (uint32_t)lround(most * UINT16_MAX) << 16 |
                                           (uint32_t)lround(least * UINT16_MAX),
                                 .draw_distance = (float)reach}},
                &layer->set));
            grass->layer_count++;
        }
        least = most;
        reach = inner;
    }
    const double origin[2] = {0};
    const myr_map_reader heights = myr_map_reader_make(&desc->heights);
    grass->sowing.heights = myr_map_describe(&desc->heights, origin);
    grass->sowing.densities = myr_map_describe(&desc->rules.density_map, origin);
    grass->sowing.sizes = myr_map_describe(&desc->rules.size_map, origin);
    grass->sowing.height_scale = desc->height_scale;
    grass->sowing.height_step = heights.map ? 0.5f / heights.scales[0] : 1;
    return MYR_OK;
}

static bool is_stale(const myr_grass *grass, const myr_grass_layer *layer) {
    for (int k = 0; k < 2; k++)
        if (grass->stale.max[k] < layer->first[k] * layer->pitch ||
            grass->stale.min[k] > (layer->first[k] + (double)layer->side) * layer->pitch)
            return false;
    return true;
}

static myr_result follow(myr_grass *grass, uint32_t index, const float eye[2]) {
    myr_grass_layer *layer = &grass->layers[index];
    myr_gpu_sowing sowing = grass->sowing;
    bool moved = !layer->sown;
    for (int k = 0; k < 2; k++) {
        const double middle =
            fmin(fmax(round(eye[k] / layer->pitch / (BLOCK / 2.0)) * (BLOCK / 2.0), -1e9), 1e9);
        sowing.first[k] = (int32_t)(middle - layer->side / 2.0);
        sowing.last_first[k] =
            layer->sown ? layer->first[k] : sowing.first[k] + (int32_t)layer->side;
        sowing.stale[k] = grass->stale.min[k];
        sowing.stale[2 + k] = grass->stale.max[k];
        moved |= sowing.first[k] != layer->first[k];
    }
    if (!moved && !is_stale(grass, layer))
        return MYR_OK;
    sowing.side = layer->side;
    sowing.pitch = (float)layer->pitch;
    sowing.seed = myr_hash(sowing.seed + index);
    const myr_bindings bindings = {grass->sow_program,
                                   &sowing,
                                   sizeof sowing,
                                   grass->desc.uniform_binding,
                                   grass->desc.first_unit,
                                   3,
                                   {myr_grass_unit(grass, MYR_MAP_HEIGHTS),
                                    myr_grass_unit(grass, MYR_MAP_DENSITIES),
                                    myr_grass_unit(grass, MYR_MAP_SIZES)}};
    myr_unbinding undo;
    myr_bind(grass->device, &bindings, &undo);
    const myr_result result =
        myr_set_dispatch(grass->context, layer->set, layer->side / 16, layer->side / 8, 1);
    myr_unbind(grass->device, &undo);
    MYR_TRY(result);
    layer->first[0] = sowing.first[0];
    layer->first[1] = sowing.first[1];
    layer->sown = true;
    return MYR_OK;
}

myr_result myr_endless_follow(myr_grass *grass, const float eye[2]) {
    for (uint32_t index = 0; index < grass->layer_count; index++)
        MYR_TRY(follow(grass, index, eye));
    grass->stale = (myr_rect){{FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX}};
    return MYR_OK;
}
