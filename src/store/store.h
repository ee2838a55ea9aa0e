/* A set's instances on the CPU, with no GL.
 *
 * An edit that leaves an instance in its page is made in place, and can only widen bounds. The rest
 * wait in a journal for myr_store_commit, so the tree always covers what the GPU has. A plain store
 * has no cells, and one page. */
#ifndef MYR_STORE_STORE_H
#define MYR_STORE_STORE_H

#include "records/record.h"
#include "space/tree.h"

/* A ref names a record: it is a slot, or a journal entry with this bit. */
#define MYR_IN_JOURNAL 0x80000000u

typedef struct myr_identity {
    uint32_t ref;        /* of its latest record; in a free id, the next free one */
    uint32_t generation; /* odd while it lives */
} myr_identity;

/* Records that differ from the GPU's copy. */
typedef struct myr_touch {
    uint32_t page, first, count, columns;
} myr_touch;

typedef struct myr_store {
    myr_layout layout;
    uint32_t salt;         /* added to generations, so that another set's handles do not match */
    uint32_t most;         /* ids */
    uint32_t gpu_capacity; /* see myr_storage */
    uint32_t count;
    bool has_mirrored;
    MYR_LIST(myr_identity) ids;
    uint32_t first_free_id;
    myr_page *journal;
    uint32_t *left_slots;       /* for each entry, where its older record still is, or MYR_NONE */
    size_t journal_asked;       /* the most room reserved in it since the last commit */
    MYR_LIST(uint32_t) removed; /* a plain store's ids that the next commit frees */

    MYR_LIST(myr_page *) pages; /* by number; null where free */
    MYR_LIST(uint32_t) free_pages;
    myr_tree tree;
    myr_cell *worn;

    /* For whoever uploads: pages whose header changed, new and retired ones among them. */
    myr_page *changed, *last_changed;
    myr_page *postponed;   /* from this one on, they wait for a later frame */
    size_t retired_count;  /* in that chain */
    size_t rationed_bytes; /* of its first contents, that are still to go up */
    MYR_LIST(myr_touch) touched;
    uint32_t swept; /* the columns in which so much has changed that every page's go up */
} myr_store;

myr_result myr_store_init(myr_env *env, myr_store *store, const myr_storage *storage);
void myr_store_free(const myr_env *env, myr_store *store);

/* These behave as the myr_set_ functions do. `frame` is the one that will show the edit. */
myr_result myr_store_add(myr_env *env, myr_store *store, const myr_instances *instances,
                         myr_instance *handles, uint32_t frame);
myr_result myr_store_update(myr_env *env, myr_store *store, const myr_instance *handles,
                            const myr_instances *instances, uint32_t frame);
myr_result myr_store_hide(myr_env *env, myr_store *store, const myr_instance *handles, size_t count,
                          bool hidden);
myr_result myr_store_remove(myr_env *env, myr_store *store, const myr_instance *handles,
                            size_t count);
myr_result myr_store_read(myr_env *env, const myr_store *store, const myr_instance *handles,
                          size_t count, myr_instance_state *states, void *custom);
myr_result myr_store_handle(myr_env *env, const myr_store *store, uint32_t id,
                            myr_instance *handle);

/* After this, a removal cannot fail if it and the edits before it name `count` in all. */
myr_result myr_store_reserve(myr_env *env, myr_store *store, size_t count);

/* Places the journal's entries and tidies some worn cells. After a failure, what is left stays in
 * the journal. */
myr_result myr_store_commit(myr_env *env, myr_store *store);

/* Whether a commit has tidying to do even with no new edit. */
bool myr_store_untidy(const myr_store *store);

/* Postpones the new pages for which `budget` has no bytes left, and takes the rest out of it. Once
 * as much has gone as there was at the first call, nothing is, however many pages edits have made.
 */
void myr_store_ration_changes(myr_store *store, size_t *budget);

#define MYR_FOR_DUE_PAGES(page, store)                                                             \
    for (myr_page *page = (store)->changed; page != (store)->postponed; page = page->next_changed)

/* Frees the retired pages and starts a new record of changes, with what was postponed. */
void myr_store_forget_changes(const myr_env *env, myr_store *store);

static inline bool myr_store_is_plain(const myr_store *store) {
    return store->layout.format == MYR_FORMAT_PLAIN;
}

static inline bool myr_identity_lives(const myr_identity *identity) {
    return identity->generation % 2 == 1;
}

static inline myr_site myr_store_site(const myr_store *store, uint32_t slot) {
    return (myr_site){store->pages.items[slot >> MYR_PAGE_BITS], slot % MYR_PAGE_SIZE};
}

static inline myr_record myr_store_slot(const myr_store *store, uint32_t slot) {
    return myr_record_of(&store->layout, myr_store_site(store, slot));
}

static inline myr_record myr_store_entry(const myr_store *store, uint32_t entry) {
    return myr_record_at(&store->layout, store->journal, entry);
}

static inline myr_site myr_store_locate(const myr_store *store, uint32_t ref) {
    return ref & MYR_IN_JOURNAL ? (myr_site){store->journal, ref & ~MYR_IN_JOURNAL}
                                : myr_store_site(store, ref);
}

/* Of a plain store that has had instances. */
static inline myr_page *myr_store_plain_page(const myr_store *store) {
    return store->pages.items[0];
}

/* The page that is in no cell: the journal, or a plain store's. Null if there is none yet. */
static inline myr_page *myr_store_loose_page(const myr_store *store) {
    if (!myr_store_is_plain(store))
        return store->journal;
    return store->pages.count ? myr_store_plain_page(store) : NULL;
}

/* Whether the record's instance lives, and has no later state in the journal. */
static inline bool myr_store_is_latest(const myr_store *store, myr_record record) {
    const myr_identity *identity = &store->ids.items[myr_record_id(record)];
    return myr_identity_lives(identity) &&
           (record.page == store->journal ? identity->ref == (MYR_IN_JOURNAL | record.index)
                                          : !(identity->ref & MYR_IN_JOURNAL));
}

static inline myr_instance myr_store_handle_of(const myr_store *store, uint32_t id) {
    return (myr_instance){id, store->ids.items[id].generation + store->salt};
}

/* A journal entry is spent once a commit has dealt with it. */
static inline bool myr_store_entry_waits(const myr_store *store, uint32_t entry) {
    return store->ids.items[myr_record_id(myr_store_entry(store, entry))].ref ==
           (MYR_IN_JOURNAL | entry);
}

#endif
