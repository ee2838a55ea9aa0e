/* Ids, handles and edits. */
#include "space/store.h"

#include "space/cells.h"
#include "space/input.h"

/* Edits go a chunk at a time, so that the cache misses of scattered instances overlap. */
enum { CHUNK = 64 };

static uint32_t id_at(const myr_instance *handles, size_t index) {
    return handles ? handles[index].id : (uint32_t)index;
}

static myr_result reserve_plain(myr_env *env, myr_store *store, size_t ids) {
    myr_page *old = myr_store_editable_page(store);
    if (old && old->capacity >= ids)
        return MYR_OK;
    MYR_TRY(myr_pages_reserve(env, store, 1));
    const size_t grown = old ? MYR_MIN((size_t)old->capacity * 3 / 2, store->most) : 0;
    myr_page *page = old ? myr_page_clone(env, &store->layout, old, MYR_MAX(ids, grown), false)
                         : myr_page_create(env, &store->layout, ids, false);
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
    myr_page *page = myr_store_editable_page(store);
    for (uint32_t slot = 0; slot < page->capacity; slot++) {
        const myr_record record = myr_record_at(&store->layout, page, slot);
        myr_record_reset(&record, slot | MYR_HIDDEN, 0);
    }
    return MYR_OK;
}

void myr_store_free(const myr_env *env, myr_store *store) {
    myr_store_forget_changes(env, store);
    for (size_t i = 0; i < store->pages.count; i++)
        myr_free(env, store->pages.items[i]);
    for (size_t i = 0; i < store->tree.nodes.count; i++)
        myr_free(env, store->tree.nodes.items[i].leaf);
    myr_tree_free(env, &store->tree);
    myr_free(env, store->journal);
    myr_free(env, store->ids.items);
    myr_free(env, store->removed.items);
    myr_free(env, (void *)store->pages.items);
    myr_free(env, store->free_pages.items);
    myr_free(env, store->touched.items);
}

static myr_result reserve_journal(myr_env *env, myr_store *store, size_t more) {
    myr_page *old = store->journal;
    const size_t needed = (old ? old->count : 0) + more;
    if (old && old->capacity >= needed)
        return MYR_OK;
    if (needed > INT32_MAX)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "2^31 edits are waiting: begin a frame.");
    myr_page *journal = old ? myr_page_clone(env, &store->layout, old,
                                             MYR_MAX(needed, 2 * (size_t)old->count), true)
                            : myr_page_create(env, &store->layout, needed, true);
    if (!journal)
        return MYR_ERROR_MEMORY;
    myr_free(env, old);
    store->journal = journal;
    return MYR_OK;
}

/* Past this share of a plain page, one upload of its whole span beats many small ones. */
static bool touches_most(const myr_store *store, size_t count) {
    return store->gpu_capacity == 0 && count > store->ids.count / 8;
}

/* After this, editing `count` instances cannot fail. */
static myr_result reserve_edits(myr_env *env, myr_store *store, size_t count) {
    if (!myr_store_is_plain(store))
        return reserve_journal(env, store, count);
    return MYR_RESERVE_MORE(env, &store->touched, touches_most(store, count) ? 1 : count);
}

static void touch_plain(myr_store *store, const uint32_t *ids, size_t count, uint32_t columns,
                        bool widely) {
    for (size_t i = 0; !widely && i < count; i++) {
        myr_touch *last =
            store->touched.count ? &store->touched.items[store->touched.count - 1] : NULL;
        if (last && last->first + last->count == ids[i] && last->columns == columns)
            last->count++;
        else // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): reserve_edits made room
            MYR_PUSH(&store->touched) = (myr_touch){0, ids[i], 1, columns};
    }
}

static void touch_all_plain(myr_store *store, uint32_t columns) {
    for (size_t i = 0; i < store->touched.count; i++)
        columns |= store->touched.items[i].columns;
    store->touched.count = 0;
    MYR_PUSH(&store->touched) = (myr_touch){0, 0, (uint32_t)store->ids.count, columns};
}

myr_result myr_store_reserve(myr_env *env, myr_store *store, size_t count) {
    if (!myr_store_is_plain(store))
        return reserve_journal(env, store, count);
    MYR_TRY(MYR_RESERVE_MORE(env, &store->removed, count));
    return MYR_RESERVE_MORE(env, &store->touched, count + 1);
}

