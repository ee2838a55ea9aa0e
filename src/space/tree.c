#include "space/tree.h"

myr_tree myr_tree_make(void) {
    return (myr_tree){.root = MYR_NONE, .first_free = MYR_NONE};
}

void myr_tree_free(const myr_env *env, myr_tree *tree) {
    myr_free(env, tree->nodes.items);
    myr_free(env, tree->scratch.items);
}

uint32_t myr_tree_leaves(const myr_tree *tree) {
    return tree->root == MYR_NONE ? 0 : tree->nodes.items[tree->root].leaves;
}

myr_result myr_tree_reserve(myr_env *env, myr_tree *tree, size_t more_leaves) {
    const size_t twice = 2 * (myr_tree_leaves(tree) + more_leaves);
    MYR_TRY(MYR_RESERVE(env, &tree->nodes, twice));
    return MYR_RESERVE(env, &tree->scratch, twice);
}

static uint32_t take_node(myr_tree *tree) {
    const uint32_t node = tree->first_free;
    if (node == MYR_NONE)
        return (uint32_t)tree->nodes.count++;
    tree->first_free = tree->nodes.items[node].parent;
    return node;
}

static void free_node(myr_tree *tree, uint32_t node) {
    tree->nodes.items[node] = (myr_node){.parent = tree->first_free};
    tree->first_free = node;
}

static void fit(myr_tree *tree, myr_node *node) {
    const myr_node *a = &tree->nodes.items[node->children[0]];
    const myr_node *b = &tree->nodes.items[node->children[1]];
    node->box = myr_box_union(&a->box, &b->box);
    node->leaves = a->leaves + b->leaves;
}

static uint32_t join(myr_tree *tree, uint32_t a, uint32_t b) {
    const uint32_t parent = take_node(tree);
    myr_node *nodes = tree->nodes.items;
    nodes[parent] = (myr_node){.children = {a, b}};
    nodes[a].parent = nodes[b].parent = parent;
    fit(tree, &nodes[parent]);
    return parent;
}

static void replace_child(myr_tree *tree, uint32_t parent, uint32_t old, uint32_t fresh) {
    tree->nodes.items[fresh].parent = parent;
    if (parent == MYR_NONE) {
        tree->root = fresh;
        return;
    }
    uint32_t *children = tree->nodes.items[parent].children;
    children[children[1] == old] = fresh;
}

static void take_apart(myr_tree *tree, uint32_t index) {
    const myr_node node = tree->nodes.items[index];
    if (node.leaf) {
        myr_item *item = &MYR_PUSH(&tree->scratch);
        item->ref = index;
        for (int k = 0; k < 3; k++)
            item->position[k] = node.box.min[k] + node.box.max[k];
        return;
    }
    free_node(tree, index);
    take_apart(tree, node.children[0]);
    take_apart(tree, node.children[1]);
}

/* Cells come in rows. A cut through one would make the two halves overlap, so the cut goes in the
 * widest gap of the middle third. */
static uint32_t build(myr_tree *tree, myr_item *items, myr_item *spare, size_t count) {
    if (count == 1)
        return items->ref;
    const int axis = myr_slice(NULL, items, spare, count, MYR_CEIL_DIV(count, 2)).axis;
    size_t cut = count / 2;
    float widest = 0;
    for (size_t i = (count + 1) / 3; i <= count - (count + 1) / 3; i++) {
        const float gap = spare[i].position[axis] - spare[i - 1].position[axis];
        cut = gap > widest ? i : cut;
        widest = MYR_MAX(widest, gap);
    }
    const uint32_t first = build(tree, spare, items, cut);
    return join(tree, first, build(tree, spare + cut, items + cut, count - cut));
}

static void rebuild(myr_tree *tree, uint32_t node) {
    const uint32_t parent = tree->nodes.items[node].parent;
    tree->scratch.count = 0;
    take_apart(tree, node);
    myr_item *items = tree->scratch.items;
    const size_t count = tree->scratch.count;
    replace_child(tree, parent, node, build(tree, items, items + count, count));
}

void myr_tree_rebuild(myr_tree *tree) {
    if (tree->root != MYR_NONE)
        rebuild(tree, tree->root);
}

static void mend_upwards(myr_tree *tree, uint32_t index) {
    uint32_t lopsided = MYR_NONE;
    for (myr_node *nodes = tree->nodes.items; index != MYR_NONE; index = nodes[index].parent) {
        myr_node *node = &nodes[index];
        fit(tree, node);
        const uint32_t first = nodes[node->children[0]].leaves;
        if (5 * MYR_MIN(first, node->leaves - first) < node->leaves)
            lopsided = index;
    }
    if (lopsided != MYR_NONE)
        rebuild(tree, lopsided);
}

static float growth(const myr_box *box, const myr_box *added) {
    const myr_box both = myr_box_union(box, added);
    float sum = 0;
    for (int k = 0; k < 3; k++)
        sum += (both.max[k] - box->max[k]) + (box->min[k] - both.min[k]);
    return sum;
}

uint32_t myr_tree_insert(myr_tree *tree, void *leaf, const myr_box *box) {
    const uint32_t added = take_node(tree);
    myr_node *nodes = tree->nodes.items;
    nodes[added] = (myr_node){.box = *box, .parent = MYR_NONE, .leaves = 1, .leaf = leaf};
    if (tree->root == MYR_NONE)
        return tree->root = added;
    uint32_t beside = tree->root;
    while (!nodes[beside].leaf) {
        const uint32_t *pair = nodes[beside].children;
        beside = pair[growth(&nodes[pair[1]].box, box) < growth(&nodes[pair[0]].box, box)];
    }
    const uint32_t parent = nodes[beside].parent;
    replace_child(tree, parent, beside, join(tree, beside, added));
    mend_upwards(tree, parent);
    return added;
}

static uint32_t sibling_of(const myr_tree *tree, uint32_t node) {
    const uint32_t *pair = tree->nodes.items[tree->nodes.items[node].parent].children;
    return pair[pair[0] == node];
}

void myr_tree_remove(myr_tree *tree, uint32_t node) {
    if (node == tree->root) {
        tree->root = MYR_NONE;
        free_node(tree, node);
        return;
    }
    const uint32_t parent = tree->nodes.items[node].parent;
    const uint32_t grandparent = tree->nodes.items[parent].parent;
    replace_child(tree, grandparent, parent, sibling_of(tree, node));
    free_node(tree, node);
    free_node(tree, parent);
    mend_upwards(tree, grandparent);
}

void myr_tree_widen(myr_tree *tree, uint32_t node, const myr_box *box) {
    for (myr_node *nodes = tree->nodes.items; node != MYR_NONE; node = nodes[node].parent)
        nodes[node].box = myr_box_union(&nodes[node].box, box);
}
