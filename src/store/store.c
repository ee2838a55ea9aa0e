/* A store's life, its ids, and adding to it. */
#include "store/store.h"

#include "records/fields.h"
#include "records/pack.h"
#include "store/cells.h"

static myr_result reserve_plain(myr_env *env, myr_store *store, size_t ids) {
    myr_page *old = myr_store_loose_page(store);
    if (old && old->capacity >= ids)
        return MYR_OK;
    MYR_TRY(myr_pages_reserve(env, store, 1));
    const size_t grown = old ? MYR_MIN((size_t)old->capacity * 3 / 2, store->most) : 0;
    myr_page *page = old ? myr_page_clone(env, &store->layout, old, MYR_MAX(ids, grown), false)
                         : myr_page_create(env, &store->layout, ids, false, NULL);
    if (!page)
        return MYR_ERROR_MEMORY;
    if (old)
        myr_pages_retire(store, old);
    myr_pages_admit(store, page);
    return MYR_OK;
}

myr_result myr_store_init(myr_env *env, myr_store *store, const myr_storage *storage) {
    *store = (myr_store){
        .most = storage->gpu_capacity ? storage->gpu_capacity : MYR_MAX_INSTANCES,
        .gpu_capacity = storage->gpu_capacity,
        .first_free_id = MYR_NONE,
        .tree = myr_tree_make(),
    };
    MYR_TRY(myr_layout_make(env, storage, &store->layout));
    if (store->gpu_capacity == 0)
        return MYR_OK;
    /* The host's shader may write any column, and may show slots that it never wrote. */
    store->has_mirrored = true;
    MYR_TRY(reserve_plain(env, store, store->gpu_capacity));
    myr_page *page = myr_store_plain_page(store);
    for (uint32_t slot = 0; slot < page->capacity; slot++) {
        const myr_record record = myr_record_at(&store->layout, page, slot);
        myr_record_reset(record, slot | MYR_HIDDEN, 0);
    }
    return MYR_OK;
}

void myr_store_free(const myr_env *env, myr_store *store) {
    store->postponed = NULL;
    myr_store_forget_changes(env, store);
    for (size_t i = 0; i < store->pages.count; i++)
        myr_page_free(env, store->pages.items[i]);
    for (size_t i = 0; i < store->tree.nodes.count; i++)
        myr_free(env, store->tree.nodes.items[i].leaf);
    myr_tree_free(env, &store->tree);
    myr_journal_free(env, store);
    myr_free(env, store->ids.items);
    myr_free(env, store->removed.items);
    myr_free(env, (void *)store->pages.items);
    myr_free(env, store->free_pages.items);
    myr_free(env, store->touched.items);
}

static uint32_t take_id(myr_store *store) {
    uint32_t id = store->first_free_id;
    if (id == MYR_NONE) {
        id = (uint32_t)store->ids.count;
        MYR_PUSH(&store->ids).generation = 0;
    } else {
        store->first_free_id = store->ids.items[id].ref;
    }
    myr_identity *identity = &store->ids.items[id];
    *identity = (myr_identity){id, identity->generation + 1};
    store->count++;
    return id;
}

static size_t new_ids_for(const myr_store *store, size_t count) {
    for (uint32_t id = store->first_free_id; id != MYR_NONE && count > 0; count--)
        id = store->ids.items[id].ref;
    return count;
}

static myr_result reserve_adds(myr_env *env, myr_store *store, size_t count, size_t new_ids) {
    if (!myr_store_is_plain(store))
        return myr_journal_reserve(env, store, count);
    MYR_TRY(myr_touches_reserve(env, store, count, MYR_ALL_COLUMNS));
    return reserve_plain(env, store, store->ids.count + new_ids);
}

/* Into the journal, or a plain store's page. */
static void add_loose(myr_store *store, const myr_instances *input, myr_instance *handles,
                      uint32_t frame) {
    const bool plain = myr_store_is_plain(store);
    myr_page *page = plain ? myr_store_plain_page(store) : store->journal;
    myr_pack pack;
    for (size_t first = 0; first < input->count; first += MYR_PACK_SIZE) {
        pack.count = MYR_MIN(input->count - first, MYR_PACK_SIZE);
        for (size_t i = 0; i < pack.count; i++) {
            const uint32_t id = take_id(store);
            pack.picks[i] = (uint32_t)(first + i);
            pack.sites[i] = plain ? (myr_site){page, id} : myr_journal_push(store, id, MYR_NONE);
            if (plain)
                myr_store_touch(store, 0, id, MYR_ALL_COLUMNS);
            const myr_record record = myr_record_of(&store->layout, pack.sites[i]);
            myr_record_reset(record, id, frame);
            if (handles)
                handles[first + i] = myr_store_handle_of(store, id);
        }
        myr_pack_write(input, &store->layout, &pack);
        if (plain && !store->has_mirrored)
            store->has_mirrored = myr_pack_mirrors(input, &store->layout, &pack);
    }
    if (plain) {
        page->count = (uint32_t)store->ids.count;
        myr_pages_note_change(store, page);
    }
}

/* No frame has seen the store's tree yet, so the instances can go straight to their pages. */
static myr_result add_first(myr_env *env, myr_store *store, const myr_instances *input,
                            myr_instance *handles, uint32_t frame) {
    MYR_TRY(myr_cells_sort_input(env, store, input, frame));
    store->ids.count = store->count = (uint32_t)input->count;
    for (uint32_t id = 0; handles && id < store->count; id++)
        handles[id] = myr_store_handle_of(store, id);
    return MYR_OK;
}

myr_result myr_store_add(myr_env *env, myr_store *store, const myr_instances *instances,
                         myr_instance *handles, uint32_t frame) {
    const size_t count = instances->count, new_ids = new_ids_for(store, count);
    if (new_ids > store->most - store->ids.count)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "The set holds at most %u instances: use more sets.",
                        store->most);
    myr_instances input;
    MYR_TRY(myr_input_check(env, &store->layout, instances, true, &input));
    if (count == 0)
        return MYR_OK;
    MYR_TRY(MYR_RESERVE_MORE(env, &store->ids, new_ids));
    if (store->ids.count == 0 && count >= MYR_LEAST_BULK && !myr_store_is_plain(store))
        return add_first(env, store, &input, handles, frame);
    MYR_TRY(reserve_adds(env, store, count, new_ids));
    add_loose(store, &input, handles, frame);
    return MYR_OK;
}

myr_result myr_store_handle(myr_env *env, const myr_store *store, uint32_t id,
                            myr_instance *handle) {
    if (store->gpu_capacity > id) {
        *handle = (myr_instance){id, 1 + store->salt};
        return MYR_OK;
    }
    if (id >= store->ids.count || !myr_identity_lives(&store->ids.items[id]))
        return MYR_FAIL(env, MYR_ERROR_HANDLE, "No instance of the set has id %u now.", id);
    *handle = myr_store_handle_of(store, id);
    return MYR_OK;
}