/* Gives each instance a record in myr_store_editable_page() that holds its latest state. */
static void open_records(myr_store *store, const myr_instance *handles, size_t first, size_t count,
                         uint32_t *indices) {
    for (size_t i = 0; i < count; i++)
        indices[i] = id_at(handles, first + i);
    if (myr_store_is_plain(store))
        return;
    myr_identity *ids = store->ids.items;
    for (size_t i = 0; i < count; i++)
        if (!ids[indices[i]].pending)
            MYR_PREFETCH(store->pages.items[ids[indices[i]].slot >> MYR_PAGE_BITS]);
    for (size_t i = 0; i < count; i++)
        if (!ids[indices[i]].pending)
            myr_record_prefetch(myr_store_slot(store, ids[indices[i]].slot));
    for (size_t i = 0; i < count; i++) {
        myr_identity *identity = &ids[indices[i]];
        if (!identity->pending) {
            identity->pending = ++store->journal->count;
            myr_record_copy(myr_store_entry(store, identity->pending - 1),
                            myr_store_slot(store, identity->slot));
        }
        indices[i] = identity->pending - 1;
    }
}

static myr_result check_handles(myr_env *env, const myr_store *store, const myr_instance *handles,
                                size_t count) {
    if (store->gpu_capacity > 0)
        return MYR_FAIL(env, MYR_ERROR_GPU_WRITTEN,
                        "The set is GPU-written: read and change it in a compute shader.");
    if (count > MYR_MAX_INSTANCES)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "Name at most %u instances in a call.",
                        MYR_MAX_INSTANCES);
    if (!handles && count <= store->count && store->count == store->ids.count)
        return MYR_OK;
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = id_at(handles, i);
        if (handles && i + CHUNK < count && handles[i + CHUNK].id < store->ids.count)
            MYR_PREFETCH(&store->ids.items[handles[i + CHUNK].id]);
        if (id >= store->ids.count || !myr_identity_lives(&store->ids.items[id]) ||
            (handles && handles[i].generation != store->ids.items[id].generation + store->salt))
            return MYR_FAIL(env, MYR_ERROR_HANDLE,
                            "Instance %llu of the call (id %u) was removed or is not this set's.",
                            (unsigned long long)i, id);
    }
    return MYR_OK;
}

static void note_mirrored_plain(myr_store *store, const myr_instances *input,
                                const uint32_t *indices, size_t count) {
    if (!(myr_input_columns(input) & 1u << MYR_COLUMN_SCALE))
        return;
    for (size_t i = 0; !store->has_mirrored && i < count; i++)
        myr_record_stretch(
            myr_record_at(&store->layout, myr_store_editable_page(store), indices[i]),
            &store->has_mirrored);
}

static uint32_t take_id(myr_store *store) {
    uint32_t id = store->first_free_id;
    if (id == MYR_NONE) {
        id = (uint32_t)store->ids.count;
        MYR_PUSH(&store->ids).generation = 0;
    } else {
        store->first_free_id = store->ids.items[id].slot;
    }
    myr_identity *identity = &store->ids.items[id];
    *identity = (myr_identity){MYR_NONE, 0, identity->generation + 1};
    store->count++;
    return id;
}

static size_t new_ids_for(const myr_store *store, size_t count) {
    for (uint32_t id = store->first_free_id; id != MYR_NONE && count > 0; count--)
        id = store->ids.items[id].slot;
    return count;
}

myr_result myr_store_add(myr_env *env, myr_store *store, const myr_instances *instances,
                         myr_instance *handles, uint32_t frame) {
    const size_t total = instances->count, new_ids = new_ids_for(store, total);
    if (new_ids > store->most - store->ids.count)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "The set holds at most %u instances: use more sets.",
                        store->most);
    myr_instances input;
    MYR_TRY(myr_input_check(env, &store->layout, instances, true, &input));
    if (total == 0)
        return MYR_OK;
    const bool plain = myr_store_is_plain(store), widely = touches_most(store, total);
    MYR_TRY(MYR_RESERVE_MORE(env, &store->ids, new_ids));
    MYR_TRY(reserve_edits(env, store, total));
    if (plain)
        MYR_TRY(reserve_plain(env, store, store->ids.count + new_ids));
    myr_page *page = myr_store_editable_page(store);
    for (size_t first = 0; first < total; first += CHUNK) {
        const size_t count = MYR_MIN(total - first, CHUNK);
        uint32_t indices[CHUNK];
        for (size_t i = 0; i < count; i++) {
            const uint32_t id = take_id(store);
            myr_identity *identity = &store->ids.items[id];
            if (!plain)
                identity->pending = ++page->count;
            indices[i] = plain ? id : identity->pending - 1;
            const myr_record record = myr_record_at(&store->layout, page, indices[i]);
            myr_record_reset(&record, id, frame);
            if (handles)
                handles[first + i] = myr_store_handle_of(store, id);
        }
        myr_input_write(&input, first, &store->layout, page, indices, count);
        if (plain) {
            note_mirrored_plain(store, &input, indices, count);
            touch_plain(store, indices, count, MYR_ALL_COLUMNS, widely);
        }
    }
    if (plain) {
        page->count = (uint32_t)store->ids.count;
        myr_pages_note_change(store, page);
        if (widely)
            touch_all_plain(store, MYR_ALL_COLUMNS);
    }
    return MYR_OK;
}

