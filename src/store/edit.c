/* What is done to a store's instances by handle. */
#include "records/pack.h"
#include "store/cells.h"

enum { LOOK_AHEAD = 32 };

typedef struct edit {
    const myr_instance *handles;
    const myr_instances *input; /* or null, to hide or show */
    uint32_t frame, columns;
    bool hidden, removes;
} edit;

/* A pack's records, and those of them that need more than writing. */
typedef struct opened {
    myr_pack pack;
    uint8_t widening[MYR_PACK_SIZE];
    size_t widening_count, total;
} opened;

static uint32_t id_at(const myr_instance *handles, size_t index) {
    return handles ? handles[index].id : (uint32_t)index;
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
        if (handles && i + LOOK_AHEAD < count && handles[i + LOOK_AHEAD].id < store->ids.count)
            MYR_PREFETCH(&store->ids.items[handles[i + LOOK_AHEAD].id]);
        if (id >= store->ids.count || !myr_identity_lives(&store->ids.items[id]) ||
            (handles && handles[i].generation != store->ids.items[id].generation + store->salt))
            return MYR_FAIL(env, MYR_ERROR_HANDLE,
                            "Instance %llu of the call (id %u) was removed or is not this set's.",
                            (unsigned long long)i, id);
    }
    return MYR_OK;
}

static void open_plain(myr_store *store, const edit *change, myr_pack *pack) {
    myr_page *page = myr_store_plain_page(store);
    for (size_t i = 0; i < pack->count; i++)
        pack->sites[i] = (myr_site){page, id_at(change->handles, pack->picks[i])};
    for (size_t i = 0; change->columns & ~store->swept && i < pack->count; i++)
        myr_store_touch(store, 0, pack->sites[i].index, change->columns);
}

typedef enum fate { STAYS, WIDENS, LEAVES } fate;

static inline fate fate_of(const myr_store *store, const myr_page *page, const myr_instances *input,
                           size_t pick) {
    double position[3];
    myr_input_position(input, pick, position);
    if (myr_box_holds(&page->box, position) && (store->layout.format != MYR_FORMAT_COMPACT ||
                                                myr_cell_reaches(store, page->cell, position)))
        return STAYS;
    return myr_page_may_keep(store, page, position) ? WIDENS : LEAVES;
}

/* Each step needs what the last one fetched, and short loops keep many fetches in flight. */
static void fetch_records(const myr_store *restrict store, const edit *restrict change,
                          myr_pack *restrict pack) {
    uint32_t slots[MYR_PACK_SIZE];
    for (size_t i = 0; i < pack->count; i++)
        slots[i] = store->ids.items[id_at(change->handles, pack->picks[i])].slot;
    for (size_t i = 0; i < pack->count; i++) {
        pack->sites[i] =
            slots[i] == MYR_NONE ? (myr_site){store->journal} : myr_store_site(store, slots[i]);
        MYR_PREFETCH(pack->sites[i].page);
    }
    for (size_t i = 0; i < pack->count; i++)
        MYR_PREFETCH(pack->sites[i].page->places + (size_t)4 * pack->sites[i].index);
}

/* Finds each instance's latest record. One that must leave its page gets a journal entry, which is
 * filled once the fetches have had time. */
static void open_in_cells(myr_store *restrict store, const edit *restrict change,
                          opened *restrict open) {
    const bool moves = change->input && myr_input_has_positions(change->input);
    const bool reshapes = change->input ? myr_input_reshapes(change->input) : change->hidden;
    const uint32_t first_entry = store->journal->count;
    uint32_t left_slots[MYR_PACK_SIZE];
    fetch_records(store, change, &open->pack);
    for (size_t i = 0; i < open->pack.count; i++) {
        myr_identity *identity = &store->ids.items[id_at(change->handles, open->pack.picks[i])];
        const size_t next = MYR_MIN(open->pack.picks[i] + MYR_PACK_SIZE, open->total - 1);
        MYR_PREFETCH(&store->ids.items[id_at(change->handles, next)]);
        if (!identity->pending) {
            const myr_site site = open->pack.sites[i];
            const myr_record record = myr_record_of(&store->layout, site);
            const fate coming = change->removes ? LEAVES
                                : moves
                                    ? fate_of(store, site.page, change->input, open->pack.picks[i])
                                    : STAYS;
            if (coming == LEAVES || change->columns & 1u << MYR_COLUMN_DETAILS)
                MYR_PREFETCH(record.details);
            if (coming != LEAVES) {
                myr_store_touch(store, identity->slot >> MYR_PAGE_BITS, site.index,
                                change->columns);
                if (coming == WIDENS || reshapes)
                    open->widening[open->widening_count++] = (uint8_t)i;
                continue;
            }
            left_slots[store->journal->count - first_entry] = identity->slot;
            identity->pending = ++store->journal->count;
        }
        open->pack.sites[i] = (myr_site){store->journal, identity->pending - 1};
    }
    for (uint32_t entry = first_entry; entry < store->journal->count; entry++)
        myr_record_copy(myr_store_entry(store, entry),
                        myr_store_slot(store, left_slots[entry - first_entry]));
}

