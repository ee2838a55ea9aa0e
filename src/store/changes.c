#include "store/changes.h"

enum { SWEPT_SHARE = 8 }; /* past one in this many, one long upload beats many short ones */

myr_result myr_journal_reserve(myr_env *env, myr_store *store, size_t more) {
    myr_page *old = store->journal;
    const size_t needed = (old ? old->count : 0) + more;
    if (needed > INT32_MAX)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "2^31 edits are waiting: begin a frame.");
    store->journal_asked = MYR_MAX(store->journal_asked, needed);
    if (old && old->capacity >= needed)
        return MYR_OK;
    const size_t capacity =
        MYR_ROUND_UP(MYR_MAX(needed, old ? (size_t)old->capacity * 3 / 2 : 0), 4);
    uint32_t *left_slots = myr_realloc(env, store->left_slots, capacity, sizeof *left_slots);
    if (!left_slots)
        return MYR_ERROR_MEMORY;
    store->left_slots = left_slots;
    myr_page *journal = old ? myr_page_clone(env, &store->layout, old, capacity, true)
                            : myr_page_create(env, &store->layout, capacity, true, NULL);
    if (!journal)
        return MYR_ERROR_MEMORY;
    myr_page_free(env, old);
    store->journal = journal;
    return MYR_OK;
}

void myr_journal_free(const myr_env *env, myr_store *store) {
    myr_page_free(env, store->journal);
    myr_free(env, store->left_slots);
    store->journal = NULL;
    store->left_slots = NULL;
}

myr_result myr_touches_reserve(myr_env *env, myr_store *store, size_t count, uint32_t columns) {
    /* What the host's shader wrote is on the GPU alone, and a sweep would overwrite it. */
    if (store->gpu_capacity > 0 || store->touched.count + count <= store->ids.count / SWEPT_SHARE)
        return MYR_RESERVE_MORE(env, &store->touched, count);
    store->swept |= columns;
    while (store->touched.count > 0)
        store->swept |= store->touched.items[--store->touched.count].columns;
    return MYR_OK;
}

void myr_pages_note_change(myr_store *store, myr_page *page) {
    if (page->changed)
        return;
    page->changed = true;
    page->next_changed = NULL;
    *(store->changed ? &store->last_changed->next_changed : &store->changed) = page;
    store->last_changed = page;
}

void myr_store_ration_changes(myr_store *store, size_t *budget) {
    myr_page *page = store->changed;
    for (; page && *budget > 0; page = page->next_changed)
        if (!page->retired && !page->residence.filled)
            *budget -= MYR_MIN(*budget, page->capacity * myr_instance_size(&store->layout));
    store->postponed = page;
}

void myr_store_forget_changes(const myr_env *env, myr_store *store) {
    while (store->changed != store->postponed) {
        myr_page *page = store->changed;
        store->changed = page->next_changed;
        page->changed = false;
        page->residence.filled = true;
        if (page->retired)
            myr_page_free(env, page);
    }
    store->postponed = NULL;
    store->touched.count = store->swept = 0;
}
