/* What is done to a store's instances by handle. */
#include "records/pack.h"
#include "store/cells.h"

enum { LOOK_AHEAD = 48 };

typedef struct edit {
    const myr_instance *handles;
    const myr_instances *input; /* or null, to hide or show */
    uint32_t frame, columns;
    bool hidden, removes;
    bool moves, reshapes; /* the last: it may change how far one reaches, or make it irregular */
} edit;

/* A pack's records, and those of them whose pages may have to widen. */
typedef struct opened {
    myr_pack pack;
    uint8_t widening[MYR_PACK_SIZE];
    size_t widening_count;
} opened;

static uint32_t id_at(const myr_instance *handles, size_t index) {
    return handles ? handles[index].id : (uint32_t)index;
}

static size_t first_dead(const myr_store *store, size_t count) {
    size_t id = 0;
    while (id < count && id < store->ids.count && myr_identity_lives(&store->ids.items[id]))
        id++;
    return id;
}

static size_t first_stale(const myr_store *store, const myr_instance *handles, size_t count) {
    const myr_identity *ids = store->ids.items;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) /* it may be any number */
            MYR_PREFETCH((const void *)((uintptr_t)ids + handles[i + LOOK_AHEAD].id * sizeof *ids));
        if (handles[i].id >= store->ids.count || !myr_identity_lives(&ids[handles[i].id]) ||
            handles[i].generation != ids[handles[i].id].generation + store->salt)
            return i;
    }
    return count;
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
    const size_t stale = handles ? first_stale(store, handles, count) : first_dead(store, count);
    if (stale < count)
        return MYR_FAIL(env, MYR_ERROR_HANDLE,
                        "Instance %llu of the call (id %u) was removed or is not this set's.",
                        (unsigned long long)stale, id_at(handles, stale));
    return MYR_OK;
}

/* Those that the edit writes, or reads to remember a transform. */
static uint32_t columns_beyond_place(const edit *change) {
    const bool remembers = change->columns & 1u << MYR_COLUMN_PREVIOUS;
    return (change->columns | (uint32_t)remembers << MYR_COLUMN_DETAILS) &
           ~(1u << MYR_COLUMN_PLACE);
}

static void open_plain(myr_store *store, const edit *change, myr_pack *pack) {
    myr_page *page = myr_store_plain_page(store);
    for (size_t i = 0; i < pack->count; i++)
        pack->sites[i] = (myr_site){page, id_at(change->handles, pack->picks[i])};
    for (size_t i = 0; change->handles && i < pack->count; i++)
        myr_site_prefetch(&store->layout, pack->sites[i],
                          columns_beyond_place(change) | 1u << MYR_COLUMN_PLACE);
    for (size_t i = 0; change->columns & ~store->swept && i < pack->count; i++)
        myr_store_touch(store, 0, pack->sites[i].index, change->columns);
}

/* Not on its faces, which are rounded outwards, perhaps beyond what a compact cell reaches. */
static inline bool well_inside(const myr_box *box, const void *floats) {
    for (size_t k = 0; k < 3; k++) {
        float value = 0;
        memcpy(&value, (const char *)floats + k * sizeof value, sizeof value);
        if (!(value > box->min[k] && value < box->max[k]))
            return false;
    }
    return true;
}

typedef enum fate { STAYS, WIDENS, LEAVES } fate;

static fate fate_of(const myr_store *store, const edit *change, const myr_page *page, size_t pick) {
    double position[3];
    if (change->removes)
        return LEAVES;
    if (!change->moves)
        return change->reshapes ? WIDENS : STAYS;
    myr_input_position(change->input, pick, position);
    if (myr_box_holds(&page->box, position) && myr_cell_reaches(store, page->cell, position))
        return change->reshapes ? WIDENS : STAYS;
    return myr_page_may_keep(store, page, position) ? WIDENS : LEAVES;
}

/* Returns whether the record stays in its page. */
static MYR_NO_INLINE bool open_doubtful(myr_store *store, const edit *change, opened *open,
                                        size_t i) {
    const myr_site site = open->pack.sites[i];
    const uint32_t id = id_at(change->handles, open->pack.picks[i]);
    const fate coming = fate_of(store, change, site.page, open->pack.picks[i]);
    if (coming != STAYS)
        MYR_PREFETCH(myr_record_of(&store->layout, site).details);
    if (coming == WIDENS)
        open->widening[open->widening_count++] = (uint8_t)i;
    if (coming == LEAVES)
        open->pack.sites[i] = myr_journal_push(store, id, store->ids.items[id].ref);
    return coming != LEAVES;
}

