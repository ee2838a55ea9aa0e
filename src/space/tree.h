/* A binary hierarchy of boxes that stays balanced by rebuilding its lopsided subtrees, as a
 * scapegoat tree does (Galperin and Rivest, 1993). */
#ifndef MYR_SPACE_TREE_H
#define MYR_SPACE_TREE_H

#include "base/list.h"
#include "space/box.h"
#include "space/tiling.h"

typedef struct myr_node {
    myr_box box;
    uint32_t children[2];
    uint32_t parent; /* in a free node, the next free one */
    uint32_t leaves;
    void *leaf; /* null in an inner node */
} myr_node;

typedef struct myr_tree {
    MYR_LIST(myr_node) nodes;
    MYR_LIST(myr_item) scratch;
    uint32_t root, first_free; /* MYR_NONE for none */
} myr_tree;

myr_tree myr_tree_make(void);
void myr_tree_free(const myr_env *env, myr_tree *tree);
uint32_t myr_tree_leaves(const myr_tree *tree);

/* Nothing else here allocates. A leaf keeps its node until it is removed. */
myr_result myr_tree_reserve(myr_env *env, myr_tree *tree, size_t more_leaves);
uint32_t myr_tree_insert(myr_tree *tree, void *leaf, const myr_box *box);
void myr_tree_remove(myr_tree *tree, uint32_t node);
void myr_tree_widen(myr_tree *tree, uint32_t node, const myr_box *box);
void myr_tree_rebuild(myr_tree *tree);

#endif