static void update_records(myr_store *store, const edit *change, const myr_pack *pack) {
    const myr_instances *input = change->input;
    for (size_t i = 0; change->columns & 1u << MYR_COLUMN_PREVIOUS && i < pack->count; i++)
        (input->teleport ? myr_record_jump : myr_record_remember)(
            myr_record_of(&store->layout, pack->sites[i]), change->frame);
    myr_pack_write(input, &store->layout, pack);
    if (myr_store_is_plain(store) && !store->has_mirrored)
        store->has_mirrored = myr_pack_mirrors(input, &store->layout, pack);
}

static myr_result apply(myr_env *env, myr_store *store, size_t count, const edit *change) {
    if (count == 0)
        return MYR_OK;
    if (!myr_store_is_plain(store))
        MYR_TRY(myr_journal_reserve(env, store, count));
    if (myr_store_is_plain(store) || !change->removes)
        MYR_TRY(myr_touches_reserve(env, store, count, change->columns));
    opened open;
    open.total = count;
    for (size_t first = 0; first < count; first += MYR_PACK_SIZE) {
        open.pack.count = MYR_MIN(count - first, MYR_PACK_SIZE);
        open.widening_count = 0;
        for (size_t i = 0; i < open.pack.count; i++)
            open.pack.picks[i] = (uint32_t)(first + i);
        if (myr_store_is_plain(store))
            open_plain(store, change, &open.pack);
        else
            open_in_cells(store, change, &open);
        if (change->input)
            update_records(store, change, &open.pack);
        for (size_t i = 0; !change->input && i < open.pack.count; i++)
            myr_record_hide(myr_record_of(&store->layout, open.pack.sites[i]), change->hidden);
        for (size_t i = 0; i < open.widening_count; i++) {
            const myr_site site = open.pack.sites[open.widening[i]];
            myr_page_include(store, site.page, site);
        }
    }
    return MYR_OK;
}

myr_result myr_store_update(myr_env *env, myr_store *store, const myr_instance *handles,
                            const myr_instances *instances, uint32_t frame) {
    myr_instances input;
    MYR_TRY(check_handles(env, store, handles, instances->count));
    MYR_TRY(myr_input_check(env, &store->layout, instances, false, &input));
    return apply(env, store, input.count,
                 &(edit){handles, &input, frame, myr_pack_columns(&input, &store->layout)});
}

static uint32_t tag_columns(const myr_store *store) {
    return 1u << myr_tag_column(store->layout.format);
}

myr_result myr_store_hide(myr_env *env, myr_store *store, const myr_instance *handles, size_t count,
                          bool hidden) {
    MYR_TRY(check_handles(env, store, handles, count));
    return apply(env, store, count, &(edit){handles, .columns = tag_columns(store), hidden});
}

myr_result myr_store_reserve(myr_env *env, myr_store *store, size_t count) {
    if (myr_store_is_plain(store))
        MYR_TRY(MYR_RESERVE_MORE(env, &store->removed, count));
    else
        MYR_TRY(myr_journal_reserve(env, store, count));
    return MYR_RESERVE_MORE(env, &store->touched, count);
}

myr_result myr_store_remove(myr_env *env, myr_store *store, const myr_instance *handles,
                            size_t count) {
    MYR_TRY(check_handles(env, store, handles, count));
    if (myr_store_is_plain(store))
        MYR_TRY(MYR_RESERVE_MORE(env, &store->removed, count));
    MYR_TRY(
        apply(env, store, count,
              &(edit){handles, .columns = tag_columns(store), .hidden = true, .removes = true}));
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
        return myr_record_at(&store->layout, myr_store_plain_page(store), id);
    return identity->pending ? myr_store_entry(store, identity->pending - 1)
                             : myr_store_slot(store, identity->slot);
}

myr_result myr_store_read(myr_env *env, const myr_store *store, const myr_instance *handles,
                          size_t count, myr_instance_state *states, void *custom) {
    MYR_TRY(check_handles(env, store, handles, count));
    const size_t size = store->layout.size[MYR_COLUMN_CUSTOM];
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            myr_record_prefetch(latest_record(store, id_at(handles, i + LOOK_AHEAD)));
        const myr_record record = latest_record(store, id_at(handles, i));
        if (states)
            myr_record_read(record, &states[i]);
        if (custom)
            memcpy((uint8_t *)custom + i * size, myr_record_column(record, MYR_COLUMN_CUSTOM),
                   size);
    }
    return MYR_OK;
}