typedef struct edit {
    const myr_instances *input; /* or null, to set or clear MYR_HIDDEN */
    uint32_t frame, hidden;
} edit;

static void update_records(myr_store *store, const edit *change, size_t first,
                           const uint32_t *indices, size_t count) {
    const myr_instances *input = change->input;
    myr_page *page = myr_store_editable_page(store);
    const bool remembers =
        store->layout.size[MYR_COLUMN_PREVIOUS] > 0 && (myr_input_moves(input) || input->teleport);
    for (size_t i = 0; remembers && i < count; i++)
        (input->teleport ? myr_record_jump : myr_record_remember)(
            myr_record_at(&store->layout, page, indices[i]), change->frame);
    myr_input_write(input, first, &store->layout, page, indices, count);
    if (myr_store_is_plain(store))
        note_mirrored_plain(store, input, indices, count);
}

static myr_result apply(myr_env *env, myr_store *store, const myr_instance *handles, size_t total,
                        const edit *change) {
    if (total == 0)
        return MYR_OK;
    MYR_TRY(reserve_edits(env, store, total));
    const bool plain = myr_store_is_plain(store), widely = touches_most(store, total);
    const uint32_t columns =
        change->input ? myr_input_columns(change->input) : 1u << MYR_COLUMN_SCALE;
    for (size_t first = 0; first < total; first += CHUNK) {
        const size_t count = MYR_MIN(total - first, CHUNK);
        uint32_t indices[CHUNK];
        open_records(store, handles, first, count, indices);
        if (change->input)
            update_records(store, change, first, indices, count);
        for (size_t i = 0; !change->input && i < count; i++) {
            const myr_record record =
                myr_record_at(&store->layout, myr_store_editable_page(store), indices[i]);
            *myr_record_tag(record) = myr_record_id(record) | change->hidden;
        }
        if (plain)
            touch_plain(store, indices, count, columns, widely);
    }
    if (plain && widely)
        touch_all_plain(store, columns);
    return MYR_OK;
}

myr_result myr_store_update(myr_env *env, myr_store *store, const myr_instance *handles,
                            const myr_instances *instances, uint32_t frame) {
    myr_instances input;
    MYR_TRY(check_handles(env, store, handles, instances->count));
    MYR_TRY(myr_input_check(env, &store->layout, instances, false, &input));
    return apply(env, store, handles, input.count, &(edit){.input = &input, .frame = frame});
}

myr_result myr_store_hide(myr_env *env, myr_store *store, const myr_instance *handles, size_t count,
                          bool hidden) {
    MYR_TRY(check_handles(env, store, handles, count));
    return apply(env, store, handles, count, &(edit){.hidden = hidden ? MYR_HIDDEN : 0});
}

myr_result myr_store_remove(myr_env *env, myr_store *store, const myr_instance *handles,
                            size_t count) {
    MYR_TRY(check_handles(env, store, handles, count));
    if (myr_store_is_plain(store))
        MYR_TRY(MYR_RESERVE_MORE(env, &store->removed, count));
    MYR_TRY(apply(env, store, handles, count, &(edit){.hidden = MYR_HIDDEN}));
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = id_at(handles, i);
        if (!myr_identity_lives(&store->ids.items[id]))
            continue; /* named twice */
        store->ids.items[id].generation++;
        store->count--;
        if (myr_store_is_plain(store))
            MYR_PUSH(&store->removed) = id;
    }
    return MYR_OK;
}

static myr_record latest_record(const myr_store *store, uint32_t id) {
    const myr_identity *identity = &store->ids.items[id];
    if (myr_store_is_plain(store))
        return myr_record_at(&store->layout, myr_store_editable_page(store), id);
    return identity->pending ? myr_store_entry(store, identity->pending - 1)
                             : myr_store_slot(store, identity->slot);
}

myr_result myr_store_read(myr_env *env, const myr_store *store, const myr_instance *handles,
                          size_t count, myr_instance_state *states, void *custom) {
    MYR_TRY(check_handles(env, store, handles, count));
    const size_t size = store->layout.size[MYR_COLUMN_CUSTOM];
    for (size_t i = 0; i < count; i++) {
        const myr_record record = latest_record(store, id_at(handles, i));
        if (states)
            myr_record_read(record, &states[i]);
        if (custom)
            memcpy((uint8_t *)custom + i * size, myr_record_column(record, MYR_COLUMN_CUSTOM),
                   size);
    }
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
