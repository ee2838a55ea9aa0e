/* Sorts instances into new cells and pages. */
#include "space/cells.h"

enum { LOOK_AHEAD = 24 };

/* How far beyond a page's box an instance may wander and stay, as a share of its longest side. */
#define HOME_SLACK 0.08f

typedef struct sorter {
    myr_env *env;
    myr_store *store;
    myr_item *spare;
    MYR_LIST(myr_cell *) built;
    size_t page_count;
} sorter;

static inline myr_record record_of(const myr_store *store, uint32_t ref) {
    return ref & MYR_IN_JOURNAL ? myr_store_entry(store, ref & ~MYR_IN_JOURNAL)
                                : myr_store_slot(store, ref);
}

/* Item positions are floats, so they are taken from one of the items, afresh at each scale. */
static myr_extent locate(const myr_store *restrict store, myr_item *restrict items, size_t count) {
    myr_extent extent = myr_extent_empty();
    double origin[3];
    myr_record_position(record_of(store, items[0].ref), origin);
    for (size_t i = 0; i < count; i++) {
        if (count <= MYR_CELL_SIZE && i + LOOK_AHEAD < count)
            myr_record_prefetch(record_of(store, items[i + LOOK_AHEAD].ref));
        double position[3];
        myr_record_position(record_of(store, items[i].ref), position);
        myr_extent_add(&extent, position);
        for (int k = 0; k < 3; k++)
            items[i].position[k] = (float)(position[k] - origin[k]);
    }
    return extent;
}

static void fill_page(myr_store *restrict store, myr_page *restrict page, const myr_item *items,
                      uint32_t count) {
    myr_extent extent = myr_extent_empty();
    float most_stretch = 0;
    uint32_t tags = 0;
    bool any_mirrored = false;
    for (uint32_t i = 0; i < count; i++) {
        const myr_record from = record_of(store, items[i].ref);
        double position[3];
        bool mirrored = false;
        const float stretch = myr_record_stretch(from, &mirrored);
        myr_record_position(from, position);
        myr_extent_add(&extent, position);
        most_stretch = MYR_MAX(most_stretch, stretch);
        any_mirrored |= mirrored;
        tags |= *myr_record_tag(from);
        myr_record_copy(myr_record_at(&store->layout, page, i), from);
    }
    page->box = myr_box_around(&extent);
    page->box.stretch = most_stretch;
    page->irregular = any_mirrored || tags & MYR_HIDDEN;
    store->has_mirrored |= any_mirrored;
    float slack = 0;
    for (int k = 0; k < 3; k++)
        slack = MYR_MAX(slack, (page->box.max[k] - page->box.min[k]) * HOME_SLACK);
    for (int k = 0; k < 3; k++) {
        page->home.min[k] = page->box.min[k] - slack;
        page->home.max[k] = page->box.max[k] + slack;
    }
}

static myr_result fill_cell(sorter *sort, myr_cell *cell, myr_item *items, size_t count) {
    myr_tile(items, sort->spare, count, MYR_PAGE_SIZE);
    for (size_t first = 0; first < count; first += MYR_PAGE_SIZE) {
        const uint32_t size = (uint32_t)MYR_MIN(count - first, MYR_PAGE_SIZE);
        myr_page *page = myr_page_create(sort->env, &sort->store->layout, size, false);
        if (!page)
            return MYR_ERROR_MEMORY;
        page->count = size;
        cell->count += size;
        cell->capacity += page->capacity;
        sort->page_count++;
        page->cell = cell;
        fill_page(sort->store, page, items + first, size);
        myr_cell_attach(cell, page, cell->page_count++);
    }
    return MYR_OK;
}

