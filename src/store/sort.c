/* Sorts instances into new cells and pages. They come from the store itself, or from the host. */
#include "base/jobs.h"
#include "records/fields.h"
#include "records/pack.h"
#include "store/cells.h"

enum { LOOK_AHEAD = 24 };

/* Items that lie together. Their positions are floats, so they are taken from an origin among them,
 * afresh whenever that has become far for their size. */
typedef struct heap {
    myr_item *items, *spare;
    size_t count;
    double origin[3];
} heap;

/* One job's part of a sort. It changes nothing in the store. */
typedef struct builder {
    const struct sorter *sort;
    myr_env *env;
    myr_carver carver;
    MYR_LIST(myr_cell *) cells;
    size_t page_count;
    bool mirrored;
} builder;

typedef struct sorter {
    myr_store *store;
    const myr_instances *input; /* if so, an item's ref is its index there, and its id */
    myr_fetches fetches;
    uint32_t frame;
    heap all;
    myr_slabs slabs;
    builder builders[MYR_MOST_SLABS];
} sorter;

static inline myr_record record_of(const myr_store *store, uint32_t ref) {
    return myr_record_of(&store->layout, myr_store_locate(store, ref));
}

static inline void position_of(const sorter *sort, uint32_t ref, double position[3]) {
    if (sort->input)
        myr_input_position(sort->input, ref, position);
    else
        myr_record_position(record_of(sort->store, ref), position);
}

/* The median of three, which one outlier cannot drag away. */
static void choose_origin(const sorter *sort, const uint32_t refs[3], double origin[3]) {
    double p[3][3];
    for (int i = 0; i < 3; i++)
        position_of(sort, refs[i], p[i]);
    for (int k = 0; k < 3; k++)
        origin[k] = fmax(fmin(p[0][k], p[1][k]), fmin(fmax(p[0][k], p[1][k]), p[2][k]));
}

static inline void locate(const sorter *sort, const double origin[3], uint32_t ref,
                          myr_item *item) {
    double position[3];
    position_of(sort, ref, position);
    *item = (myr_item){{(float)(position[0] - origin[0]), (float)(position[1] - origin[1]),
                        (float)(position[2] - origin[2])},
                       ref};
}

static void keep_precise(const sorter *sort, heap *some) {
    const myr_item_box box = myr_items_estimate(some->items, some->count);
    float size = 0, away = 0;
    for (int k = 0; k < 3; k++) {
        size = MYR_MAX(size, box.max[k] - box.min[k]);
        away = MYR_MAX(away, fabsf(box.min[k]));
    }
    if (away <= 1024 * size)
        return;
    myr_item *items = some->items;
    choose_origin(
        sort,
        (const uint32_t[]){items->ref, items[some->count / 2].ref, items[some->count - 1].ref},
        some->origin);
    for (size_t i = 0; i < some->count; i++)
        locate(sort, some->origin, items[i].ref, &items[i]);
}

/* The page's items are followed by others of its cell, up to `end`. */
static void copy_records(const myr_store *restrict store, myr_page *restrict page,
                         const myr_item *items, const myr_item *end) {
    for (uint32_t i = 0; i < page->count; i++) {
        if (end - items > i + LOOK_AHEAD)
            myr_record_prefetch(record_of(store, items[i + LOOK_AHEAD].ref));
        myr_record_copy(myr_record_at(&store->layout, page, i), record_of(store, items[i].ref));
    }
}

static MYR_INLINE void pack_records(const sorter *restrict sort, myr_page *restrict page,
                                    const myr_item *items, const myr_item *end, myr_format format) {
    const myr_layout *layout = &sort->store->layout;
    myr_record record = myr_record_at(layout, page, 0);
    record.format = format;
    myr_pack pack;
    for (uint32_t first = 0; first < page->count; first += MYR_PACK_SIZE, items += pack.count) {
        pack.count = MYR_MIN(page->count - first, MYR_PACK_SIZE);
        for (uint32_t i = 0; i < pack.count; i++, myr_record_advance(&record)) {
            for (size_t f = 0; end - items > i + MYR_PACK_SIZE && f < sort->fetches.count; f++)
                MYR_PREFETCH(myr_element(&sort->fetches.arrays[f], items[i + MYR_PACK_SIZE].ref));
            pack.picks[i] = items[i].ref;
            pack.sites[i] = (myr_site){page, record.index};
            myr_record_reset(record, items[i].ref, sort->frame);
        }
        myr_pack_write(sort->input, layout, &pack);
    }
}

