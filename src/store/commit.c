/* Moves the journal into the cells, at a cost that follows the size of the journal. */
#include "store/cells.h"
#include "store/homes.h"

enum {
    FIRST_STRAY_CAPACITY = 16,
    TIDY_PER_CHANGE = 8, /* instances sorted again for each one that came or went */
    SMALL_JOURNAL = 64,
    LOOK_AHEAD = 8,
    ARRIVALS_AT_ONCE = 32,
    MOST_MERGED = 32,
};

static void touch(myr_store *store, myr_record record) {
    if (record.page->residence.filled)
        myr_store_touch(store, record.page->number, record.index, MYR_ALL_COLUMNS);
}

static void note_wear(myr_store *store, myr_cell *cell) {
    const bool loose = cell->strays > cell->count / 4 + 32;
    const bool empty = cell->capacity > cell->count + cell->count / 2 + 64;
    if (!cell->link && (loose || empty))
        MYR_LINK(&store->worn, cell, next, link);
}

static void set_count(myr_store *store, myr_page *page, uint32_t count) {
    page->cell->count += count - page->count;
    page->count = count;
    page->cell->counts[page->place] = (uint16_t)count;
    myr_pages_note_change(store, page);
    note_wear(store, page->cell);
}

static inline void write_record(myr_store *store, myr_record to, myr_record from) {
    myr_record_copy(to, from);
    touch(store, to);
    myr_page_include(store, to.page, (myr_site){from.page, from.index});
}

/* The page's last instance fills the gap. */
static void take_out(const myr_env *env, myr_store *store, uint32_t slot) {
    const myr_record gap = myr_store_slot(store, slot);
    myr_page *page = gap.page;
    myr_cell *cell = page->cell;
    const myr_record last = myr_record_at(&store->layout, page, page->count - 1);
    if (last.index != gap.index) {
        myr_record_copy(gap, last);
        uint32_t *ref = &store->ids.items[myr_record_id(gap)].ref;
        *(*ref & MYR_IN_JOURNAL ? &store->left_slots[*ref & ~MYR_IN_JOURNAL] : ref) = slot;
        touch(store, gap);
    }
    set_count(store, page, page->count - 1);
    if (cell->count == 0) {
        myr_cell_destroy(env, store, cell);
    } else if (page->count == 0) {
        cell->capacity -= page->capacity;
        myr_cell_attach(cell, cell->pages[--cell->page_count], page->place);
        myr_pages_retire(store, page);
    }
}

static void free_id(myr_store *store, uint32_t id) {
    store->ids.items[id].ref = store->first_free_id;
    store->first_free_id = id;
}

typedef struct homeless {
    size_t count, departures;
    myr_extent extent;
} homeless;

/* Null if the entry has no older record. */
static myr_page *page_left_by(const myr_store *store, uint32_t entry) {
    return entry < store->journal->count && store->left_slots[entry] != MYR_NONE
               ? myr_store_site(store, store->left_slots[entry]).page
               : NULL;
}

/* Each step needs what the one before it fetched. */
static void look_ahead(const myr_store *store, uint32_t entry) {
    myr_page *page = page_left_by(store, entry + 3 * LOOK_AHEAD);
    if (page) {
        MYR_PREFETCH(page);
        MYR_PREFETCH(&page->home);
    }
    if ((page = page_left_by(store, entry + 2 * LOOK_AHEAD))) {
        MYR_PREFETCH(page->cell);
        MYR_PREFETCH(&page->cell->counts[page->place]);
        MYR_PREFETCH(&page->cell->link);
        myr_record_prefetch(myr_record_at(&store->layout, page, page->count - 1));
        myr_record_prefetch(myr_store_slot(store, store->left_slots[entry + 2 * LOOK_AHEAD]));
    }
    if ((page = page_left_by(store, entry + LOOK_AHEAD))) {
        MYR_PREFETCH(&store->ids.items[myr_record_id(myr_store_entry(store, entry + LOOK_AHEAD))]);
        MYR_PREFETCH(
            &store->ids.items[myr_record_id(myr_record_at(&store->layout, page, page->count - 1))]);
    }
}

