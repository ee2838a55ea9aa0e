/* A camera's planes, and the test of a cell's box against them. */
#ifndef MYR_SPACE_FRUSTUM_H
#define MYR_SPACE_FRUSTUM_H

#include "layout.h"
#include "space/affine.h"
#include "space/page.h"

typedef struct myr_plane {
    double normal[3], offset; /* keeps normal . p + offset >= 0, in world units */
    double slacks[3], slack;  /* rounding for each unit from the origin: by axis, and at most */
    double stretch;           /* the length of the normal */
} myr_plane;

typedef struct myr_frustum {
    myr_plane planes[MYR_PLANES];
    uint32_t count;
    double anchor[3]; /* the planes are relative to this */
} myr_frustum;

/* Adds the plane a + sign * b of two rows of a clip matrix (Gribb and Hartmann, 2001). A plane at
 * infinity is left out. */
void myr_frustum_add(myr_frustum *frustum, const double a[4], double sign, const double b[4]);

/* The frustum for points p that are at basis * (p - anchor). */
void myr_frustum_carry(const myr_frustum *frustum, const myr_affine *basis, double stretch,
                       const double anchor[3], myr_frustum *carried);

/* Tests the planes that have a bit in `crossed`, and clears the bits of those that the box is
 * wholly inside. Its instances reach `reach` times their stretch, and `margin` world units more. */
static inline bool myr_frustum_meets(const myr_frustum *frustum, const myr_box *box, double reach,
                                     double margin, uint32_t *crossed) {
    const double pad = box->stretch * reach;
    double center[3], half[3], size = 2 * (pad + margin);
    for (int k = 0; k < 3; k++) {
        half[k] = 0.5 * ((double)box->max[k] - box->min[k]);
        center[k] = box->min[k] + half[k] - frustum->anchor[k];
        size += fabs(center[k]) + half[k];
    }
    for (uint32_t p = 0; *crossed >> p != 0; p++) {
        if (!(*crossed >> p & 1u))
            continue;
        const myr_plane *plane = &frustum->planes[p];
        const double *n = plane->normal, height = myr_dot(n, center) + plane->offset;
        const double spread = fabs(n[0]) * half[0] + fabs(n[1]) * half[1] + fabs(n[2]) * half[2];
        const double reach_out = spread + pad * plane->stretch + margin;
        if (height + reach_out + size * plane->slack < 0)
            return false;
        *crossed &= ~((uint32_t)(height >= reach_out) << p);
    }
    return true;
}

enum { MYR_CROSSING = 1, MYR_OUTSIDE = 2 };

/* The same test for each page of a cell with this box; 0 is wholly inside. */
void myr_frustum_sift(const myr_frustum *frustum, const myr_cell *cell, const myr_box *box,
                      double reach, double margin, uint32_t crossed,
                      int32_t verdicts[MYR_CELL_PAGES]);

#endif
