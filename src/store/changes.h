/* Room for a store's edits, and the record of what they leave to upload. */
#ifndef MYR_STORE_CHANGES_H
#define MYR_STORE_CHANGES_H

#include "store/store.h"

myr_result myr_journal_reserve(myr_env *env, myr_store *store, size_t more);
void myr_journal_free(const myr_env *env, myr_store *store);

/* Gives the id an entry, in reserved room, as its latest record. The caller fills it. */
static inline myr_site myr_journal_push(myr_store *store, uint32_t id, uint32_t left_slot) {
    const uint32_t entry = store->journal->count++;
    store->left_slots[entry] = left_slot;
    store->ids.items[id].ref = MYR_IN_JOURNAL | entry;
    return (myr_site){store->journal, entry};
}

/* After this, `count` records can be touched. If they are many, these columns are swept instead. */
myr_result myr_touches_reserve(myr_env *env, myr_store *store, size_t count, uint32_t columns);

static inline void myr_store_touch(myr_store *store, uint32_t page, uint32_t index,
                                   uint32_t columns) {
    if (!(columns & ~store->swept))
        return;
    myr_touch *next = store->touched.items + store->touched.count;
    if (store->touched.count > 0 && next[-1].page == page &&
        next[-1].first + next[-1].count == index && next[-1].columns == columns)
        next[-1].count++;
    else
        MYR_PUSH(&store->touched) = (myr_touch){page, index, 1, columns};
}

/* The page's header is to be uploaded. */
void myr_pages_note_change(myr_store *store, myr_page *page);

#endif
