#include "visibility/plan.h"

#include "visibility/waves.h"

#include <float.h>

enum {
    QUEUED_CELLS = 8,
    SORTED_OCTAVES = 9, /* of distance; anything nearer shares the first bucket */
};

typedef struct queued_cell {
    const myr_node *node;
    uint32_t crossed;
} queued_cell;

typedef struct planner {
    myr_lister lister;
    const myr_view_data *lod_view;
    double eye_size; /* how far rounding may move the LOD eye */
    float farthest;
    uint64_t tested;

    /* The camera in the space of the set in hand. */
    const myr_placement *space;
    myr_frustum frustum;
    double eye[3], lod_eye[3];
    double most_squared, surely_squared; /* the draw distance there, rounded up and down */
    bool merges;
    queued_cell queue[QUEUED_CELLS];
    uint32_t queued, listed;
} planner;

/* From squared distances in world units, as myr_gpu_segment has it. */
static uint32_t sorting_range(const planner *plan, float nearest, float farthest) {
    enum { LEAST = 2 * SORTED_OCTAVES + 1, MOST = 254, BIAS = 127 };
    if (plan->lister.view->lens.parallel) /* its depths run from 0 to 1 */
        return (BIAS + 1u) << 24 | BIAS << 16;
    const uint32_t far_bits = ((myr_word){.real = farthest}).bits >> 23;
    const uint32_t near_bits = ((myr_word){.real = nearest}).bits >> 23;
    const uint32_t last = MYR_MIN(MYR_MAX(far_bits + 1, LEAST), MOST);
    return last << 24 | MYR_MIN(MYR_MAX(near_bits, last - 2 * SORTED_OCTAVES), last - 1) << 16;
}

static bool is_a_strip(const myr_cell *cell, uint32_t chosen) {
    if (chosen != (1u << MYR_STRIP_PAGES) - 1 || cell->page_count != MYR_STRIP_PAGES)
        return false;
    uint16_t gaps = 0;
    for (uint16_t p = 0; p < MYR_STRIP_PAGES; p++)
        gaps |= (uint16_t)(cell->headers[p] - cell->headers[0] - p);
    return gaps == 0 && cell->headers[0] < cell->headers[MYR_STRIP_PAGES - 1];
}

/* Returns how many instances the chosen pages hold. The list has room for a whole cell. */
static inline uint32_t push_pages(const myr_cell *cell, uint32_t chosen, myr_page_list *list) {
    uint16_t *next = list->items + list->count;
    if (chosen + 1 == 1u << cell->page_count) {
        memcpy(next, cell->headers, sizeof cell->headers);
        list->count += cell->page_count;
        return cell->count;
    }
    uint32_t instances = 0;
    for (; chosen; chosen &= chosen - 1) {
        *next++ = cell->headers[myr_lowest_bit(chosen)];
        instances += cell->counts[myr_lowest_bit(chosen)];
    }
    list->count = (size_t)(next - list->items);
    return instances;
}

/* Lists pages of one block: those with a bit in `tested`, and those with one in `whole`. */
static myr_result list_pages(planner *plan, uint32_t block, const myr_cell *cell, uint32_t tested,
                             uint32_t whole) {
    myr_wave *wave = NULL;
    MYR_TRY(myr_waves_find(&plan->lister, block, &wave));
    uint32_t instances = cell->count;
    if (is_a_strip(cell, whole))
        MYR_PUSH(&wave->strips) = cell->headers[0];
    else
        instances = push_pages(cell, tested, &wave->pages) + push_pages(cell, whole, &wave->wholes);
    myr_wave_count(&plan->lister, wave, instances);
    plan->tested += instances;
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
    return (plan->lister.view->lens.parallel || 4 * gap > 3 * size) &&
           (plan->surely_squared > 1e60 ||
            myr_box_farthest_squared(box, plan->lod_eye) < plan->surely_squared);
}

