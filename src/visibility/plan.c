#include "visibility/plan.h"

#include "visibility/orders.h"

enum {
    LEAST_WAVE_JOBS = 8192,
    QUEUED_CELLS = 4,
    CACHE_LINE = 64,
    MOST_AT_ONCE = MYR_CELL_PAGES * MYR_PAGE_SIZE,

    SORTED_OCTAVES = 9, /* of distance; anything nearer shares the first bucket */
};

typedef struct queued_cell {
    const myr_node *node;
    uint32_t crossed;
} queued_cell;

typedef struct planner {
    myr_context *context;
    myr_view_data *view;
    const myr_gpu_view *description;
    uint64_t tested;

    /* The set in hand, and the camera in its space. */
    uint32_t index;
    const myr_frozen_set *set;
    const myr_frustum *frustum;
    double eye[3], lod_eye[3];
    double most_squared, surely_squared; /* the draw distance there, rounded up and down */
    bool merges;
    queued_cell queue[QUEUED_CELLS];
    uint32_t queued, listed;
} planner;

myr_result myr_plan_begin(myr_context *context) {
    const size_t blocks = context->scene.blocks.list.count;
    MYR_TRY(MYR_RESERVE(&context->scene.device.env, &context->open_waves, blocks));
    for (context->open_waves.count = 0; context->open_waves.count < blocks;)
        MYR_PUSH(&context->open_waves) = NULL;
    return MYR_OK;
}

/* The scratch buffer is shared, so capping a wave at its block's size caps what more views cost. */
static size_t most_jobs(const myr_scene *scene, uint32_t block) {
    const size_t pages = scene->blocks.list.items[block].headers.ranges.end + MYR_CELL_PAGES;
    const size_t fitting = scene->device.limits.block_size / 4 / MYR_SCRATCH_WORDS;
    return MYR_MIN(MYR_MIN(MYR_MAX(pages, LEAST_WAVE_JOBS), UINT16_MAX), fitting);
}

static myr_result start_wave(planner *plan, uint32_t block) {
    myr_context *context = plan->context;
    myr_env *env = &context->scene.device.env;
    if (context->waves_used == context->waves.count) {
        MYR_TRY(MYR_RESERVE_MORE(env, &context->waves, 1));
        myr_wave *fresh = myr_alloc_zeroed(env, 1, sizeof *fresh);
        if (!fresh)
            return MYR_ERROR_MEMORY;
        MYR_PUSH(&context->waves) = fresh;
    }
    myr_wave *wave = context->open_waves.items[block] = context->waves.items[context->waves_used++];
    wave->block = block;
    wave->attributes = plan->view->delivery.attributes;
    wave->occluder = NULL;
    wave->last_view = NULL;
    wave->most_jobs = most_jobs(&context->scene, block);
    wave->segments.count = wave->orders.count = wave->jobs.count = wave->wholes.count = 0;
    wave->view_count = wave->entries = wave->draws = wave->sum_rows = wave->open_set = wave->flags =
        0;
    wave->used_in = context->scene.frame;
    return MYR_OK;
}

static uint32_t entries_each(uint32_t flags) {
    return flags & MYR_SET_FADES ? 2 : 1;
}

static void close_segment(planner *plan, myr_wave *wave) {
    if (wave->open_set == 0)
        return;
    myr_gpu_segment *segment = &wave->segments.items[wave->segments.count - 1];
    segment->job_count = (uint32_t)wave->jobs.count - segment->first_job;
    segment->list_capacity = wave->listed * entries_each(segment->flags);
    wave->entries += segment->list_capacity;
    for (uint32_t size = segment->job_count; size > MYR_SUM_RADIX; wave->sum_rows += size)
        size = MYR_CEIL_DIV(size, MYR_SUM_RADIX);
    plan->tested += wave->listed;
    wave->open_set = 0;
}

static myr_result close_share(planner *plan, myr_wave *wave) {
    if (!wave || wave->last_view != plan->view)
        return MYR_OK;
    close_segment(plan, wave);
    wave->last_view = NULL;
    MYR_TRY(MYR_RESERVE_MORE(&plan->context->scene.device.env, &plan->view->shares, 1));
    const uint32_t first = wave->segments.items[wave->first_segment].first_job;
    MYR_PUSH(&plan->view->shares) = (myr_share){wave, first, (uint32_t)wave->jobs.count - first};
    return myr_orders_sort(plan->context, plan->view, wave);
}

static size_t most_orders(const planner *plan) {
    return (size_t)plan->set->shape->part_count * MYR_VARIANTS;
}

