/* A camera's planes, and the tests of boxes against them. */
#ifndef MYR_SPACE_FRUSTUM_H
#define MYR_SPACE_FRUSTUM_H

#include "space/affine.h"
#include "space/box.h"

/* Each plane keeps normal . (p - anchor) + offset >= 0, in world units. The arrays run across the
 * planes so that tests vectorise, and unused planes are zero. */
typedef struct myr_frustum {
    float normals[3][MYR_PLANES], offsets[MYR_PLANES];
    float sizes[3][MYR_PLANES];  /* the normals without their signs */
    float stretches[MYR_PLANES]; /* the normals' lengths */
    float slacks[MYR_PLANES];    /* rounding, at most, for each unit from the anchor */
    float axis_slacks[3][MYR_PLANES];
    uint32_t count;
    float anchor_high[4], anchor_low[4]; /* their sum */
} myr_frustum;

/* A bit for each plane, or for each box of a row. What is outside is crossing too. */
typedef struct myr_verdicts {
    uint32_t outside, crossing;
} myr_verdicts;

/* How far instances may lie from their positions: `reach` times their stretch, in their set's
 * units, and `margin` world units more. */
typedef struct myr_padding {
    float reach, margin;
} myr_padding;

/* Adds the plane a + sign * b of two rows of a clip matrix (Gribb and Hartmann, 2001). A plane at
 * infinity is left out. */
void myr_frustum_add(myr_frustum *frustum, const double a[4], double sign, const double b[4]);

/* The frustum for points p that are at basis * (p - anchor). */
void myr_frustum_carry(const myr_frustum *frustum, const myr_affine *basis, double stretch,
                       const double anchor[3], myr_frustum *carried);

/* Tests the planes that have a bit in `crossed`, which is not 0. */
myr_verdicts myr_frustum_test(const myr_frustum *frustum, const myr_box *box, myr_padding padding,
                              uint32_t crossed);

/* Tests the first `count` boxes of a row, which all lie in `box`, against the planes in `crossed`.
 */
myr_verdicts myr_frustum_sift(const myr_frustum *frustum, const myr_box_row *row, uint32_t count,
                              const myr_box *box, myr_padding padding, uint32_t crossed);

#endif