static MYR_INLINE void bound_page(builder *restrict job, myr_page *restrict page,
                                  myr_format format) {
    const myr_layout *layout = &job->sort->store->layout;
    myr_extent extent = myr_extent_empty();
    float most_stretch = 0;
    bool any_mirrored = false, any_hidden = false;
    myr_record record = myr_record_at(layout, page, 0);
    record.format = format;
    for (; record.index < page->count; myr_record_advance(&record)) {
        double position[3];
        bool mirrored = false;
        const float stretch = myr_record_stretch(record, &mirrored);
        myr_record_position(record, position);
        myr_extent_add(&extent, position);
        most_stretch = MYR_MAX(most_stretch, stretch);
        any_mirrored |= mirrored;
        any_hidden |= myr_record_hidden(record);
    }
    page->box = myr_box_around(&extent);
    page->box.stretch = most_stretch;
    page->irregular = any_mirrored || any_hidden;
    job->mirrored |= any_mirrored;
}

/* Homes reach less far out of the cell, or cells would spread into each other with each sort. */
static void give_homes(const myr_cell *cell) {
    const myr_box all = myr_cell_box(cell);
    for (uint32_t p = 0; p < cell->page_count; p++) {
        myr_page *page = cell->pages[p];
        float slack = 0;
        for (int k = 0; k < 3; k++)
            slack = MYR_MAX(slack, (page->box.max[k] - page->box.min[k]) * MYR_HOME_SLACK);
        for (int k = 0; k < 3; k++) {
            page->home.min[k] = MYR_MAX(page->box.min[k] - slack, all.min[k] - slack / 4);
            page->home.max[k] = MYR_MIN(page->box.max[k] + slack, all.max[k] + slack / 4);
        }
    }
}

static myr_result fill_cell(builder *job, myr_cell *cell, const heap *some) {
    const sorter *sort = job->sort;
    const myr_item *end = some->items + some->count;
    myr_tile(some->items, some->spare, some->count, MYR_PAGE_SIZE);
    for (const myr_item *items = some->items; items < end; items = some->items + cell->count) {
        const uint32_t count = (uint32_t)MYR_MIN((size_t)(end - items), MYR_PAGE_SIZE);
        myr_page *page =
            myr_page_create(job->env, &sort->store->layout, count, false, &job->carver);
        if (!page)
            return MYR_ERROR_MEMORY;
        page->count = count;
        page->cell = cell;
        if (sort->input)
            MYR_WITH_FORMAT(sort->store->layout.format,
                            pack_records(sort, page, items, end, format));
        else
            copy_records(sort->store, page, items, end);
        MYR_WITH_FORMAT(sort->store->layout.format, bound_page(job, page, format));
        cell->count += count;
        cell->capacity += page->capacity;
        myr_cell_attach(cell, page, cell->page_count++);
        job->page_count++;
    }
    give_homes(cell);
    return MYR_OK;
}

/* `cell` is null if the items lie too far apart for a compact one. */
static myr_result start_cell(builder *job, const heap *some, myr_cell **cell) {
    const myr_store *store = job->sort->store;
    const myr_item_box box = myr_items_measure(some->items, some->count);
    double min[3], max[3];
    for (int k = 0; k < 3; k++) {
        const double error = 0x1p-23 * fmaxf(-box.min[k], box.max[k]) + store->layout.step;
        min[k] = some->origin[k] + box.min[k] - error;
        max[k] = some->origin[k] + box.max[k] + error;
    }
    MYR_TRY(MYR_RESERVE_MORE(job->env, &job->cells, 1));
    *cell = myr_cell_create(job->env, store, min, max);
    if (!*cell)
        return MYR_ERROR_MEMORY;
    if (myr_cell_reaches(store, *cell, min) && myr_cell_reaches(store, *cell, max)) {
        MYR_PUSH(&job->cells) = *cell;
    } else {
        myr_free(job->env, *cell);
        *cell = NULL;
    }
    return MYR_OK;
}

