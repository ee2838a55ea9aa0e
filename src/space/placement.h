/* Where a set is in the world: its parent, with what is often needed of that. */
#ifndef MYR_SPACE_PLACEMENT_H
#define MYR_SPACE_PLACEMENT_H

#include "space/affine.h"
#include "space/box.h"

typedef struct myr_placement {
    myr_affine parent, inverse;
    double stretch, inverse_stretch;
} myr_placement;

myr_placement myr_placement_identity(void);

/* False if the parent has no inverse. */
bool myr_placement_make(const myr_affine *parent, myr_placement *placement);

bool myr_placements_agree(const myr_placement *a, const myr_placement *b);

/* The point of the set that is at the world's `origin`. The large parts cancel first. */
void myr_placement_anchor(const myr_placement *placement, const double origin[3], double anchor[3]);

/* A box in the world around one of the set's. */
myr_box myr_placement_box(const myr_placement *placement, const myr_box *box);

#endif
