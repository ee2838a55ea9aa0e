#include "space/placement.h"

myr_placement myr_placement_identity(void) {
    return (myr_placement){myr_affine_identity(), myr_affine_identity(), 1, 1};
}

bool myr_placement_make(const myr_affine *parent, myr_placement *placement) {
    if (!myr_affine_invert(parent, &placement->inverse))
        return false;
    placement->parent = *parent;
    placement->stretch = myr_affine_stretch(parent);
    placement->inverse_stretch = myr_affine_stretch(&placement->inverse);
    return true;
}

bool myr_placements_agree(const myr_placement *a, const myr_placement *b) {
    bool agree = true;
    for (int c = 0; c < 4; c++)
        agree &= myr_points_agree(a->parent.columns[c], b->parent.columns[c]);
    return agree;
}

void myr_placement_anchor(const myr_placement *placement, const double origin[3],
                          double anchor[3]) {
    for (int k = 0; k < 3; k++)
        anchor[k] = origin[k] - placement->parent.columns[3][k];
    myr_affine_vector(&placement->inverse, anchor, anchor);
}

myr_box myr_placement_box(const myr_placement *placement, const myr_box *box) {
    myr_box world = {.stretch = (float)(box->stretch * placement->stretch * (1 + 0x1p-23))};
    for (int k = 0; k < 3; k++) {
        double least = placement->parent.columns[3][k], most = least, size = fabs(least);
        for (int c = 0; c < 3; c++) {
            const double a = placement->parent.columns[c][k] * box->min[c],
                         b = placement->parent.columns[c][k] * box->max[c];
            least += MYR_MIN(a, b);
            most += MYR_MAX(a, b);
            size += fabs(a) + fabs(b);
        }
        /* For rounding to a float, and for the doubles' own where terms have cancelled. */
        const double slack = 0x1p-23 * MYR_MAX(-least, most) + 0x1p-44 * size;
        world.min[k] = (float)(least - slack);
        world.max[k] = (float)(most + slack);
    }
    return world;
}
