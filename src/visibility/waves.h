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

/* Gives the view a place in a wave of the block's, and that wave an allowance for the set in hand.
 */
myr_result myr_waves_enter(const myr_lister *lister, uint32_t block);

/* Fills in the view's shares and runs. */
myr_result myr_waves_leave(const myr_lister *lister);

static inline uint32_t myr_wave_entry_words(const myr_wave *wave) {
    return wave->attributes ? MYR_EXPANDED_WORDS : 1;
}

/* Writes where a segment would start now, which is also where the last one ends. */
static inline void myr_wave_mark(const myr_wave *wave, uint32_t view_and_set, uint32_t range,
                                 myr_gpu_segment *segment) {
    segment->view_and_set = view_and_set;
    segment->range_and_job = range | (uint32_t)wave->jobs.count;
    segment->list = wave->entries;
    segment->first_order = (uint32_t)wave->orders.count;
}

static inline uint32_t myr_wave_first_job(const myr_wave *wave) {
    return (uint32_t)(wave->segments.count - 1) << MYR_JOB_SEGMENT_SHIFT | wave->first_page;
}

/* For all but a segment of one page, which is the commonest when sets are many. */
void myr_wave_share_out(myr_wave *wave);

static inline void myr_wave_close_segment(myr_wave *wave) {
    if (wave->open_set == 0)
        return;
    if (wave->pages.count - wave->first_page == 1 && wave->wholes.count + wave->strips.count == 0)
        MYR_PUSH(&wave->jobs) = myr_wave_first_job(wave);
    else
        myr_wave_share_out(wave);
    wave->first_page = (uint32_t)wave->pages.count;
    wave->open_set = 0;
}

/* Finds the wave in which to push from 1 to MYR_CELL_PAGES `pages`, `wholes` and `strips` of the
 * block, for the set in hand. Then tell it how many instances they hold. */
static MYR_INLINE myr_result myr_waves_find(const myr_lister *lister, uint32_t block,
                                            myr_wave **found) {
    const myr_frozen_set *set = lister->set;
    myr_wave *const *open = &lister->context->open_waves.items[block];
    if (!*open || (*open)->allowance == 0 || set->part_count > (*open)->allowed_parts)
        MYR_TRY(myr_waves_enter(lister, block));
    myr_wave *wave = *found = *open;
    wave->allowance--;
    if (wave->open_set == lister->index)
        return MYR_OK;
    myr_wave_close_segment(wave);
    myr_wave_mark(wave, (wave->view_count - 1) << 16 | lister->index, lister->range,
                  &MYR_PUSH(&wave->segments));
    myr_orders_add(wave, lister->context->scene.parts.keys.items + set->first_part, set->part_count,
                   lister->flags, lister->layers);
    wave->flags |= lister->flags;
    wave->open_set = lister->index;
    return MYR_OK;
}

static inline void myr_wave_count(const myr_lister *lister, myr_wave *wave, uint32_t instances) {
    wave->entries += lister->flags & MYR_SET_FADES ? 2 * instances : instances;
}

#endif
