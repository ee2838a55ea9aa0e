#include "records/page.h"

/* A chunk lives until its last page goes, so it is kept from being very large. */
enum { LARGEST_CHUNK = 1 << 23 };

/* Records follow it, and the pages that describe them come from the far end. */
typedef struct myr_chunk {
    size_t pages;
} myr_chunk;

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
    static const uint32_t details[] = {[MYR_FORMAT_FULL] = 2 * MYR_ROW,
                                       [MYR_FORMAT_COMPACT] = sizeof(uint32_t),
                                       [MYR_FORMAT_AFFINE] = 3 * MYR_ROW,
                                       [MYR_FORMAT_PLAIN] = 2 * MYR_ROW};
    MYR_TRY(check_storage(env, storage));
    *layout = (myr_layout){
        .format = storage->gpu_capacity > 0 ? MYR_FORMAT_PLAIN : storage->format,
        .step = storage->position_step != 0 ? storage->position_step : 1.0 / 256,
    };
    layout->size[MYR_COLUMN_CUSTOM] = storage->custom_size;
    layout->size[MYR_COLUMN_PLACE] = MYR_ROW;
    layout->size[MYR_COLUMN_DETAILS] = details[layout->format];
    layout->size[MYR_COLUMN_PREVIOUS] = storage->keep_previous ? MYR_PREVIOUS_ROWS * MYR_ROW : 0;
    if (layout->format == MYR_FORMAT_COMPACT)
        layout->size[MYR_COLUMN_POSITION] = 3 * sizeof(double);
    layout->detail_words = details[layout->format] / sizeof(myr_word);
    layout->has_extras = storage->custom_size > 0 || storage->keep_previous;
    for (int column = 0; column < MYR_COLUMNS; column++) {
        layout->start[column + 1] = layout->start[column] + layout->size[column];
        layout->columns |= (uint32_t)(layout->size[column] > 0) << column;
    }
    return MYR_OK;
}

static uint8_t *on_cache_line(uint8_t *address) {
    return address + (MYR_CACHE_LINE - (uintptr_t)address % MYR_CACHE_LINE) % MYR_CACHE_LINE;
}

static bool start_chunk(myr_env *env, myr_carver *carver, size_t size, size_t capacity) {
    const size_t most = LARGEST_CHUNK / size / MYR_PAGE_SIZE * MYR_PAGE_SIZE;
    const size_t wanted = MYR_MAX(MYR_MIN(MYR_ROUND_UP(carver->wanted, 4), most), capacity);
    const size_t pages = MYR_MAX(MYR_CEIL_DIV(wanted, MYR_MAX(capacity, MYR_PAGE_SIZE)), 1);
    const size_t slots = wanted + MYR_CEIL_DIV(pages * sizeof(myr_page) + 3 * MYR_CACHE_LINE, size);
    myr_chunk *chunk = myr_alloc(env, slots, size);
    if (!chunk)
        return false;
    chunk->pages = 0;
    carver->chunk = chunk;
    carver->front = on_cache_line((uint8_t *)(chunk + 1));
    carver->back = on_cache_line((uint8_t *)chunk + slots * size - MYR_CACHE_LINE);
    return true;
}

myr_page *myr_page_create(myr_env *env, const myr_layout *layout, size_t capacity, bool journal,
                          myr_carver *carver) {
    const size_t size = layout->start[journal ? MYR_COLUMNS : MYR_COLUMN_POSITION];
    const size_t rounded = MYR_ROUND_UP(capacity, 4);
    myr_carver alone = {0};
    carver = carver ? carver : &alone;
    if ((!carver->chunk ||
         (size_t)(carver->back - carver->front) < rounded * size + sizeof(myr_page)) &&
        !start_chunk(env, carver, size, rounded))
        return NULL;
    myr_page *page = (myr_page *)(carver->back -= sizeof *page);
    *page = (myr_page){
        .places = (myr_word *)(carver->front + rounded * layout->start[MYR_COLUMN_PLACE]),
        .capacity = (uint32_t)rounded,
        .box = myr_box_empty(),
        .home = myr_box_empty(),
        .chunk = carver->chunk,
    };
    carver->chunk->pages++;
    carver->front += rounded * size;
    carver->wanted -= MYR_MIN(capacity, carver->wanted);
    return page;
}

void myr_page_free(const myr_env *env, myr_page *page) {
    if (page && --page->chunk->pages == 0)
        myr_free(env, page->chunk);
}

myr_page *myr_page_clone(myr_env *env, const myr_layout *layout, const myr_page *page,
                         size_t capacity, bool journal) {
    myr_page *clone = myr_page_create(env, layout, capacity, journal, NULL);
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
