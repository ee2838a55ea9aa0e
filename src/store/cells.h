/* The upkeep of a store's pages and cells, shared by its edits, its commit and its sorting. */
#ifndef MYR_STORE_CELLS_H
#define MYR_STORE_CELLS_H

#include "store/changes.h"

#define MYR_CELL_SIZE 4096u /* instances, when newly sorted */
#define MYR_LEAST_BULK 64u  /* fewer new instances than this are not worth a sort */

/* How far beyond a page's box an instance may wander and stay, as a share of its longest side. */
#define MYR_HOME_SLACK 0.08f

/* Admitting into reserved room, and retiring, cannot fail. */
myr_result myr_pages_reserve(myr_env *env, myr_store *store, size_t more);
void myr_pages_admit(myr_store *store, myr_page *page);
void myr_pages_retire(myr_store *store, myr_page *page);
/* Whether an instance of a cell's page may move to the position and stay in it. */
bool myr_page_may_keep(const myr_store *store, const myr_page *page, const double position[3]);

/* Widens the bounds and flags of a cell's page, and the tree's, for a record that is in it or
 * is being copied to it. */
void myr_page_include(myr_store *store, myr_page *page, myr_site site);

/* Also to be called again when the page's bounds, flags or residence have changed. */
void myr_cell_attach(myr_cell *cell, myr_page *page, uint32_t place);
void myr_cell_destroy(const myr_env *env, myr_store *store, myr_cell *cell);
myr_box myr_cell_box(const myr_cell *cell);

/* Whether a compact cell can express the position. Any other cell can. */
bool myr_cell_reaches(const myr_store *store, const myr_cell *cell, const double position[3]);

/* Replaces `cells` by newly sorted ones that also hold the `entry_count` waiting journal entries,
 * which is all of them or none. On failure nothing has changed. */
myr_result myr_cells_sort(myr_env *env, myr_store *store, myr_cell *const *cells, size_t cell_count,
                          size_t entry_count);

/* The same for checked input, as the first instances of a store. Their ids have room. */
myr_result myr_cells_sort_input(myr_env *env, myr_store *store, const myr_instances *input,
                                uint32_t frame);

/* A cell centred on a box, with no page yet and not in the tree. */
myr_cell *myr_cell_create(myr_env *env, const myr_store *store, const double min[3],
                          const double max[3]);

#endif