/* Takes out what was removed or has left its page. What came back is put where it was. */
static homeless take_out_leavers(const myr_env *env, myr_store *store) {
    homeless rest = {.extent = myr_extent_empty()};
    for (uint32_t entry = 0; entry < store->journal->count; entry++) {
        look_ahead(store, entry);
        const myr_record edited = myr_store_entry(store, entry);
        const uint32_t id = myr_record_id(edited);
        myr_identity *identity = &store->ids.items[id];
        if (identity->ref != (MYR_IN_JOURNAL | entry))
            continue;
        const bool lives = myr_identity_lives(identity);
        double position[3];
        myr_record_position(edited, position);
        const uint32_t slot = store->left_slots[entry];
        store->left_slots[entry] = MYR_NONE;
        if (slot != MYR_NONE) {
            const myr_record placed = myr_store_slot(store, slot);
            if (lives && myr_page_may_keep(store, placed.page, position)) {
                write_record(store, placed, edited);
                identity->ref = slot;
                continue;
            }
            take_out(env, store, slot);
            rest.departures++;
        }
        if (lives) {
            rest.count++;
            myr_extent_add(&rest.extent, position);
        } else {
            free_id(store, id);
        }
    }
    return rest;
}

/* Gives the cell a new page of strays, or a larger one in place of `full`. */
static myr_result make_room(myr_env *env, myr_store *store, myr_cell *cell, myr_page *full,
                            myr_page **page) {
    MYR_TRY(myr_pages_reserve(env, store, 1));
    *page = full ? myr_page_clone(env, &store->layout, full, 2 * (size_t)full->capacity, false)
                 : myr_page_create(env, &store->layout, FIRST_STRAY_CAPACITY, false, NULL);
    if (!*page)
        return MYR_ERROR_MEMORY;
    (*page)->strays = true;
    cell->capacity += (*page)->capacity - (full ? full->capacity : 0);
    myr_cell_attach(cell, *page, full ? full->place : cell->page_count++);
    /* The number that was retired last is admitted first, so the slots stay as they are. */
    if (full)
        myr_pages_retire(store, full);
    myr_pages_admit(store, *page);
    return MYR_OK;
}

static myr_result start_lone_cell(myr_env *env, myr_store *store, const double position[3],
                                  myr_page **page) {
    MYR_TRY(myr_tree_reserve(env, &store->tree, 1));
    myr_cell *cell = myr_cell_create(env, store, position, position);
    if (!cell)
        return MYR_ERROR_MEMORY;
    const myr_result result = make_room(env, store, cell, NULL, page);
    if (result != MYR_OK) {
        myr_free(env, cell);
        return result;
    }
    myr_box box = myr_box_empty();
    myr_box_add(&box, position);
    cell->node = myr_tree_insert(&store->tree, cell, &box);
    return MYR_OK;
}

static myr_result find_room(myr_env *env, myr_store *store, const myr_arrival *arrival,
                            myr_page **page) {
    for (;;) {
        myr_cell *cell = myr_choose_cell(store, arrival);
        if (!cell)
            return start_lone_cell(env, store, arrival->position, page);
        *page = myr_choose_page(cell, arrival->position);
        if (*page && (*page)->count < (*page)->capacity)
            return MYR_OK;
        if (*page || cell->page_count < MYR_CELL_PAGES)
            return make_room(env, store, cell, *page, page);
        MYR_TRY(myr_cells_sort(env, store, &cell, 1, 0));
    }
}

static myr_result settle(myr_env *env, myr_store *store, const myr_arrival *arrivals,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        const myr_record waiting = myr_store_entry(store, arrivals[i].entry);
        myr_page *page = NULL;
        MYR_TRY(MYR_RESERVE_MORE(env, &store->touched, 1));
        MYR_TRY(find_room(env, store, &arrivals[i], &page));
        store->ids.items[myr_record_id(waiting)].ref = page->number << MYR_PAGE_BITS | page->count;
        write_record(store, myr_record_at(&store->layout, page, page->count), waiting);
        page->cell->strays += page->strays;
        set_count(store, page, page->count + 1);
    }
    return MYR_OK;
}

static myr_result place_singly(myr_env *env, myr_store *store) {
    myr_arrival arrivals[ARRIVALS_AT_ONCE];
    for (uint32_t entry = 0; entry < store->journal->count;) {
        size_t count = 0;
        for (; count < ARRIVALS_AT_ONCE && entry < store->journal->count; entry++) {
            arrivals[count].entry = entry;
            count += myr_store_entry_waits(store, entry);
        }
        myr_guess_homes(store, arrivals, count);
        MYR_TRY(settle(env, store, arrivals, count));
    }
    return MYR_OK;
}

