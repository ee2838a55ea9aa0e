#include "visibility/waves.h"

enum { LEAST_JOBS = 8192 };

myr_result myr_waves_begin(myr_context *context) {
    const size_t blocks = context->scene.blocks.list.count;
    MYR_TRY(MYR_RESERVE(&context->scene.device.env, &context->open_waves, blocks));
    for (context->open_waves.count = 0; context->open_waves.count < blocks;)
        MYR_PUSH(&context->open_waves) = NULL;
    return MYR_OK;
}

/* The scratch buffer is shared, so capping a wave at its block's size caps what more views cost. */
static size_t most_jobs(const myr_scene *scene, uint32_t block) {
    const size_t pages = scene->blocks.list.items[block].headers.ranges.end;
    const size_t needed = pages / MYR_TESTED_PAGES + MYR_CELL_PAGES;
    const size_t fitting = scene->device.limits.block_size / 4 / MYR_SCRATCH_WORDS;
    return MYR_MIN(MYR_MAX(needed, LEAST_JOBS), fitting);
}

static myr_result start_wave(myr_context *context, uint32_t block, bool attributes) {
    myr_env *env = &context->scene.device.env;
    if (context->waves_used == context->waves.count) {
        MYR_TRY(MYR_RESERVE_MORE(env, &context->waves, 1));
        myr_wave *fresh = myr_alloc_zeroed(env, 1, sizeof *fresh);
        if (!fresh)
            return MYR_ERROR_MEMORY;
        MYR_PUSH(&context->waves) = fresh;
    }
    myr_wave *wave = context->open_waves.items[block] = context->waves.items[context->waves_used++];
    wave->block = block;
    wave->attributes = attributes;
    wave->occluder = NULL;
    wave->last_view = NULL;
    wave->most_jobs = most_jobs(&context->scene, block);
    wave->segments.count = wave->orders.count = 0;
    wave->jobs.count = wave->pages.count = wave->wholes.count = 0;
    wave->view_count = wave->entries = wave->draws = wave->open_set = wave->flags = 0;
    wave->used_in = context->scene.frame;
    return MYR_RESERVE(env, &wave->jobs, wave->most_jobs);
}

static myr_result close_share(const myr_lister *lister, myr_wave *wave) {
    myr_view_data *view = lister->view;
    if (!wave || wave->last_view != view)
        return MYR_OK;
    myr_wave_close_segment(wave);
    wave->last_view = NULL;
    MYR_TRY(MYR_RESERVE_MORE(&lister->context->scene.device.env, &view->shares, 1));
    const uint32_t first = (uint16_t)wave->segments.items[wave->first_segment].range_and_job;
    MYR_PUSH(&view->shares) = (myr_share){wave, first, (uint32_t)wave->jobs.count - first};
    return myr_orders_sort(lister->context, view, wave);
}

static bool takes_view(const myr_wave *wave, const myr_view_data *view) {
    return wave->view_count < MYR_PASS_VIEWS && wave->attributes == view->delivery.attributes &&
           !(wave->occluder && view->camera.occlusion);
}

myr_result myr_waves_enter(const myr_lister *lister, uint32_t block) {
    myr_view_data *view = lister->view;
    myr_wave *const *open = &lister->context->open_waves.items[block];
    if (!*open || !takes_view(*open, view) || !myr_wave_has_room(lister, *open)) {
        MYR_TRY(close_share(lister, *open));
        MYR_TRY(start_wave(lister->context, block, view->delivery.attributes));
    }
    myr_wave *wave = *open;
    wave->last_view = view;
    wave->first_segment = (uint32_t)wave->segments.count;
    wave->views[wave->view_count++] = *lister->description;
    if (view->camera.occlusion)
        wave->occluder = view;
    return MYR_OK;
}

myr_result myr_waves_leave(const myr_lister *lister) {
    for (size_t block = 0; block < lister->context->open_waves.count; block++)
        MYR_TRY(close_share(lister, lister->context->open_waves.items[block]));
    return MYR_OK;
}
