/* Finds the cell and the page in which a position belongs. */
#ifndef MYR_STORE_HOMES_H
#define MYR_STORE_HOMES_H

#include "store/store.h"

#define MYR_ARRIVALS 32u

/* Journal entries that wait for a page. */
typedef struct myr_arrivals {
    size_t count;
    uint32_t entries[MYR_ARRIVALS];
    uint32_t nodes[MYR_ARRIVALS];
    double positions[MYR_ARRIVALS][3];
} myr_arrivals;

/* Fills in their positions and a guess at each one's leaf, and starts to fetch what they will need.
 */
void myr_guess_homes(const myr_store *store, myr_arrivals *some);

/* The cell that the position is deepest in, or least far out of, so that cells which overlap share
 * the ground between them. Null if none can take it. `guess` may be any number. */
myr_cell *myr_choose_cell(const myr_store *store, const double position[3], uint32_t guess);

/* A page that is home to the position and has room; or else a page of strays that can have; or
 * null. */
myr_page *myr_choose_page(const myr_cell *cell, const double position[3]);

#endif