/* Each step needs what the one before it fetched. */
static inline void look_ahead(const myr_store *store, const myr_instance *handles, size_t pick) {
    MYR_PREFETCH(&store->ids.items[id_at(handles, pick + LOOK_AHEAD)]);
    const uint32_t ref = store->ids.items[id_at(handles, pick + LOOK_AHEAD / 2)].ref;
    MYR_PREFETCH(myr_store_locate(store, ref).page);
}

/* Finds each instance's latest record. One that must leave its page gets a journal entry. */
static MYR_INLINE void find_records(myr_store *restrict store, const edit *restrict change,
                                    opened *restrict open, const myr_instance *handles,
                                    bool looks_ahead, bool quick) {
    const uint32_t columns = change->columns, first = open->pack.picks[0];
    const uint32_t fetched = columns_beyond_place(change);
    const size_t touch_step = columns & ~store->swept && !change->removes;
    const myr_array positions = quick ? change->input->positions : (myr_array){0};
    myr_touch unwanted, *const touches =
                            touch_step ? store->touched.items + store->touched.count : &unwanted;
    myr_touch *touch = touches;
    for (size_t i = 0, count = open->pack.count; i < count; i++) {
        if (looks_ahead)
            look_ahead(store, handles, first + i);
        const uint32_t ref = store->ids.items[id_at(handles, first + i)].ref;
        const myr_site site = open->pack.sites[i] = myr_store_locate(store, ref);
        if (ref & MYR_IN_JOURNAL)
            continue;
        MYR_PREFETCH(site.page->places + (size_t)4 * site.index);
        myr_site_prefetch(&store->layout, site, fetched);
        if ((quick && well_inside(&site.page->box, myr_element(&positions, first + i))) ||
            open_doubtful(store, change, open, i)) {
            *touch = (myr_touch){ref >> MYR_PAGE_BITS, site.index, 1, columns};
            touch += touch_step;
        }
    }
    store->touched.count += (size_t)(touch - touches);
}

/* New entries are filled last, once the fetches have had time. The commonest edit gets a loop of
 * its own. */
static MYR_NO_INLINE void open_in_cells(myr_store *store, const edit *change, opened *open,
                                        bool looks_ahead) {
    const uint32_t first_entry = store->journal->count;
    const bool quick = change->moves && !change->reshapes && change->input->positions.data;
    if (change->handles && looks_ahead && quick)
        find_records(store, change, open, change->handles, true, true);
    else
        find_records(store, change, open, change->handles, looks_ahead, quick);
    for (uint32_t entry = first_entry; entry < store->journal->count; entry++)
        myr_record_copy(myr_store_entry(store, entry),
                        myr_store_slot(store, store->left_slots[entry]));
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
    for (size_t first = 0; first < count; first += MYR_PACK_SIZE) {
        open.pack.count = MYR_MIN(count - first, MYR_PACK_SIZE);
        open.widening_count = 0;
        for (size_t i = 0; i < open.pack.count; i++)
            open.pack.picks[i] = (uint32_t)(first + i);
        if (myr_store_is_plain(store))
            open_plain(store, change, &open.pack);
        else
            open_in_cells(store, change, &open, first + MYR_PACK_SIZE + LOOK_AHEAD <= count);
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
                 &(edit){handles, &input, frame, myr_pack_columns(&input, &store->layout),
                         .moves = myr_input_has_positions(&input),
                         .reshapes = myr_input_reshapes(&input)});
}

static uint32_t tag_columns(const myr_store *store) {
    return 1u << myr_tag_column(store->layout.format);
}

myr_result myr_store_hide(myr_env *env, myr_store *store, const myr_instance *handles, size_t count,
                          bool hidden) {
    MYR_TRY(check_handles(env, store, handles, count));
    return apply(env, store, count,
                 &(edit){handles, .columns = tag_columns(store), hidden, .reshapes = hidden});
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
    if (myr_store_is_plain(store))
        return myr_record_at(&store->layout, myr_store_plain_page(store), id);
    return myr_record_of(&store->layout, myr_store_locate(store, store->ids.items[id].ref));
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