/* How many instances of the set in hand the wave could take, within every limit of the driver's. */
static size_t room_in(const planner *plan, const myr_wave *wave) {
    const myr_view_data *view = plan->view;
    if (wave->last_view != view &&
        (wave->view_count == MYR_PASS_VIEWS || wave->attributes != view->delivery.attributes ||
         (wave->occluder && view->camera.occlusion)))
        return 0;
    const size_t words = plan->context->scene.device.limits.block_size / 4;
    const size_t entry = myr_wave_entry_words(wave),
                 orders = wave->orders.count + most_orders(plan);
    const size_t used =
        (size_t)wave->entries * entry + orders * 4 * MYR_DRAW_WORDS + wave->wholes.count + entry;
    if (used > words || wave->jobs.count + MYR_CELL_PAGES > wave->most_jobs)
        return 0;
    /* The plan may take two words for each. */
    return (words - used) / MYR_MAX(entry * entries_each(plan->set->flags), 2);
}

static uint32_t float_bits(double value) {
    return ((myr_word){.real = (float)value}).bits;
}

/* Both are squared distances, in world units. */
static void set_sorting_range(const planner *plan, myr_gpu_segment *segment) {
    const myr_frozen_set *set = plan->set;
    const double stretch = set->placement ? set->placement->stretch : 1;
    const double limit = MYR_MIN(plan->view->lens.farthest, set->draw_distance);
    double nearest = 0, farthest = limit * limit;
    if (set->nodes) {
        nearest = myr_box_nearest_squared(&set->box, plan->eye) * stretch * stretch;
        const double corner = myr_box_farthest_squared(&set->box, plan->eye) * stretch * stretch;
        farthest = MYR_MIN(farthest, corner);
    }
    nearest = MYR_MAX(nearest, farthest / (1 << 2 * SORTED_OCTAVES));
    nearest = MYR_MIN(MYR_MAX(nearest, 1e-20), 1e30);
    segment->nearest = float_bits(nearest);
    segment->farthest = float_bits(MYR_MAX(MYR_MIN(farthest, 1e30), 2 * nearest));
}

static myr_result open_segment(planner *plan, uint32_t block) {
    myr_context *context = plan->context;
    myr_env *env = &context->scene.device.env;
    myr_wave *wave = context->open_waves.items[block];
    if (wave)
        close_segment(plan, wave);
    size_t room = wave ? room_in(plan, wave) : 0;
    if (room < MOST_AT_ONCE) {
        MYR_TRY(close_share(plan, wave));
        MYR_TRY(start_wave(plan, block));
        wave = context->open_waves.items[block];
        room = room_in(plan, wave);
    }
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->segments, 1));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->orders, most_orders(plan)));

    if (wave->last_view != plan->view) {
        wave->last_view = plan->view;
        wave->first_segment = (uint32_t)wave->segments.count;
        wave->views[wave->view_count++] = *plan->description;
        if (plan->view->camera.occlusion)
            wave->occluder = plan->view;
    }
    myr_gpu_segment *segment = &MYR_PUSH(&wave->segments);
    *segment = (myr_gpu_segment){
        .set = plan->index,
        .view = wave->view_count - 1,
        /* Attributes carry no fade, so there LODs switch. */
        .flags = (plan->set->flags & ~(wave->attributes ? MYR_SET_FADES : 0)) |
                 (plan->view->camera.occlusion ? MYR_SEGMENT_OCCLUSION : 0),
        .first_job = (uint32_t)wave->jobs.count,
        .list = wave->entries,
        .sums = wave->sum_rows,
    };
    wave->flags |= segment->flags;
    set_sorting_range(plan, segment);
    myr_orders_add(context, plan->view, plan->set, wave, segment);
    wave->open_set = plan->index;
    wave->most_listed = room - MOST_AT_ONCE;
    wave->listed = 0;
    return MYR_OK;
}

/* Lists some of up to MYR_CELL_PAGES pages of one block: as a job each if they have a bit in
 * `tested`, and as one job together if they have a bit in `whole`. */
