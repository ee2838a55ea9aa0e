#include "visibility/orders.h"

static myr_sort_bin *bin_of(myr_sort_bin *bins, uint32_t order) {
    return &bins[(order >> 1) / MYR_MAX_LODS];
}

/* Returns where the order's draws go, or how many came before it. An attribute view cannot pack. */
static uint32_t take_draws(myr_sort_bin *bins, uint32_t order, bool packs) {
    uint32_t *next = &bin_of(bins, order)->draws[(order >> 1) % MYR_MAX_LODS];
    const uint32_t first = *next;
    *next += 1 + (order & packs);
    return first;
}

static void note_custom_sizes(const myr_scene *scene, const myr_wave *wave, myr_sort_bin *bins) {
    size_t order = wave->orders.count;
    for (size_t s = wave->segments.count; s-- > wave->first_segment;) {
        const myr_gpu_segment *segment = &wave->segments.items[s];
        const uint32_t size = scene->frozen.items[(uint16_t)segment->view_and_set].custom_size;
        while (order > segment->first_order) {
            if (wave->orders.items[--order] == MYR_NONE)
                continue;
            myr_sort_bin *bin = bin_of(bins, wave->orders.items[order]);
            bin->least_custom = MYR_MIN(bin->least_custom, size);
            bin->most_custom = MYR_MAX(bin->most_custom, size);
        }
    }
}

/* Turns the bin's counts into places. Finer LODs come first, which is roughly near to far. */
static void add_run(myr_view_data *view, myr_wave *wave, const myr_group *group, uint32_t variant,
                    myr_sort_bin *bin) {
    const uint32_t first = wave->draws;
    for (uint32_t lod = 0; lod < MYR_MAX_LODS; lod++) {
        const uint32_t count = bin->draws[lod];
        bin->draws[lod] = wave->draws;
        wave->draws += count;
    }
    if (wave->draws > first)
        MYR_PUSH(&view->runs) = (myr_run){
            .wave = wave,
            .source = group->source,
            .material = group->material,
            .first_draw = first,
            .draw_count = wave->draws - first,
            .least_custom = MYR_MIN(bin->least_custom, bin->most_custom),
            .most_custom = bin->most_custom,
            .mirrored = variant & MYR_VARIANT_MIRRORED,
            .fading = variant & MYR_VARIANT_FADING,
            .first_in_bucket = MYR_NONE,
        };
}

/* A counting sort. */
myr_result myr_orders_sort(myr_context *context, myr_view_data *view, myr_wave *wave) {
    myr_scene *scene = &context->scene;
    const myr_catalog *catalog = &scene->catalog;
    const size_t bin_count = catalog->groups.count * MYR_VARIANTS;
    MYR_TRY(MYR_RESERVE(&scene->device.env, &context->sort_bins, bin_count));
    MYR_TRY(MYR_RESERVE_MORE(&scene->device.env, &view->runs, bin_count));
    myr_sort_bin *bins = context->sort_bins.items;
    for (size_t b = 0; b < bin_count; b++)
        bins[b] = (myr_sort_bin){.least_custom = UINT32_MAX};
    if (scene->with_custom > 0)
        note_custom_sizes(scene, wave, bins);

    const bool packs = !wave->attributes;
    uint32_t *first = wave->orders.items + wave->segments.items[wave->first_segment].first_order;
    const uint32_t *end = wave->orders.items + wave->orders.count;
    for (const uint32_t *order = first; order < end; order++)
        if (*order != MYR_NONE)
            take_draws(bins, *order, packs);
    for (uint32_t variant = 0; variant < MYR_VARIANTS; variant++) {
        for (size_t rank = 0; rank < catalog->ranked.count; rank++) {
            const size_t group = catalog->ranked.items[rank].group;
            add_run(view, wave, &catalog->groups.items[group], variant,
                    &bins[group * MYR_VARIANTS + variant]);
        }
    }
    for (uint32_t *order = first; order < end; order++)
        if (*order != MYR_NONE)
            *order = take_draws(bins, *order, packs);
    return MYR_OK;
}

void myr_runs_index(myr_view_data *view) {
    myr_run *runs = view->runs.items;
    const uint32_t count = (uint32_t)view->runs.count;
    for (uint32_t r = count; r-- > 0;) {
        uint32_t *first = &runs[runs[r].material % count].first_in_bucket;
        runs[r].next_in_bucket = *first;
        *first = r;
    }
}