static myr_result list_cell(planner *plan, const myr_node *node, uint32_t crossed) {
    const myr_cell *cell = node->leaf;
    myr_verdicts verdicts = {0, crossed != 0};
    if (crossed && cell->page_count > 1)
        verdicts = myr_frustum_sift(&plan->frustum, &cell->boxes, cell->page_count, &node->box,
                                    plan->lister.set->padding, crossed);
    uint32_t left = ((1u << cell->page_count) - 1) & ~verdicts.outside;
    uint32_t whole = left & ~verdicts.crossing & ~cell->irregular;
    whole = whole && may_merge(plan, &node->box) ? whole : 0;
    while (left) {
        const uint32_t block = cell->split ? cell->blocks[myr_lowest_bit(left)] : cell->block;
        uint32_t here = left;
        for (uint32_t p = 0; cell->split && p < cell->page_count; p++)
            here &= ~((uint32_t)(cell->blocks[p] != block) << p);
        MYR_TRY(list_pages(plan, block, cell, here & ~whole, here & whole));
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
    const size_t needed = crossed ? offsetof(myr_cell, blocks) : offsetof(myr_cell, counts);
    for (size_t at = 0; at < needed + MYR_CACHE_LINE - 1; at += MYR_CACHE_LINE)
        MYR_PREFETCH((const char *)node->leaf + at);
    plan->queue[plan->queued++ % QUEUED_CELLS] = (queued_cell){node, crossed};
    return plan->queued - plan->listed == QUEUED_CELLS ? list_oldest(plan) : MYR_OK;
}

/* For a set with no tree, whose pages lie in a row. */
static myr_result list_row(planner *plan) {
    const myr_frozen_set *set = plan->lister.set;
    uint32_t page = set->first_header;
    for (uint32_t left = set->slots; left > 0;) {
        const uint32_t instances = MYR_MIN(left, MYR_CELL_PAGES * MYR_PAGE_SIZE);
        myr_wave *wave = NULL;
        MYR_TRY(myr_waves_find(&plan->lister, set->block, &wave));
        for (uint32_t slot = 0; slot < instances; slot += MYR_PAGE_SIZE)
            MYR_PUSH(&wave->pages) = (uint16_t)page++;
        myr_wave_count(&plan->lister, wave, instances);
        left -= instances;
    }
    plan->tested += set->slots;
    return MYR_OK;
}

static bool may_show(const planner *plan, const myr_box *box, uint32_t *crossed) {
    const myr_verdicts verdicts =
        *crossed ? myr_frustum_test(&plan->frustum, box, plan->lister.set->padding, *crossed)
                 : (myr_verdicts){0};
    *crossed = verdicts.crossing;
    return !verdicts.outside && (plan->most_squared > 1e60 ||
                                 myr_box_nearest_squared(box, plan->lod_eye) <= plan->most_squared);
}

/* The node's box has passed. */
static myr_result walk(planner *plan, const myr_node *node, uint32_t crossed) {
    if (node->leaf)
        return queue_cell(plan, node, crossed);
    const myr_node *nodes = plan->lister.set->nodes, *children[2];
    uint32_t still_crossed[2] = {crossed, crossed};
    bool shown[2];
    /* Both are tested before either is entered, so that the tests overlap. */
    for (int c = 0; c < 2; c++) {
        children[c] = &nodes[node->children[c]];
        MYR_PREFETCH(&nodes[children[c]->children[0]]);
        MYR_PREFETCH(&nodes[children[c]->children[1]]);
        shown[c] = may_show(plan, &children[c]->box, &still_crossed[c]);
    }
    for (int c = 0; c < 2; c++)
        if (shown[c])
            MYR_TRY(walk(plan, children[c], still_crossed[c]));
    return MYR_OK;
}

static void enter_space(planner *plan, const myr_placement *space) {
    const myr_lens *lens = &plan->lister.view->lens;
    plan->space = space;
    double anchor[3];
    myr_placement_anchor(space, plan->lister.context->scene.origin, anchor);
    myr_frustum_carry(&lens->frustum, &space->parent, space->stretch, anchor, &plan->frustum);
    myr_affine_vector(&space->inverse, lens->eye, plan->eye);
    myr_affine_vector(&space->inverse, plan->lod_view->lens.eye, plan->lod_eye);
    for (int k = 0; k < 3; k++) {
        plan->eye[k] += anchor[k];
        plan->lod_eye[k] += anchor[k];
    }
}

/* `crossed` is what is left of the planes after the set's own box. */
static myr_result list_tree(planner *plan, float farthest, uint32_t crossed) {
    const myr_frozen_set *set = plan->lister.set;
    const myr_view_data *view = plan->lister.view;
    const double stretch = plan->space->stretch;
    const double surely =
        set->draw_distance * (1 - 4 * MYR_ROUNDING) - plan->eye_size - set->padding.margin;
    plan->surely_squared = surely > 0 ? surely * surely / (stretch * stretch) : 0;
    plan->merges = !(plan->lister.flags & MYR_SET_ELABORATE) && view->camera.min_pixels == 0 &&
                   !view->delivery.attributes;
    const double corner = myr_box_farthest_squared(&set->box, plan->eye) * stretch * stretch;
    const double nearest = myr_box_nearest_squared(&set->box, plan->eye) * stretch * stretch;
    plan->lister.range =
        sorting_range(plan, (float)MYR_MIN(nearest, farthest), (float)MYR_MIN(corner, farthest));
    MYR_TRY(walk(plan, &set->nodes[set->root], crossed));
    while (plan->listed != plan->queued)
        MYR_TRY(list_oldest(plan));
    return MYR_OK;
}

/* `crossed` is the planes that are still to be tested against the set's box. */
static myr_result plan_set(planner *plan, const myr_frozen_set *set, uint32_t crossed) {
    myr_lister *lister = &plan->lister;
    lister->set = set;
    if ((set->flags & MYR_FORMAT_MASK) != MYR_PLAIN &&
        (set->nodes || crossed || set->draw_distance < FLT_MAX)) {
        if (set->placement != plan->space)
            enter_space(plan, set->placement);
        const double most =
            (set->draw_distance * (1 + 4 * MYR_ROUNDING) + plan->eye_size + set->padding.margin) *
            plan->space->inverse_stretch;
        plan->most_squared = most * most;
        if (!may_show(plan, &set->box, &crossed))
            return MYR_OK;
    }
    const float farthest = MYR_MIN(plan->farthest, set->draw_distance);
    lister->flags =
        (set->flags & lister->description->kept_flags) | lister->description->added_flags;
    if (set->nodes)
        return list_tree(plan, farthest * farthest, crossed);
    lister->range = sorting_range(plan, 0, farthest * farthest);
    return list_row(plan);
}

static myr_result plan_shelf(planner *plan, const myr_frustum *world, uint32_t first) {
    myr_scene *scene = &plan->lister.context->scene;
    const myr_shelf *shelf = &scene->shelves.items[first / MYR_ROW_BOXES];
    const uint32_t planes = (1u << world->count) - 1;
    const myr_verdicts verdicts = myr_shelf_sift(shelf, world);
    for (uint32_t left = shelf->drawn & ~verdicts.outside; left; left &= left - 1) {
        const uint32_t place = myr_lowest_bit(left);
        const myr_frozen_set *set = &scene->frozen.items[first + place];
        plan->lister.index = first + place;
        if (set->layers & plan->lister.layers)
            MYR_TRY(plan_set(plan, set, verdicts.crossing >> place & 1u ? planes : 0));
    }
    return MYR_OK;
}

myr_result myr_plan_view(myr_context *context, myr_view_data *view, const myr_view_data *lod_view,
                         const myr_gpu_view *description) {
    myr_scene *scene = &context->scene;
    planner plan = {.lister = {context, view, description, myr_camera_layers(&view->camera)},
                    .lod_view = lod_view,
                    .eye_size = 4 * MYR_ROUNDING * myr_length(lod_view->lens.eye),
                    .farthest = (float)MYR_MIN(view->lens.farthest, 1e18)};
    view->shares.count = view->runs.count = 0;
    enter_space(&plan, &scene->world);
    /* Seen from the world, a parent stretches rounding by under twice its unevenness. */
    myr_frustum world;
    myr_frustum_carry(&view->lens.frustum, &scene->world.parent,
                      scene->parents > 0 ? 2 * MYR_MOST_UNEVEN : 1, scene->origin, &world);
    for (uint32_t first = 0; first < scene->frozen.count; first += MYR_ROW_BOXES)
        MYR_TRY(plan_shelf(&plan, &world, first));
    if (context->meter.current)
        context->meter.current->tested[view->index] += plan.tested;
    return myr_waves_leave(&plan.lister);
}
