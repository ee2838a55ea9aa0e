#include "store/homes.h"

#include "store/cells.h"

/* How far inside the box the point is: negative if it is outside. */
static inline double depth_in(const myr_box *box, const double point[3]) {
    double depth = INFINITY;
    for (int k = 0; k < 3; k++)
        depth = MYR_MIN(depth, MYR_MIN(point[k] - box->min[k], box->max[k] - point[k]));
    return depth;
}

/* All go down the tree in step, so that their loads overlap and no branch is mispredicted. */
static void descend(const myr_tree *tree, myr_arrivals *some) {
    const myr_node *nodes = tree->nodes.items;
    for (bool moving = true; moving;) {
        moving = false;
        for (size_t i = 0; i < some->count; i++) {
            const myr_node *node = &nodes[some->nodes[i]];
            if (node->leaf)
                continue;
            const uint32_t *pair = node->children;
            some->nodes[i] = pair[depth_in(&nodes[pair[1]].box, some->positions[i]) >
                                  depth_in(&nodes[pair[0]].box, some->positions[i])];
            moving = true;
        }
    }
}

void myr_guess_homes(const myr_store *store, myr_arrivals *some) {
    for (size_t i = 0; i < some->count; i++) {
        myr_record_position(myr_store_entry(store, some->entries[i]), some->positions[i]);
        some->nodes[i] = store->tree.root;
    }
    if (store->tree.root == MYR_NONE)
        return;
    descend(&store->tree, some);
    for (size_t i = 0; i < some->count; i++)
        for (size_t at = 0; at < sizeof(myr_cell); at += MYR_CACHE_LINE)
            MYR_PREFETCH((const char *)store->tree.nodes.items[some->nodes[i]].leaf + at);
}

typedef struct deepest {
    const double *position;
    myr_cell *cell;
    double depth;
} deepest;

static void find_deepest(const myr_store *store, const myr_node *node, double depth,
                         deepest *best) {
    if (depth <= best->depth)
        return;
    if (node->leaf) {
        if (myr_cell_reaches(store, node->leaf, best->position))
            *best = (deepest){best->position, node->leaf, depth};
        return;
    }
    const myr_node *pair[2];
    double depths[2];
    for (int c = 0; c < 2; c++) {
        pair[c] = &store->tree.nodes.items[node->children[c]];
        depths[c] = depth_in(&pair[c]->box, best->position);
    }
    const int first = depths[1] > depths[0];
    find_deepest(store, pair[first], depths[first], best);
    find_deepest(store, pair[!first], depths[!first], best);
}

myr_cell *myr_choose_cell(const myr_store *store, const double position[3], uint32_t guess) {
    const myr_node *nodes = store->tree.nodes.items;
    deepest best = {position, NULL,
                    store->layout.format == MYR_FORMAT_COMPACT ? -UINT16_MAX * store->layout.step
                                                               : -INFINITY};
    if (guess < store->tree.nodes.count && nodes[guess].leaf)
        find_deepest(store, &nodes[guess], depth_in(&nodes[guess].box, position), &best);
    if (store->tree.root != MYR_NONE)
        find_deepest(store, &nodes[store->tree.root], INFINITY, &best);
    return best.cell;
}

myr_page *myr_choose_page(const myr_cell *cell, const double position[3]) {
    const myr_box_row *row = &cell->boxes;
    float point[3], gaps[MYR_ROW_BOXES];
    for (int k = 0; k < 3; k++)
        point[k] = (float)(position[k] - row->origin[k]);
    for (uint32_t p = 0; p < MYR_ROW_BOXES; p++) {
        float gap = -INFINITY, size = 0;
        for (int k = 0; k < 3; k++) {
            gap = MYR_MAX(gap, fabsf(point[k] - row->centers[k][p]) - row->half_sizes[k][p]);
            size = MYR_MAX(size, row->half_sizes[k][p]);
        }
        gaps[p] = gap - 2 * MYR_HOME_SLACK * size;
    }
    uint32_t close = 0, open = 0;
    for (uint32_t p = 0; p < cell->page_count; p++) {
        close |= (uint32_t)(gaps[p] <= 0) << p;
        open |= (uint32_t)(cell->counts[p] < MYR_PAGE_SIZE) << p;
    }
    for (close &= open & ~cell->for_strays; close; close &= close - 1) {
        myr_page *page = cell->pages[myr_lowest_bit(close)];
        if (page->count < page->capacity && myr_box_holds(&page->home, position))
            return page;
    }
    open &= cell->for_strays;
    return open ? cell->pages[myr_lowest_bit(open)] : NULL;
}
