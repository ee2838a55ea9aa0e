#include "store/homes.h"

#include "store/cells.h"

#include <cglm/vec4.h>

/* How far inside the box the point is: negative if it is outside. */
static inline float depth_in(const myr_box *box, const vec4 point) {
    vec4 at, least, most; /* their last lanes mean nothing */
    memcpy(at, point, sizeof at);
    memcpy(least, box, sizeof least);
    memcpy(most, (const char *)box + sizeof box->min, sizeof most);
    glm_vec4_sub(at, least, least);
    glm_vec4_sub(most, at, most);
    glm_vec4_minv(least, most, least);
    return MYR_MIN(MYR_MIN(least[0], least[1]), least[2]);
}

/* All go down the tree in step, so that their loads overlap and no branch is mispredicted. */
static void descend(const myr_node *nodes, myr_arrival *first, const myr_arrival *end) {
    for (bool moving = true; moving;) {
        moving = false;
        for (myr_arrival *one = first; one < end; one++) {
            if (nodes[one->node].leaf)
                continue;
            const uint32_t *pair = nodes[one->node].children;
            const float a = depth_in(&nodes[pair[0]].box, one->point);
            const float b = depth_in(&nodes[pair[1]].box, one->point);
            one->node = pair[b > a];
            one->rival = MYR_MAX(one->rival, MYR_MIN(a, b));
            moving = true;
        }
    }
}

void myr_guess_homes(const myr_store *store, myr_arrival *arrivals, size_t count) {
    for (myr_arrival *one = arrivals; one < arrivals + count; one++) {
        myr_record_position(myr_store_entry(store, one->entry), one->position);
        glm_vec4_copy(
            (vec4){(float)one->position[0], (float)one->position[1], (float)one->position[2]},
            one->point);
        one->node = store->tree.root;
        one->rival = -INFINITY;
    }
    if (store->tree.root == MYR_NONE)
        return;
    descend(store->tree.nodes.items, arrivals, arrivals + count);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < sizeof(myr_cell); at += MYR_CACHE_LINE)
            MYR_PREFETCH((const char *)store->tree.nodes.items[arrivals[i].node].leaf + at);
}

typedef struct deepest {
    const myr_arrival *arrival;
    myr_cell *cell;
    float depth;
} deepest;

/* The arrival is `depth` inside the node's box, which is more than the best so far. */
static void find_deepest(const myr_store *store, const myr_node *node, float depth, deepest *best) {
    if (node->leaf) {
        if (myr_cell_reaches(store, node->leaf, best->arrival->position))
            *best = (deepest){best->arrival, node->leaf, depth};
        return;
    }
    const myr_node *pair[2];
    float depths[2];
    for (int c = 0; c < 2; c++) {
        pair[c] = &store->tree.nodes.items[node->children[c]];
        depths[c] = depth_in(&pair[c]->box, best->arrival->point);
    }
    const int first = depths[1] > depths[0];
    for (int c = first, turn = 0; turn < 2 && depths[c] > best->depth; turn++, c = !c)
        find_deepest(store, pair[c], depths[c], best);
}

myr_cell *myr_choose_cell(const myr_store *store, const myr_arrival *arrival) {
    const myr_node *nodes = store->tree.nodes.items;
    deepest best = {arrival, NULL,
                    store->layout.format == MYR_FORMAT_COMPACT
                        ? -UINT16_MAX * (float)store->layout.step
                        : -INFINITY};
    if (arrival->node < store->tree.nodes.count && nodes[arrival->node].leaf)
        find_deepest(store, &nodes[arrival->node],
                     depth_in(&nodes[arrival->node].box, arrival->point), &best);
    /* A guess that an edit of the tree has outdated may pass, but only for a cell that holds it. */
    if (store->tree.root != MYR_NONE && !(best.cell && best.depth >= MYR_MAX(arrival->rival, 0)))
        find_deepest(store, &nodes[store->tree.root], INFINITY, &best);
    return best.cell;
}

myr_page *myr_choose_page(const myr_cell *cell, const double position[3]) {
    /* With a table in place of a shift, the loop vectorises. */
#define FOUR_BITS(from) 1u << (from), 2u << (from), 4u << (from), 8u << (from)
    static const uint32_t bits[] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                    FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20)};
    _Static_assert(MYR_COUNT_OF(bits) == MYR_ROW_BOXES, "a bit for each box");
    const myr_box_row *row = &cell->boxes;
    float point[3];
    for (int k = 0; k < 3; k++)
        point[k] = (float)(position[k] - row->origin[k]);
    uint32_t close = 0, open = 0;
    for (uint32_t p = 0; p < MYR_ROW_BOXES; p++) {
        float gap = -INFINITY, size = 0;
        for (int k = 0; k < 3; k++) {
            gap = MYR_MAX(gap, fabsf(point[k] - row->centers[k][p]) - row->half_sizes[k][p]);
            size = MYR_MAX(size, row->half_sizes[k][p]);
        }
        close |= bits[p] & -(uint32_t)(gap <= 2 * MYR_HOME_SLACK * size);
        open |= bits[p] & -(uint32_t)(cell->counts[p] < MYR_PAGE_SIZE);
    }
    open &= (1u << cell->page_count) - 1;
    for (close &= open & ~cell->for_strays; close; close &= close - 1) {
        myr_page *page = cell->pages[myr_lowest_bit(close)];
        if (page->count < page->capacity && myr_box_holds(&page->home, position))
            return page;
    }
    open &= cell->for_strays;
    return open ? cell->pages[myr_lowest_bit(open)] : NULL;
}
