/* Finds the cell and the page in which a position belongs. */
#ifndef MYR_STORE_HOMES_H
#define MYR_STORE_HOMES_H

#include "store/store.h"

/* A journal entry that waits for a page. */
typedef struct myr_arrival {
    float point[4]; /* the position, roughly */
    double position[3];
    uint32_t entry;
    uint32_t node; /* a guess at its leaf */
    float rival;   /* no other leaf had it deeper inside than this */
} myr_arrival;

/* Fills in the rest from each `entry`, and starts to fetch what they will need. */
void myr_guess_homes(const myr_store *store, myr_arrival *arrivals, size_t count);

/* The cell that it is deepest in, or least far out of, so that cells which overlap share the ground
 * between them. Null if none can take it. The tree may have changed since the guess. */
myr_cell *myr_choose_cell(const myr_store *store, const myr_arrival *arrival);

/* A page that is home to the position and has room; or else a page of strays that can have; or
 * null. */
myr_page *myr_choose_page(const myr_cell *cell, const double position[3]);

#endif