static myr_result list_pages(planner *plan, uint32_t block, const uint32_t *restrict pages,
                             uint32_t tested, uint32_t whole) {
    myr_env *env = &plan->context->scene.device.env;
    myr_wave *const *open = &plan->context->open_waves.items[block];
    if (!*open || (*open)->open_set != plan->index || (*open)->listed > (*open)->most_listed ||
        (*open)->jobs.count + MYR_CELL_PAGES > (*open)->most_jobs)
        MYR_TRY(open_segment(plan, block));
    myr_wave *wave = *open;
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->jobs, MYR_CELL_PAGES));
    MYR_TRY(MYR_RESERVE_MORE(env, &wave->wholes, MYR_CELL_PAGES + 1));
    const uint32_t segment = (uint32_t)(wave->segments.count - 1) << 16;
    myr_job *job = wave->jobs.items + wave->jobs.count;
    uint32_t listed = 0;
    if (whole) {
        uint32_t *list = wave->wholes.items + wave->wholes.count, count = 0;
        if (whole == 0xffff) { /* a newly sorted cell; this vectorises */
            for (; count < 16; count++)
                listed += (list[1 + count] = pages[count]) & 0xffffu;
            whole = 0;
        }
        for (; whole; whole &= whole - 1)
            listed += (list[++count] = pages[myr_lowest_bit(whole)]) & 0xffffu;
        list[0] = count << 16 | listed;
        *job++ = (myr_job){segment | list[1 + count / 2] >> 16, (uint32_t)wave->wholes.count + 1};
        wave->wholes.count += 1 + count;
    }
    for (; tested; tested &= tested - 1) {
        const uint32_t page = pages[myr_lowest_bit(tested)];
        *job++ = (myr_job){segment | page >> 16, 0};
        listed += page & 0xffffu;
    }
    wave->jobs.count = (size_t)(job - wave->jobs.items);
    wave->listed += listed;
    return MYR_OK;
}

/* Nothing is left to decide for the instances of a page that is inside, unless the cell is within
 * about its own size, where their order matters. */
static bool may_merge(const planner *plan, const myr_box *box) {
    if (!plan->merges)
        return false;
    float gap = 0, size = 0;
    for (int k = 0; k < 3; k++) {
        const float eye = (float)plan->eye[k];
        gap = MYR_MAX(gap, MYR_MAX(box->min[k] - eye, eye - box->max[k]));
        size = MYR_MAX(size, box->max[k] - box->min[k]);
    }
    return (plan->view->lens.parallel || 4 * gap > 3 * size) &&
           (plan->surely_squared > 1e60 ||
            myr_box_farthest_squared(box, plan->lod_eye) < plan->surely_squared);
}

static myr_result list_cell(planner *plan, const myr_node *node, uint32_t crossed) {
    const myr_cell *cell = node->leaf;
    myr_verdicts verdicts = {0, crossed != 0};
    if (crossed && cell->page_count > 1)
        verdicts = myr_frustum_sift(plan->frustum, cell, &node->box, plan->set->padding, crossed);
    uint32_t left = ((1u << cell->page_count) - 1) & ~verdicts.outside;
    uint32_t whole = left & ~verdicts.crossing & ~cell->irregular;
    whole = whole && may_merge(plan, &node->box) ? whole : 0;
    while (left) {
        const uint32_t block = cell->blocks[myr_lowest_bit(left)];
        uint32_t here = left;
        for (uint32_t p = 0; plan->context->open_waves.count > 1 && p < cell->page_count; p++)
            here &= ~((uint32_t)(cell->blocks[p] != block) << p);
        MYR_TRY(list_pages(plan, block, cell->listed, here & ~whole, here & whole));
        left &= ~here;
    }
    return MYR_OK;
}

static myr_result list_oldest(planner *plan) {
    const queued_cell oldest = plan->queue[plan->listed++ % QUEUED_CELLS];
    return list_cell(plan, oldest.node, oldest.crossed);
}

/* Cells lie scattered in memory, so each waits its turn while it is fetched. */
static myr_result queue_cell(planner *plan, const myr_node *node, uint32_t crossed) {
    const size_t needed = crossed ? offsetof(myr_cell, pages) : offsetof(myr_cell, origin);
    for (size_t at = 0; at < needed + CACHE_LINE - 1; at += CACHE_LINE)
        MYR_PREFETCH((const char *)node->leaf + at);
    plan->queue[plan->queued++ % QUEUED_CELLS] = (queued_cell){node, crossed};
    return plan->queued - plan->listed == QUEUED_CELLS ? list_oldest(plan) : MYR_OK;
}

static myr_result list_plain(planner *plan) {
    const myr_frozen_set *set = plan->set;
    uint32_t pages[MYR_CELL_PAGES];
    for (uint32_t slot = 0; slot < set->slots;) {
        uint32_t count = 0;
        for (; count < MYR_CELL_PAGES && slot < set->slots; slot += MYR_PAGE_SIZE)
            pages[count++] = (set->first_header + slot / MYR_PAGE_SIZE) << 16 |
                             MYR_MIN(set->slots - slot, MYR_PAGE_SIZE);
        MYR_TRY(list_pages(plan, set->block, pages, (1u << count) - 1, 0));
    }
    return MYR_OK;
}

