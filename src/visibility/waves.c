#include "visibility/waves.h"

enum {
    LEAST_WAVE_JOBS = 8192,
    SPREAD_JOBS = 384, /* about what a large GPU runs at once */
    MOST_WAVE_JOBS = (1 << (32 - MYR_JOB_SEGMENT_SHIFT)) - 1,
    CELL_JOBS = MYR_CELL_PAGES / MYR_TESTED_PAGES + 3,
    CELL_ENTRIES = 2 * MYR_CELL_PAGES * MYR_PAGE_SIZE, /* if all of them fade */
    ORDER_WORDS = 4 * MYR_DRAW_WORDS, /* if it is packed, and drawn in two phases */
    LARGEST_ALLOWANCE = 64,
    USUAL_PARTS = 16,
};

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
    const size_t needed = pages / MYR_TESTED_PAGES + SPREAD_JOBS + (size_t)2 * CELL_JOBS;
    const size_t fitting = scene->device.limits.block_size / 4 / MYR_SCRATCH_WORDS;
    return MYR_MIN(MYR_MAX(needed, LEAST_WAVE_JOBS), MYR_MIN(fitting, MOST_WAVE_JOBS));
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
    wave->jobs.count = wave->pages.count = wave->wholes.count = wave->strips.count = 0;
    wave->allowance = wave->first_page = 0;
    wave->view_count = wave->entries = wave->draws = wave->open_set = wave->flags = 0;
    wave->used_in = context->scene.frame;
    return MYR_RESERVE(env, &wave->jobs, wave->most_jobs);
}

/* Makes jobs of the page numbers that have none yet. */
static void add_jobs(myr_wave *wave, uint32_t size, uint32_t flags) {
    for (; wave->first_page < wave->pages.count; wave->first_page += size)
        MYR_PUSH(&wave->jobs) = myr_wave_first_job(wave) | flags;
    wave->first_page = (uint32_t)wave->pages.count;
}

static void add_whole_jobs(myr_wave *wave, myr_page_list *list, uint32_t size, uint32_t flags) {
    memcpy(wave->pages.items + wave->pages.count, list->items, list->count * sizeof *list->items);
    wave->pages.count += list->count;
    list->count = 0;
    add_jobs(wave, size, MYR_JOB_WHOLE | flags);
}

void myr_wave_share_out(myr_wave *wave) {
    const size_t tested = wave->pages.count - wave->first_page;
    const size_t wholes = wave->wholes.count + wave->strips.count * MYR_STRIP_PAGES;
    const size_t others = wave->jobs.count + wholes / MYR_WHOLE_PAGES / 4; /* those end early */
    /* While the GPU has lanes to spare, small jobs side by side finish sooner. */
    uint32_t size = 1;
    while (size < MYR_TESTED_PAGES && others + tested / size > SPREAD_JOBS)
        size *= 2;
    add_jobs(wave, size, 0);
    add_whole_jobs(wave, &wave->wholes, MYR_WHOLE_PAGES, 0);
    add_whole_jobs(wave, &wave->strips, MYR_WHOLE_PAGES / MYR_STRIP_PAGES, MYR_JOB_STRIPS);
}

static myr_result close_share(const myr_lister *lister, myr_wave *wave) {
    myr_view_data *view = lister->view;
    if (!wave || wave->last_view != view)
        return MYR_OK;
    myr_wave_close_segment(wave);
    wave->last_view = NULL;
    wave->allowance = 0;
    MYR_TRY(MYR_RESERVE_MORE(&lister->context->scene.device.env, &view->shares, 1));
    const uint32_t first = (uint16_t)wave->segments.items[wave->first_segment].range_and_job;
    MYR_PUSH(&view->shares) = (myr_share){wave, first, (uint32_t)wave->jobs.count - first};
    return myr_orders_sort(lister->context, view, wave);
}

static bool takes_view(const myr_wave *wave, const myr_view_data *view) {
    return wave->last_view == view ||
           (wave->view_count < MYR_PASS_VIEWS && wave->attributes == view->delivery.attributes &&
            !(wave->occluder && view->camera.occlusion));
}

/* How many more cells surely fit in the wave's jobs, page numbers and results. The open segment has
 * no jobs yet: it is counted as if spread, and with a short job of each kind. The results have an
 * entry's worth of padding after their draws. */
static uint32_t allowance_in(const myr_scene *scene, const myr_wave *wave, uint32_t parts) {
    const size_t pages = wave->pages.count + wave->wholes.count + wave->strips.count;
    const size_t jobs = MYR_MAX(wave->jobs.count, SPREAD_JOBS) + CELL_JOBS +
                        (pages - wave->first_page + wave->strips.count) / MYR_TESTED_PAGES;
    const size_t entry = myr_wave_entry_words(wave),
                 most_words = scene->device.limits.block_size / 4;
    const size_t words = (wave->entries + 1) * entry + wave->orders.count * ORDER_WORDS;
    if (jobs > wave->most_jobs || words > most_words ||
        pages + (size_t)LARGEST_ALLOWANCE * MYR_CELL_PAGES >= MYR_JOB_WHOLE)
        return 0;
    const size_t by_words =
        (most_words - words) / (CELL_ENTRIES * entry + (size_t)parts * MYR_VARIANTS * ORDER_WORDS);
    return (uint32_t)MYR_MIN(MYR_MIN((wave->most_jobs - jobs) / CELL_JOBS, by_words),
                             LARGEST_ALLOWANCE);
}

static myr_result allow(myr_env *env, myr_wave *wave, uint32_t cells, uint32_t parts) {
    const size_t pages = (size_t)cells * MYR_CELL_PAGES;
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->segments, cells));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->orders, (size_t)cells * parts * MYR_VARIANTS));
    MYR_TRY(
        MYR_RESERVE_MORE(env, &wave->pages, wave->wholes.count + wave->strips.count + pages + 1));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->strips, cells));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->wholes, pages + 1));
    wave->allowance = cells;
    wave->allowed_parts = parts;
    return MYR_OK;
}

myr_result myr_waves_enter(const myr_lister *lister, uint32_t block) {
    myr_scene *scene = &lister->context->scene;
    myr_view_data *view = lister->view;
    myr_wave *const *open = &lister->context->open_waves.items[block];
    const uint32_t parts = MYR_MAX(lister->set->part_count, USUAL_PARTS);
    if (!*open || !takes_view(*open, view) || allowance_in(scene, *open, parts) == 0) {
        MYR_TRY(close_share(lister, *open));
        MYR_TRY(start_wave(lister->context, block, view->delivery.attributes));
    }
    myr_wave *wave = *open;
    if (wave->last_view != view) {
        wave->last_view = view;
        wave->first_segment = (uint32_t)wave->segments.count;
        wave->views[wave->view_count++] = *lister->description;
        wave->occluder = view->camera.occlusion ? view : wave->occluder;
    }
    return allow(&scene->device.env, wave, allowance_in(scene, wave, parts), parts);
}

myr_result myr_waves_leave(const myr_lister *lister) {
    for (size_t block = 0; block < lister->context->open_waves.count; block++)
        MYR_TRY(close_share(lister, lister->context->open_waves.items[block]));
    myr_runs_index(lister->view);
    return MYR_OK;
}
