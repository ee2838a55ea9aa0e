#include "store/cells.h"

enum { WINDOW_GRAIN = 1 << MYR_WINDOW_BITS };

myr_result myr_pages_reserve(myr_env *env, myr_store *store, size_t more) {
    const size_t total = MYR_MAX(store->pages.count - store->free_pages.count + more, 1);
    if (total >= MYR_IN_JOURNAL >> MYR_PAGE_BITS)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "The set needs over 2^23 pages: split it, or raise its `position_step`.");
    MYR_TRY(MYR_RESERVE(env, &store->pages, total));
    return MYR_RESERVE(env, &store->free_pages, total);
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
    store->retired_count++;
    myr_pages_note_change(store, page);
}

myr_cell *myr_cell_create(myr_env *env, const myr_store *store, const double min[3],
                          const double max[3]) {
    myr_cell *cell = myr_alloc_zeroed(env, 1, sizeof *cell);
    for (int k = 0; cell && k < 3; k++) {
        const double middle = (min[k] + max[k]) / 2;
        cell->boxes.origin[k] = (float)middle;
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
    cell->headers[place] = (uint16_t)page->residence.headers.first;
    cell->counts[place] = (uint16_t)page->count;
    if (cell->blocks[place] != page->residence.block || cell->block != page->residence.block) {
        cell->block = cell->blocks[place] = page->residence.block;
        cell->split = false;
        for (uint32_t p = 0; p < cell->page_count; p++)
            cell->split |= cell->blocks[p] != cell->block;
    }
    cell->irregular = (cell->irregular & ~(1u << place)) | (uint32_t)page->irregular << place;
    cell->for_strays = (cell->for_strays & ~(1u << place)) | (uint32_t)page->strays << place;
    myr_box_row_put(&cell->boxes, place, &page->box);
}

bool myr_page_may_keep(const myr_store *store, const myr_page *page, const double position[3]) {
    const myr_box *home =
        page->strays ? &store->tree.nodes.items[page->cell->node].box : &page->home;
    return myr_box_holds(home, position) && myr_cell_reaches(store, page->cell, position);
}

void myr_page_include(myr_store *store, myr_page *page, myr_site site) {
    const myr_record record = myr_record_of(&store->layout, site);
    double position[3];
    bool mirrored = false;
    myr_record_position(record, position);
    const float stretch = myr_record_stretch(record, &mirrored);
    const bool irregular = mirrored || myr_record_hidden(record);
    store->has_mirrored |= mirrored;
    if (myr_box_holds(&page->box, position) && stretch <= page->box.stretch &&
        (page->irregular || !irregular))
        return;
    myr_box_add(&page->box, position);
    page->box.stretch = MYR_MAX(page->box.stretch, stretch);
    page->irregular |= irregular;
    myr_pages_note_change(store, page);
    myr_cell_attach(page->cell, page, page->place);
    const myr_box *known = &store->tree.nodes.items[page->cell->node].box;
    if (!myr_box_holds(known, position) || stretch > known->stretch)
        myr_tree_widen(&store->tree, page->cell->node, &page->box);
}

void myr_cell_destroy(const myr_env *env, myr_store *store, myr_cell *cell) {
    for (uint32_t i = 0; i < cell->page_count; i++)
        myr_pages_retire(store, cell->pages[i]);
    if (cell->link)
        MYR_UNLINK(cell, next, link);
    myr_tree_remove(&store->tree, cell->node);
    myr_free(env, cell);
}

myr_box myr_cell_box(const myr_cell *cell) {
    myr_box box = myr_box_empty();
    for (uint32_t i = 0; i < cell->page_count; i++)
        box = myr_box_union(&box, &cell->pages[i]->box);
    return box;
}