typedef struct overlap {
    const myr_box *box;
    MYR_LIST(myr_cell *) cells;
    size_t count, most;
} overlap;

static myr_result find_overlap(myr_env *env, const myr_tree *tree, uint32_t index, overlap *found) {
    const myr_node *node = &tree->nodes.items[index];
    if (found->count > found->most || !myr_boxes_meet(&node->box, found->box))
        return MYR_OK;
    if (!node->leaf) {
        MYR_TRY(find_overlap(env, tree, node->children[0], found));
        return find_overlap(env, tree, node->children[1], found);
    }
    MYR_TRY(MYR_RESERVE_MORE(env, &found->cells, 1));
    myr_cell *cell = MYR_PUSH(&found->cells) = node->leaf;
    found->count += cell->count;
    return MYR_OK;
}

/* Many at once are sorted together with the cells that they fall among, if those are not many
 * more. */
static myr_result place_waiting(myr_env *env, myr_store *store, const homeless *waiting) {
    const bool empty = store->tree.root == MYR_NONE;
    if (waiting->count < (empty ? 1 : MYR_LEAST_BULK))
        return waiting->count ? place_singly(env, store) : MYR_OK;
    const myr_box box = myr_box_around(&waiting->extent);
    overlap found = {.box = &box, .most = 3 * waiting->count};
    myr_result result = empty ? MYR_OK : find_overlap(env, &store->tree, store->tree.root, &found);
    if (result == MYR_OK)
        result = found.count > found.most ? place_singly(env, store)
                                          : myr_cells_sort(env, store, found.cells.items,
                                                           found.cells.count, waiting->count);
    myr_free(env, (void *)found.cells.items);
    return result;
}

typedef struct neighbours {
    myr_cell *cells[MOST_MERGED];
    size_t cell_count, count;
} neighbours;

static void collect(const myr_node *nodes, uint32_t index, neighbours *found) {
    myr_cell *cell = nodes[index].leaf;
    for (int c = 0; !cell && c < 2; c++)
        collect(nodes, nodes[index].children[c], found);
    if (cell) {
        found->cells[found->cell_count++] = cell;
        found->count += cell->count;
    }
}

/* The cell, and as much of the tree around it as would fit in one. */
static neighbours neighbours_of(const myr_tree *tree, myr_cell *cell) {
    const myr_node *nodes = tree->nodes.items;
    neighbours best = {{cell}, 1, cell->count};
    for (uint32_t up = nodes[cell->node].parent; up != MYR_NONE && nodes[up].leaves <= MOST_MERGED;
         up = nodes[up].parent) {
        neighbours wider = {0};
        collect(nodes, up, &wider);
        if (wider.count > MYR_CELL_SIZE * 3 / 4)
            break;
        best = wider;
    }
    return best;
}

static myr_result tidy(myr_env *env, myr_store *store, size_t changes) {
    for (size_t sorted = 0; store->worn && sorted <= changes * TIDY_PER_CHANGE;) {
        const neighbours merged = neighbours_of(&store->tree, store->worn);
        sorted += merged.count;
        MYR_TRY(myr_cells_sort(env, store, merged.cells, merged.cell_count, 0));
    }
    return MYR_OK;
}

bool myr_store_untidy(const myr_store *store) {
    return store->worn || (store->journal && store->journal->capacity > SMALL_JOURNAL);
}

/* A journal is kept while it is in good use, so that steady editing allocates nothing. */
static void empty_journal(const myr_env *env, myr_store *store) {
    myr_page *journal = store->journal;
    if (journal->capacity > SMALL_JOURNAL && store->journal_asked < journal->capacity / 8)
        myr_journal_free(env, store);
    else
        journal->count = 0;
    store->journal_asked = 0;
}

myr_result myr_store_commit(myr_env *env, myr_store *store) {
    while (store->removed.count > 0)
        free_id(store, store->removed.items[--store->removed.count]);
    size_t changes = 0;
    if (store->journal) {
        if (store->tree.root != MYR_NONE)
            MYR_TRY(MYR_RESERVE_MORE(env, &store->touched, store->journal->count));
        const homeless waiting = take_out_leavers(env, store);
        MYR_TRY(place_waiting(env, store, &waiting));
        changes = waiting.count + waiting.departures;
        empty_journal(env, store);
    }
    return tidy(env, store, changes);
}
