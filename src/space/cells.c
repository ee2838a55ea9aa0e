#include "space/cells.h"

enum { WINDOW_GRAIN = 1 << MYR_WINDOW_BITS };

myr_result myr_pages_reserve(myr_env *env, myr_store *store, size_t more) {
    const size_t total = MYR_MAX(store->pages.count - store->free_pages.count + more, 1);
    if (total >= MYR_IN_JOURNAL >> MYR_PAGE_BITS)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "The set needs over 2^23 pages: split it, or raise its `position_step`.");
    MYR_TRY(MYR_RESERVE(env, &store->pages, total));
    return MYR_RESERVE(env, &store->free_pages, total);
}

void myr_pages_note_change(myr_store *store, myr_page *page) {
    if (page->changed)
        return;
    page->changed = true;
    page->next_changed = store->changed;
    store->changed = page;
}

void myr_pages_admit(myr_store *store, myr_page *page) {
    page->number = store->free_pages.count ? store->free_pages.items[--store->free_pages.count]
                                           : (uint32_t)store->pages.count++;
    store->pages.items[page->number] = page;
    myr_pages_note_change(store, page);
}

void myr_pages_retire(myr_store *store, myr_page *page) {
    store->pages.items[page->number] = NULL;
    MYR_PUSH(&store->free_pages) = page->number;
    page->retired = true;
    myr_pages_note_change(store, page);
}

void myr_store_forget_changes(const myr_env *env, myr_store *store) {
    while (store->changed) {
        myr_page *page = store->changed;
        store->changed = page->next_changed;
        page->changed = page->fresh = false;
        if (page->retired)
            myr_free(env, page);
    }
    store->touched.count = 0;
}

myr_cell *myr_cell_create(myr_env *env, const myr_store *store, const double min[3],
                          const double max[3]) {
    myr_cell *cell = myr_alloc_zeroed(env, 1, sizeof *cell);
    for (int k = 0; cell && k < 3; k++) {
        const double middle = (min[k] + max[k]) / 2;
        cell->origin[k] = (float)middle;
        if (store->layout.format == MYR_FORMAT_COMPACT)
            cell->window[k] =
                (int32_t)floor((middle / store->layout.step - INT16_MAX) / WINDOW_GRAIN + 0.5);
    }
    return cell;
}

bool myr_cell_reaches(const myr_store *store, const myr_cell *cell, const double position[3]) {
    const double step = store->layout.step;
    for (int k = 0; store->layout.format == MYR_FORMAT_COMPACT && k < 3; k++) {
        const double offset = position[k] - (double)cell->window[k] * WINDOW_GRAIN * step;
        if (offset < 0 || offset > UINT16_MAX * step)
            return false;
    }
    return true;
}

void myr_cell_attach(myr_cell *cell, myr_page *page, uint32_t place) {
    page->cell = cell;
    page->place = (uint8_t)place;
    cell->pages[place] = page;
    cell->listed[place] = page->residence.headers.first << 16 | page->count;
    cell->blocks[place] = (uint16_t)page->residence.block;
    cell->irregular = (cell->irregular & ~(1u << place)) | (uint32_t)page->irregular << place;
    for (int k = 0; k < 3; k++) {
        cell->half_sizes[k][place] = (page->box.max[k] - page->box.min[k]) / 2;
        cell->centers[k][place] = page->box.min[k] - cell->origin[k] + cell->half_sizes[k][place];
    }
    cell->stretches[place] = page->box.stretch;
}

void myr_cell_destroy(const myr_env *env, myr_store *store, myr_cell *cell) {
    for (uint32_t i = 0; i < cell->page_count; i++)
        myr_pages_retire(store, cell->pages[i]);
    if (cell->link) {
        *cell->link = cell->next;
        if (cell->next)
            cell->next->link = cell->link;
    }
    myr_tree_remove(&store->tree, cell->node);
    myr_free(env, cell);
}

myr_box myr_cell_box(const myr_cell *cell) {
    myr_box box = myr_box_empty();
    for (uint32_t i = 0; i < cell->page_count; i++)
        box = myr_box_union(&box, &cell->pages[i]->box);
    return box;
}