/* Even shares of whole pages, in as few cells as will do, and at least two. */
static size_t cell_size(size_t count) {
    const size_t even = MYR_CEIL_DIV(count, MYR_MAX(MYR_CEIL_DIV(count, MYR_CELL_SIZE), 2));
    return count > MYR_PAGE_SIZE ? MYR_ROUND_UP(even, MYR_PAGE_SIZE) : even;
}

static heap slab_of(heap sliced, const myr_slabs *slabs, size_t slab) {
    myr_item *moved = sliced.spare + slabs->starts[slab];
    sliced.spare = sliced.items + slabs->starts[slab];
    sliced.items = moved;
    sliced.count = slabs->starts[slab + 1] - slabs->starts[slab];
    return sliced;
}

static myr_result build(builder *job, heap some) {
    keep_precise(job->sort, &some);
    myr_cell *cell = NULL;
    if (some.count <= MYR_CELL_SIZE)
        MYR_TRY(start_cell(job, &some, &cell));
    if (cell)
        return fill_cell(job, cell, &some);
    const myr_slabs slabs =
        myr_slice(NULL, some.items, some.spare, some.count, cell_size(some.count));
    for (size_t slab = 0; slab < slabs.count; slab++)
        MYR_TRY(build(job, slab_of(some, &slabs, slab)));
    return MYR_OK;
}

static myr_result locate_share(myr_env *env, void *data, uint32_t index) {
    (void)env;
    const sorter *sort = data;
    const heap all = sort->all;
    const uint32_t jobs = myr_job_count(all.count);
    const size_t end = myr_job_start(all.count, jobs, index + 1);
    for (size_t i = myr_job_start(all.count, jobs, index); i < end; i++)
        locate(sort, all.origin, sort->input ? (uint32_t)i : all.items[i].ref, &all.items[i]);
    return MYR_OK;
}

static myr_result build_slab(myr_env *env, void *data, uint32_t index) {
    sorter *sort = data;
    const heap slab = sort->slabs.count > 1 ? slab_of(sort->all, &sort->slabs, index) : sort->all;
    builder job = {.sort = sort, .env = env, .carver.wanted = slab.count};
    const myr_result result = build(&job, slab);
    sort->builders[index] = job;
    return result;
}

static myr_result build_all(myr_env *env, sorter *sort) {
    heap *all = &sort->all;
    uint32_t refs[3] = {0, (uint32_t)all->count / 2, (uint32_t)all->count - 1};
    for (int i = 0; !sort->input && i < 3; i++)
        refs[i] = all->items[refs[i]].ref;
    choose_origin(sort, refs, all->origin);
    MYR_TRY(myr_run_jobs(env, locate_share, sort, myr_job_count(all->count)));
    sort->slabs = myr_job_count(all->count) > 1
                      ? myr_slice(env, all->items, all->spare, all->count, cell_size(all->count))
                      : (myr_slabs){1};
    return myr_run_jobs(env, build_slab, sort, (uint32_t)sort->slabs.count);
}

static void point_ids_at(const sorter *sort, myr_page *page) {
    const myr_layout *layout = &sort->store->layout;
    myr_identity *ids = sort->store->ids.items;
    for (uint32_t i = 0; i < page->count; i++) {
        if (i + LOOK_AHEAD < page->count)
            MYR_PREFETCH(&ids[myr_record_id(myr_record_at(layout, page, i + LOOK_AHEAD))]);
        myr_identity *identity = &ids[myr_record_id(myr_record_at(layout, page, i))];
        identity->ref = page->number << MYR_PAGE_BITS | i;
        if (sort->input)
            identity->generation = 1;
    }
}

