/* Gathers the pages that a view takes into waves, within every limit of the driver's. What is done
 * for each set and each cell is inline. */
#ifndef MYR_VISIBILITY_WAVES_H
#define MYR_VISIBILITY_WAVES_H

#include "visibility/orders.h"

/* Who is listing pages. */
typedef struct myr_lister {
    myr_context *context;
    myr_view_data *view;
    const myr_gpu_view *description;
    uint32_t layers;
    uint32_t index, flags, range; /* of the set in hand; the last as in myr_gpu_segment */
    const myr_frozen_set *set;
} myr_lister;

/* Starts a myr_cull call with no wave open. */
myr_result myr_waves_begin(myr_context *context);

/* Gives the view a place in a wave of the block's that has room for the set in hand. */
myr_result myr_waves_enter(const myr_lister *lister, uint32_t block);

/* Fills in the view's shares and runs. */
myr_result myr_waves_leave(const myr_lister *lister);

static inline uint32_t myr_wave_entry_words(const myr_wave *wave) {
    return wave->attributes ? MYR_EXPANDED_WORDS : 1;
}

/* Where a segment would start now; so also what ends the last one. */
static inline myr_gpu_segment myr_wave_next_segment(const myr_wave *wave) {
    return (myr_gpu_segment){.range_and_job = (uint32_t)wave->jobs.count,
                             .first_tested = (uint32_t)wave->pages.count,
                             .list = wave->entries,
                             .first_order = (uint32_t)wave->orders.count};
}

static inline void myr_wave_close_segment(myr_wave *wave) {
    if (wave->open_set == 0)
        return;
    const size_t index = wave->segments.count - 1, wholes = wave->wholes.count;
    myr_gpu_segment *segment = &wave->segments.items[index];
    segment->first_whole = (uint32_t)wave->pages.count;
    size_t jobs = segment->first_whole - segment->first_tested;
    /* Long tests finish sooner side by side, as long as the GPU has room for them all. */
    enum { FEW_JOBS = 1024 };
    if (wave->flags & MYR_SET_ELABORATE && wave->jobs.count + jobs <= FEW_JOBS)
        segment->view_and_set |= MYR_SPREAD;
    else
        jobs = MYR_CEIL_DIV(jobs, MYR_TESTED_PAGES);
    if (wholes > 0) {
        memcpy(wave->pages.items + wave->pages.count, wave->wholes.items,
               wholes * sizeof(uint16_t));
        wave->pages.count += wholes;
        wave->wholes.count = 0;
        jobs += MYR_CEIL_DIV(wholes, MYR_WHOLE_PAGES);
    }
    do
        MYR_PUSH(&wave->jobs) = (uint16_t)index;
    while (--jobs > 0);
    wave->open_set = 0;
}

/* Whether the wave has room for one more cell of the set in hand, even in a new segment. */
static inline bool myr_wave_has_room(const myr_lister *lister, const myr_wave *wave) {
    enum { MOST_ENTRIES = 2 * MYR_CELL_PAGES * MYR_PAGE_SIZE, ORDER_WORDS = 4 * MYR_DRAW_WORDS };
    const size_t open_pages = wave->open_set
                                  ? wave->pages.count + wave->wholes.count -
                                        wave->segments.items[wave->segments.count - 1].first_tested
                                  : 0;
    const size_t words =
        ((size_t)wave->entries + MOST_ENTRIES) * myr_wave_entry_words(wave) +
        (wave->orders.count + (size_t)lister->set->part_count * MYR_VARIANTS) * ORDER_WORDS;
    return wave->jobs.count + open_pages / MYR_TESTED_PAGES + MYR_CELL_PAGES <= wave->most_jobs &&
           words < lister->context->scene.device.limits.block_size / 4;
}

static inline myr_result myr_wave_open_segment(const myr_lister *lister, myr_wave *wave) {
    myr_scene *scene = &lister->context->scene;
    const myr_frozen_set *set = lister->set;
    myr_wave_close_segment(wave);
    MYR_TRY(MYR_RESERVE_MORE(&scene->device.env, &wave->segments, 1));
    MYR_TRY(MYR_RESERVE_MORE(&scene->device.env, &wave->orders,
                             (size_t)set->part_count * MYR_VARIANTS));
    myr_gpu_segment segment = myr_wave_next_segment(wave);
    segment.view_and_set = (wave->view_count - 1) << 16 | lister->index;
    segment.range_and_job |= lister->range;
    MYR_PUSH(&wave->segments) = segment;
    myr_orders_add(wave, scene->parts.keys.items + set->first_part, set->part_count, lister->flags,
                   lister->layers);
    wave->flags |= lister->flags;
    wave->open_set = lister->index;
    return MYR_OK;
}

/* Finds the wave in which to push from 1 to MYR_CELL_PAGES `pages` and `wholes` of the block, for
 * the set in hand. Then tell it how many instances they hold. */
static inline myr_result myr_waves_find(const myr_lister *lister, uint32_t block,
                                        myr_wave **found) {
    myr_env *env = &lister->context->scene.device.env;
    myr_wave *const *open = &lister->context->open_waves.items[block];
    if (!*open || (*open)->last_view != lister->view || !myr_wave_has_room(lister, *open))
        MYR_TRY(myr_waves_enter(lister, block));
    myr_wave *wave = *found = *open;
    if (wave->open_set != lister->index)
        MYR_TRY(myr_wave_open_segment(lister, wave));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->pages, wave->wholes.count + MYR_CELL_PAGES));
    return MYR_RESERVE_MORE(env, &wave->wholes, MYR_CELL_PAGES);
}

static inline void myr_wave_count(const myr_lister *lister, myr_wave *wave, uint32_t instances) {
    wave->entries += lister->flags & MYR_SET_FADES ? 2 * instances : instances;
}

#endif