static bool may_show(const planner *plan, const myr_box *box, uint32_t *crossed) {
    const myr_verdicts verdicts =
        *crossed ? myr_frustum_test(plan->frustum, box, plan->set->padding, *crossed)
                 : (myr_verdicts){0};
    *crossed = verdicts.crossing;
    return !verdicts.outside && (plan->most_squared > 1e60 ||
                                 myr_box_nearest_squared(box, plan->lod_eye) <= plan->most_squared);
}

/* The node's box has passed. */
static myr_result walk(planner *plan, const myr_node *node, uint32_t crossed) {
    if (node->leaf)
        return queue_cell(plan, node, crossed);
    const myr_node *children[2];
    for (int c = 0; c < 2; c++)
        MYR_PREFETCH(children[c] = &plan->set->nodes[node->children[c]]);
    for (int c = 0; c < 2; c++) {
        uint32_t still_crossed = crossed;
        if (may_show(plan, &children[c]->box, &still_crossed))
            MYR_TRY(walk(plan, children[c], still_crossed));
    }
    return MYR_OK;
}

static void enter_space(planner *plan, const myr_placement *placement,
                        const myr_view_data *lod_view, myr_frustum *frustum) {
    myr_frustum_carry(&plan->view->lens.frustum, &placement->basis, placement->stretch,
                      placement->anchor, frustum);
    plan->frustum = frustum;
    myr_affine_vector(&placement->inverse, plan->view->lens.eye, plan->eye);
    myr_affine_vector(&placement->inverse, lod_view->lens.eye, plan->lod_eye);
    for (int k = 0; k < 3; k++) {
        plan->eye[k] += placement->anchor[k];
        plan->lod_eye[k] += placement->anchor[k];
    }
}

static myr_result plan_set(planner *plan, uint32_t index, double eye_size) {
    const myr_frozen_set *set = plan->set = &plan->context->scene.frozen.items[index];
    plan->index = index;
    if (!set->nodes)
        return list_plain(plan);
    const double most =
        (set->draw_distance * (1 + 4 * MYR_ROUNDING) + eye_size + set->padding.margin) *
        (set->placement ? set->placement->inverse_stretch : 1);
    const double surely =
        MYR_MAX(set->draw_distance * (1 - 4 * MYR_ROUNDING) - eye_size - set->padding.margin, 0) /
        (set->placement ? set->placement->stretch : 1);
    const myr_view_data *view = plan->view;
    plan->most_squared = most * most;
    plan->surely_squared = surely * surely;
    plan->merges = !(set->flags & (MYR_SET_LODS | MYR_SET_THINS)) && !view->camera.occlusion &&
                   view->camera.min_pixels == 0 && !view->delivery.attributes;
    uint32_t crossed = (1u << plan->frustum->count) - 1;
    if (!may_show(plan, &set->box, &crossed))
        return MYR_OK;
    MYR_TRY(walk(plan, &set->nodes[set->root], crossed));
    while (plan->listed != plan->queued)
        MYR_TRY(list_oldest(plan));
    return MYR_OK;
}

myr_result myr_plan_view(myr_context *context, myr_view_data *view, const myr_view_data *lod_view,
                         const myr_gpu_view *description) {
    myr_scene *scene = &context->scene;
    const uint32_t layers = view->camera.layers ? view->camera.layers : UINT32_MAX;
    const double eye_size = 4 * MYR_ROUNDING * myr_length(lod_view->lens.eye);
    planner plan = {.context = context, .view = view, .description = description};
    const myr_placement *entered = NULL;
    myr_frustum frustum;
    view->shares.count = view->runs.count = 0;
    for (uint32_t index = 0; index < scene->frozen.count; index++) {
        const myr_frozen_set *set = &scene->frozen.items[index];
        if (!set->shape || !(set->layers & layers) || set->shape->part_count == 0)
            continue;
        const myr_placement *placement = set->placement ? set->placement : &scene->world;
        if (placement != entered)
            enter_space(&plan, entered = placement, lod_view, &frustum);
        if (set->flags & MYR_SET_LOD_BY_ERROR && lod_view->lens.pixels == 0)
            return MYR_FAIL(&scene->device.env, MYR_ERROR_ARGUMENT,
                            "A model has LODs by error, so the camera needs its `viewport`.");
        MYR_TRY(plan_set(&plan, index, eye_size));
    }
    for (size_t block = 0; block < context->open_waves.count; block++)
        MYR_TRY(close_share(&plan, context->open_waves.items[block]));
    if (context->meter.current)
        context->meter.current->tested[view->index] += plan.tested;
    return MYR_OK;
}
