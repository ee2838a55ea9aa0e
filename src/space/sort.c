/* Sorts instances into new cells and pages. */
#include "space/cells.h"

enum { LOOK_AHEAD = 12 };

/* How far beyond a page's box an instance may wander and stay, as a share of its longest side. */
#define HOME_SLACK 0.08f

typedef struct sorter {
    myr_env *env;
    myr_store *store;
    myr_item *spare;
    MYR_LIST(myr_cell *) built;
    size_t page_count;
} sorter;

static myr_record record_of(const myr_store *store, uint32_t ref) {
    return ref & MYR_IN_JOURNAL ? myr_store_entry(store, ref & ~MYR_IN_JOURNAL)
                                : myr_store_slot(store, ref);
}

/* Item positions are floats, so they are taken from one of the items, afresh at each scale. */
static void locate(const myr_store *store, myr_item *items, size_t count, double min[3],
                   double max[3]) {
    double origin[3];
    myr_record_position(record_of(store, items[0].ref), origin);
    for (int k = 0; k < 3; k++)
        min[k] = max[k] = origin[k];
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            const myr_record ahead = record_of(store, items[i + LOOK_AHEAD].ref);
            MYR_PREFETCH(myr_record_row(ahead, 0));
            MYR_PREFETCH(myr_record_tag(ahead));
            MYR_PREFETCH(store->layout.format == MYR_FORMAT_COMPACT && !ahead.page->cell
                             ? myr_record_column(ahead, MYR_COLUMN_POSITION)
                             : myr_record_row(ahead, 2));
        }
        double position[3];
        myr_record_position(record_of(store, items[i].ref), position);
        for (int k = 0; k < 3; k++) {
            items[i].position[k] = (float)(position[k] - origin[k]);
            min[k] = MYR_MIN(min[k], position[k]);
            max[k] = MYR_MAX(max[k], position[k]);
        }
    }
}

static void fill_page(myr_store *store, myr_page *page, const myr_item *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const myr_record to = {&store->layout, page, i};
        double position[3];
        myr_record_copy(to, record_of(store, items[i].ref));
        myr_record_position(to, position);
        myr_page_include(store, to, position);
    }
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
    double min[3], max[3];
    locate(sort->store, items, count, min, max);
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
            myr_identity *identity =
                &store->ids.items[myr_record_id((myr_record){&store->layout, page, i})];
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
