#include "space/page.h"

#include <string.h>

enum { ROW = 16, CACHE_LINE = 64 };

static myr_result check_storage(myr_env *env, const myr_storage *storage) {
    if ((unsigned)storage->format > MYR_FORMAT_PLAIN)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "`format` is %d: give a myr_format.",
                        (int)storage->format);
    if (storage->gpu_capacity > 0 && storage->format != MYR_FORMAT_FULL &&
        storage->format != MYR_FORMAT_PLAIN)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "A GPU-written set is plain: leave `format` out.");
    if (storage->custom_size > MYR_MAX_CUSTOM_SIZE)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "`custom_size` is %u: keep it within %u bytes.",
                        storage->custom_size, MYR_MAX_CUSTOM_SIZE);
    if (storage->custom_size % 4 != 0)
        return MYR_FAIL(env, MYR_ERROR_CUSTOM_STRIDE,
                        "`custom_size` is %u, which no GLSL type is: pad it to a multiple of 4.",
                        storage->custom_size);
    MYR_TRY(myr_check_value(env, "position_step", storage->position_step, 0, 1e6));
    int exponent = 0;
    if (storage->position_step != 0 && frexpf(storage->position_step, &exponent) != 0.5f)
        return MYR_FAIL(env, MYR_ERROR_RANGE, "`position_step` is %g: give a power of two.",
                        (double)storage->position_step);
    return MYR_OK;
}

myr_result myr_layout_make(myr_env *env, const myr_storage *storage, myr_layout *layout) {
    static const uint32_t rows[] = {[MYR_FORMAT_FULL] = 3,
                                    [MYR_FORMAT_COMPACT] = 1,
                                    [MYR_FORMAT_AFFINE] = 4,
                                    [MYR_FORMAT_PLAIN] = 1};
    MYR_TRY(check_storage(env, storage));
    *layout = (myr_layout){
        .format = storage->gpu_capacity > 0 ? MYR_FORMAT_PLAIN : storage->format,
        .step = storage->position_step != 0 ? storage->position_step : 1.0 / 256,
    };
    layout->size[MYR_COLUMN_CUSTOM] = storage->custom_size;
    layout->size[MYR_COLUMN_TRANSFORM] = rows[layout->format] * ROW;
    layout->size[MYR_COLUMN_PREVIOUS] = storage->keep_previous ? MYR_PREVIOUS_ROWS * ROW : 0;
    if (layout->format == MYR_FORMAT_PLAIN)
        layout->size[MYR_COLUMN_SCALE] = layout->size[MYR_COLUMN_ROTATION] = ROW;
    if (layout->format == MYR_FORMAT_COMPACT) {
        layout->size[MYR_COLUMN_ID] = sizeof(uint32_t);
        layout->size[MYR_COLUMN_POSITION] = 3 * sizeof(double);
    }
    layout->transform_words = layout->size[MYR_COLUMN_TRANSFORM] / sizeof(myr_word);
    layout->has_extras = storage->custom_size > 0 || storage->keep_previous;
    for (int column = 0; column < MYR_COLUMNS; column++) {
        layout->start[column + 1] = layout->start[column] + layout->size[column];
        layout->columns |= (uint32_t)(layout->size[column] > 0) << column;
    }
    return MYR_OK;
}

myr_page *myr_page_create(myr_env *env, const myr_layout *layout, size_t capacity, bool journal) {
    const size_t size = layout->start[journal ? MYR_COLUMNS : MYR_COLUMN_POSITION];
    const size_t rounded = MYR_ROUND_UP(capacity, 4);
    myr_page *page = myr_alloc(env, rounded + MYR_CEIL_DIV(sizeof *page + CACHE_LINE, size), size);
    if (!page)
        return NULL;
    uint8_t *after = (uint8_t *)(page + 1);
    *page = (myr_page){
        .data = after + (CACHE_LINE - (uintptr_t)after % CACHE_LINE) % CACHE_LINE,
        .capacity = (uint32_t)rounded,
        .box = myr_box_empty(),
        .home = myr_box_empty(),
        .fresh = true,
    };
    page->transforms = myr_page_at(layout, page, MYR_COLUMN_TRANSFORM, 0);
    return page;
}

myr_page *myr_page_clone(myr_env *env, const myr_layout *layout, const myr_page *page,
                         size_t capacity, bool journal) {
    myr_page *clone = myr_page_create(env, layout, capacity, journal);
    if (!clone)
        return NULL;
    for (myr_column c = 0; c < (journal ? MYR_COLUMNS : MYR_COLUMN_POSITION); c++)
        memcpy(myr_page_at(layout, clone, c, 0), myr_page_at(layout, page, c, 0),
               (size_t)page->count * layout->size[c]);
    clone->count = page->count;
    clone->box = page->box;
    clone->home = page->home;
    clone->irregular = page->irregular;
    clone->strays = page->strays;
    return clone;
}