static myr_result build(sorter *sort, myr_item *items, size_t count) {
    const myr_extent extent = locate(sort->store, items, count);
    const double *min = extent.min, *max = extent.max;
    size_t run = 0;
    if (count > MYR_CELL_SIZE) {
        run = MYR_ROUND_UP(MYR_CEIL_DIV(count, MYR_CEIL_DIV(count, MYR_CELL_SIZE)), MYR_PAGE_SIZE);
    } else {
        MYR_TRY(MYR_RESERVE_MORE(sort->env, &sort->built, 1));
        myr_cell *cell = myr_cell_create(sort->env, sort->store, min, max);
        if (!cell)
            return MYR_ERROR_MEMORY;
        if (myr_cell_reaches(sort->store, cell, min) && myr_cell_reaches(sort->store, cell, max)) {
            MYR_PUSH(&sort->built) = cell;
            return fill_cell(sort, cell, items, count);
        }
        myr_free(sort->env, cell);
        run = MYR_CEIL_DIV(count, 2);
        run = count > MYR_PAGE_SIZE ? MYR_ROUND_UP(run, MYR_PAGE_SIZE) : run;
    }
    myr_tile(items, sort->spare, count, run);
    for (size_t first = 0; first < count; first += run)
        MYR_TRY(build(sort, items + first, MYR_MIN(count - first, run)));
    return MYR_OK;
}

static void install(myr_store *store, myr_cell *cell) {
    for (uint32_t p = 0; p < cell->page_count; p++) {
        myr_page *page = cell->pages[p];
        myr_pages_admit(store, page);
        for (uint32_t i = 0; i < page->count; i++) {
            if (i + LOOK_AHEAD < page->count)
                MYR_PREFETCH(&store->ids.items[myr_record_id(
                    myr_record_at(&store->layout, page, i + LOOK_AHEAD))]);
            myr_identity *identity =
                &store->ids.items[myr_record_id(myr_record_at(&store->layout, page, i))];
            identity->slot = page->number << MYR_PAGE_BITS | i;
            identity->pending = 0;
        }
    }
    const myr_box box = myr_cell_box(cell);
    cell->node = myr_tree_insert(&store->tree, cell, &box);
}

static void discard(const myr_env *env, myr_cell *cell) {
    for (uint32_t p = 0; p < cell->page_count; p++)
        myr_free(env, cell->pages[p]);
    myr_free(env, cell);
}

static void gather(const myr_store *store, myr_cell *const *cells, size_t cell_count,
                   bool with_journal, myr_item *items) {
    for (size_t c = 0; c < cell_count; c++)
        for (uint32_t p = 0; p < cells[c]->page_count; p++)
            for (uint32_t i = 0; i < cells[c]->pages[p]->count; i++)
                (items++)->ref = cells[c]->pages[p]->number << MYR_PAGE_BITS | i;
    for (uint32_t entry = 0; with_journal && entry < store->journal->count; entry++)
        if (myr_store_entry_waits(store, entry))
            (items++)->ref = entry | MYR_IN_JOURNAL;
}

myr_result myr_cells_sort(myr_env *env, myr_store *store, myr_cell *const *cells, size_t cell_count,
                          size_t entry_count) {
    size_t count = entry_count;
    for (size_t c = 0; c < cell_count; c++)
        count += cells[c]->count;
    myr_item *items = myr_alloc(env, count, 2 * sizeof *items);
    if (!items)
        return MYR_ERROR_MEMORY;
    gather(store, cells, cell_count, entry_count > 0, items);
    sorter sort = {.env = env, .store = store, .spare = items + count};
    myr_result result = build(&sort, items, count);
    myr_free(env, items);
    if (result == MYR_OK)
        result = myr_pages_reserve(env, store, sort.page_count);
    if (result == MYR_OK)
        result = myr_tree_reserve(env, &store->tree, sort.built.count);
    for (size_t c = 0; result == MYR_OK && c < cell_count; c++)
        myr_cell_destroy(env, store, cells[c]);
    for (size_t c = 0; c < sort.built.count; c++) {
        if (result == MYR_OK)
            install(store, sort.built.items[c]);
        else
            discard(env, sort.built.items[c]);
    }
    if (result == MYR_OK && 2 * sort.built.count > myr_tree_leaves(&store->tree))
        myr_tree_rebuild(&store->tree);
    myr_free(env, (void *)sort.built.items);
    return result;
}