static myr_result point_ids(myr_env *env, void *data, uint32_t index) {
    (void)env;
    const sorter *sort = data;
    const builder *job = &sort->builders[index];
    for (size_t c = 0; c < job->cells.count; c++)
        for (uint32_t p = 0; p < job->cells.items[c]->page_count; p++)
            point_ids_at(sort, job->cells.items[c]->pages[p]);
    return MYR_OK;
}

static void install(myr_store *store, myr_cell *cell) {
    for (uint32_t p = 0; p < cell->page_count; p++)
        myr_pages_admit(store, cell->pages[p]);
    const myr_box box = myr_cell_box(cell);
    cell->node = myr_tree_insert(&store->tree, cell, &box);
}

/* All that can fail comes first. */
static myr_result replace_cells(myr_env *env, sorter *sort, myr_cell *const *old,
                                size_t old_count) {
    myr_store *store = sort->store;
    const builder *end = sort->builders + sort->slabs.count;
    size_t pages = 0, cells = 0;
    for (const builder *job = sort->builders; job < end; job++) {
        pages += job->page_count;
        cells += job->cells.count;
    }
    MYR_TRY(myr_pages_reserve(env, store, pages));
    MYR_TRY(myr_tree_reserve(env, &store->tree, cells));
    for (size_t c = 0; c < old_count; c++)
        myr_cell_destroy(env, store, old[c]);
    for (const builder *job = sort->builders; job < end; job++) {
        store->has_mirrored |= job->mirrored;
        for (size_t c = 0; c < job->cells.count; c++)
            install(store, job->cells.items[c]);
    }
    if (2 * cells > myr_tree_leaves(&store->tree))
        myr_tree_rebuild(&store->tree);
    return myr_run_jobs(env, point_ids, sort, (uint32_t)sort->slabs.count);
}

static void discard(const myr_env *env, myr_cell *cell) {
    for (uint32_t p = 0; p < cell->page_count; p++)
        myr_page_free(env, cell->pages[p]);
    myr_free(env, cell);
}

static void gather(const myr_store *store, myr_cell *const *cells, size_t cell_count,
                   const heap *all) {
    myr_item *items = all->items;
    for (size_t c = 0; c < cell_count; c++)
        for (uint32_t p = 0; p < cells[c]->page_count; p++)
            for (uint32_t i = 0; i < cells[c]->pages[p]->count; i++)
                (items++)->ref = cells[c]->pages[p]->number << MYR_PAGE_BITS | i;
    for (uint32_t entry = 0; items < all->items + all->count; entry++)
        if (myr_store_entry_waits(store, entry))
            (items++)->ref = entry | MYR_IN_JOURNAL;
}

static myr_result run(myr_env *env, sorter *sort, myr_cell *const *cells, size_t cell_count) {
    heap *all = &sort->all;
    all->items = myr_alloc(env, all->count, 2 * sizeof *all->items);
    if (!all->items)
        return MYR_ERROR_MEMORY;
    all->spare = all->items + all->count;
    if (!sort->input)
        gather(sort->store, cells, cell_count, all);
    myr_result result = build_all(env, sort);
    myr_free(env, all->items);
    if (result == MYR_OK)
        result = replace_cells(env, sort, cells, cell_count);
    for (const builder *job = sort->builders; job < sort->builders + sort->slabs.count; job++) {
        for (size_t c = 0; result != MYR_OK && c < job->cells.count; c++)
            discard(env, job->cells.items[c]);
        myr_free(env, (void *)job->cells.items);
    }
    return result;
}

myr_result myr_cells_sort(myr_env *env, myr_store *store, myr_cell *const *cells, size_t cell_count,
                          size_t entry_count) {
    sorter sort = {.store = store, .all.count = entry_count};
    for (size_t c = 0; c < cell_count; c++)
        sort.all.count += cells[c]->count;
    return run(env, &sort, cells, cell_count);
}

myr_result myr_cells_sort_input(myr_env *env, myr_store *store, const myr_instances *input,
                                uint32_t frame) {
    sorter sort = {store, input, myr_pack_fetches(input, &store->layout), frame,
                   .all.count = input->count};
    return run(env, &sort, NULL, 0);
}
