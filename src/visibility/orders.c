#include "visibility/orders.h"

/* Until it is sorted, an order's `draw` holds its variant, its group's rank and its LOD. */
static uint32_t sort_key(const myr_catalog *catalog, uint32_t variant, uint32_t rank,
                         uint32_t lod) {
    return (variant * (uint32_t)catalog->ranked.count + rank) * MYR_MAX_LODS + lod;
}

void myr_orders_add(const myr_context *context, const myr_view_data *view,
                    const myr_frozen_set *set, myr_wave *wave, myr_gpu_segment *segment) {
    const myr_catalog *catalog = &context->scene.catalog;
    const myr_shape *shape = set->shape;
    const uint32_t mirrors = segment->flags & MYR_SET_MIRRORS ? 2 : 1;
    const uint32_t fades = segment->flags & MYR_SET_FADES ? 2 : 1;
    const uint32_t layers = view->camera.layers ? view->camera.layers : UINT32_MAX;
    const uint32_t flipped = set->placement && set->placement->mirrored;
    segment->bucket_count = MYR_BINS / (shape->lod_count * mirrors * fades);
    segment->first_order = (uint32_t)wave->orders.count;
    for (uint32_t p = 0; p < shape->part_count; p++) {
        const myr_shape_part *part = &shape->parts[p];
        const uint32_t rank = catalog->groups.items[part->group].rank;
        for (uint32_t fading = 0; part->layers & layers && fading < fades; fading++) {
            for (uint32_t mirrored = 0; mirrored < mirrors; mirrored++) {
                myr_gpu_order *order = &MYR_PUSH(&wave->orders);
                *order = part->order;
                order->draw = sort_key(catalog, 2 * (mirrored ^ flipped) + fading, rank, part->lod);
                order->first_bin =
                    ((part->lod * fades + fading) * mirrors + mirrored) * segment->bucket_count;
                order->flags |= segment->flags | (mirrored ^ flipped) * MYR_DRAW_MIRRORED;
                if (wave->attributes)
                    order->packing = 1u << 16;
            }
        }
    }
    segment->order_count = (uint32_t)wave->orders.count - segment->first_order;
}

static uint32_t draws_of(const myr_gpu_order *order) {
    return order->packing >> 16 > 1 ? 2 : 1;
}

static void count_draws(const myr_scene *scene, const myr_wave *wave, myr_sort_bin *bins) {
    for (size_t s = wave->first_segment; s < wave->segments.count; s++) {
        const myr_gpu_segment *segment = &wave->segments.items[s];
        const uint32_t custom = scene->frozen.items[segment->set].custom_size;
        for (uint32_t o = 0; o < segment->order_count; o++) {
            const myr_gpu_order *order = &wave->orders.items[segment->first_order + o];
            myr_sort_bin *bin = &bins[order->draw / MYR_MAX_LODS];
            bin->least_custom = bin->used ? MYR_MIN(bin->least_custom, custom) : custom;
            bin->most_custom = MYR_MAX(bin->most_custom, custom);
            bin->draws[order->draw % MYR_MAX_LODS] += draws_of(order);
            bin->used = true;
        }
    }
}

/* A counting sort. Within a run, finer LODs come first, which is roughly near to far. */
myr_result myr_orders_sort(myr_context *context, myr_view_data *view, myr_wave *wave) {
    myr_env *env = &context->scene.device.env;
    const myr_catalog *catalog = &context->scene.catalog;
    const size_t groups = catalog->ranked.count;
    MYR_TRY(MYR_RESERVE(env, &context->sort_bins, groups * MYR_VARIANTS));
    MYR_TRY(MYR_RESERVE_MORE(env, &view->runs, groups * MYR_VARIANTS));
    myr_sort_bin *bins = context->sort_bins.items;
    memset(bins, 0, groups * MYR_VARIANTS * sizeof *bins);
    count_draws(&context->scene, wave, bins);
    for (size_t b = 0; b < groups * MYR_VARIANTS; b++) {
        if (!bins[b].used)
            continue;
        const myr_group *group = &catalog->groups.items[catalog->ranked.items[b % groups]];
        const uint32_t first = wave->draws;
        for (uint32_t lod = 0; lod < MYR_MAX_LODS; lod++) {
            const uint32_t count = bins[b].draws[lod];
            bins[b].draws[lod] = wave->draws;
            wave->draws += count;
        }
        MYR_PUSH(&view->runs) = (myr_run){
            .wave = wave,
            .source = group->source,
            .material = group->material,
            .first_draw = first,
            .draw_count = wave->draws - first,
            .least_custom = bins[b].least_custom,
            .most_custom = bins[b].most_custom,
            .mirrored = b / groups >= 2,
            .fading = b / groups % 2 == 1,
        };
    }
    for (size_t o = wave->segments.items[wave->first_segment].first_order; o < wave->orders.count;
         o++) {
        myr_gpu_order *order = &wave->orders.items[o];
        uint32_t *next = &bins[order->draw / MYR_MAX_LODS].draws[order->draw % MYR_MAX_LODS];
        order->draw = *next;
        *next += draws_of(order);
    }
    return MYR_OK;
}
