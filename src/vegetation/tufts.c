/* The model of one tuft. It has indices but no vertices: blade.glsl builds those from their
 * numbers, and from a part's number, which is its segments or its cards. */
#include "scene/scene.h"
#include "vegetation/grass.h"

#include <math.h>

enum { LODS = 4, MOST_INDICES = LODS * 16 * 16 * 6, CARD_SIZE = 128, CARD_BLADES = 26 };

/* Each strip is pairs of vertices; a blade's ends in a point. */
static uint32_t add_strips(uint16_t *indices, uint32_t strips, uint32_t vertices) {
    uint32_t count = 0;
    for (uint32_t strip = 0; strip < strips; strip++)
        for (uint32_t triangle = 0; triangle + 2 < vertices; triangle++)
            for (uint32_t k = 0; k < 3; k++)
                indices[count++] = (uint16_t)(strip * vertices + triangle + k);
    return count;
}

myr_result myr_tuft_model_create(myr_context *context, const myr_grass_desc *desc,
                                 myr_model *model) {
    const bool blades = desc->kind == MYR_GRASS_BLADES;
    const uint32_t cards[LODS] = {3, 2, 2, 1},
                   segments[LODS] = {desc->segments, MYR_CEIL_DIV(desc->segments, 2),
                                     MYR_CEIL_DIV(desc->segments, 4), 1};
    const float distances[LODS] = {0, 0.7f, 1.6f, 3};
    uint16_t indices[MOST_INDICES];
    myr_part parts[LODS];
    myr_lod lods[LODS];
    uint32_t count = 0;
    myr_model coming = {0};
    MYR_TRY(myr_scene_next_model(myr_scene_of(context), &coming.index));
    for (uint32_t lod = 0; lod < LODS; lod++) {
        const uint32_t number = blades                            ? segments[lod]
                                : desc->kind == MYR_GRASS_CROSSES ? cards[lod]
                                                                  : 1;
        const uint32_t added = add_strips(indices + count, blades ? desc->blades : number,
                                          blades ? 2 * number + 1 : 4);
        parts[lod] = (myr_part){
            count, added, .material = myr_tuft_material(coming), .number = number,
            .layers = desc->layers && lod < 2 ? desc->layers | desc->near_layers : desc->layers};
        lods[lod] = (myr_lod){&parts[lod], 1, .distance = distances[lod] * desc->dense_distance};
        count += added;
    }
    const float reach = 1 + (float)(MYR_WIDEST / 2 + MYR_TUFT_RADIUS);
    const myr_bounds bounds = {{-reach, 0, -reach}, {reach, 1, reach}, reach + 0.2f};
    const myr_model_desc tuft = {
        {.vertex_count = 16 * 33, .indices = indices, .index_count = count, .short_indices = true},
        lods,
        LODS,
        .bounds = &bounds};
    return myr_model_create(context, &tuft, model);
}

/* The model's index, which starts at 1, keeps each grass's material its own. */
uint32_t myr_tuft_material(myr_model model) {
    return MYR_RESERVED_MATERIALS + model.index - 1;
}

/* A fan of curved blades in shades of grey, for the grass's colour to multiply. */
myr_result myr_card_texture_create(myr_device *device, myr_texture *texture) {
    uint8_t(*texels)[4] = myr_alloc(&device->env, (size_t)CARD_SIZE * CARD_SIZE, sizeof *texels);
    if (!texels)
        return MYR_ERROR_MEMORY;
    for (uint32_t i = 0; i < CARD_SIZE * CARD_SIZE; i++) {
        const uint32_t row = i / CARD_SIZE;
        const float x = (float)(i % CARD_SIZE) / CARD_SIZE - 0.5f, y = (float)row / CARD_SIZE;
        uint8_t shade = 225, alpha = 0;
        for (uint32_t blade = 0; blade < CARD_BLADES; blade++) {
            const uint32_t hash = myr_hash(blade);
            const float root = ((float)blade / (CARD_BLADES - 1) - 0.5f) * 0.6f,
                        along = y / (0.55f + (float)(hash & 255) / 600);
            const float middle =
                root + (0.35f * root + (float)(hash >> 8 & 255) / 1400 - 0.09f) * along * along;
            if (fabsf(x - middle) < 0.02f * (1 - along * along)) {
                shade = (uint8_t)(160 + (hash >> 16) % 96);
                alpha = UINT8_MAX;
            }
        }
        for (int c = 0; c < 4; c++)
            texels[i][c] = c == 3 ? alpha : shade;
    }
    const myr_result result = myr_texture_create(
        device, &(myr_map){texels, CARD_SIZE, CARD_SIZE, .type = MYR_TEXEL_RGBA8}, true, texture);
    myr_free(&device->env, texels);
    return result;
}
