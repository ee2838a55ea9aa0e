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

static size_t bytes_to_upload(const myr_store *store, const myr_page *page) {
    return page->retired || page->residence.filled
               ? 0
               : page->capacity * myr_instance_size(&store->layout);
}

/* So that their memory is freed at once. */
static void bring_retired_forward(myr_store *store) {
    size_t left = store->retired_count;
    for (myr_page *before = NULL, *page = store->changed; page && left > 0;) {
        myr_page *next = page->next_changed;
        left -= page->retired;
        if (page->retired && before) {
            before->next_changed = next;
            store->last_changed = next ? store->last_changed : before;
            page->next_changed = store->changed;
            store->changed = page;
        } else {
            before = page;
        }
        page = next;
    }
}

void myr_store_ration_changes(myr_store *store, size_t *budget) {
    bring_retired_forward(store);
    myr_page *page = store->changed;
    const bool first_call = store->rationed_bytes == 0;
    for (const myr_page *any = page; first_call && any; any = any->next_changed)
        store->rationed_bytes += bytes_to_upload(store, any);
    for (; page && (*budget > 0 || store->rationed_bytes == 0 || page->retired);
         page = page->next_changed) {
        *budget -= MYR_MIN(*budget, bytes_to_upload(store, page));
        store->rationed_bytes -= MYR_MIN(store->rationed_bytes, bytes_to_upload(store, page));
    }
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
    store->retired_count = store->touched.count = 0;
    store->swept = 0;
}
