#include "space/frustum.h"

#include <string.h>

/* The rasteriser compares the two rows after each has been rounded. Near a far plane they almost
 * cancel, so the slack is taken from the rows, and not from their sum. */
void myr_frustum_add(myr_frustum *frustum, const double a[4], double sign, const double b[4]) {
    double sum[4], sizes[3];
    for (int k = 0; k < 4; k++)
        sum[k] = a[k] + sign * b[k];
    for (int k = 0; k < 3; k++)
        sizes[k] = MYR_ROUNDING * (fabs(a[k]) + fabs(b[k]));
    const double largest = fmax(sizes[0], fmax(sizes[1], sizes[2]));
    const double length = myr_length(sum);
    const double offset = sum[3] + MYR_ROUNDING * (fabs(a[3]) + fabs(b[3]));
    if (length <= largest || fabs(offset) > 1e30 * length)
        return;
    frustum->planes[frustum->count++] = (myr_plane){
        .normal = {sum[0] / length, sum[1] / length, sum[2] / length},
        .offset = offset / length,
        .slacks = {sizes[0] / length, sizes[1] / length, sizes[2] / length},
        .slack = 2 * largest / length,
        .stretch = 1,
    };
}

void myr_frustum_carry(const myr_frustum *frustum, const myr_affine *basis, double stretch,
                       const double anchor[3], myr_frustum *carried) {
    carried->count = frustum->count;
    for (int k = 0; k < 3; k++)
        carried->anchor[k] = anchor[k];
    for (uint32_t p = 0; p < frustum->count; p++) {
        myr_plane *plane = &carried->planes[p];
        *plane = frustum->planes[p];
        for (int k = 0; k < 3; k++)
            plane->normal[k] = myr_dot(frustum->planes[p].normal, basis->columns[k]);
        plane->stretch = myr_length(plane->normal);
        plane->slack *= fmax(2 * stretch, 1);
    }
}

/* In floats, which vectorise, and from the cell's corner, which keeps them precise. */
void myr_frustum_sift(const myr_frustum *frustum, const myr_cell *cell, const myr_box *box,
                      double reach, double margin, uint32_t crossed,
                      int32_t verdicts[MYR_CELL_PAGES]) {
    const float x = box->min[0], y = box->min[1], z = box->min[2];
    double corner[3], size = 2 * (box->stretch * reach + margin);
    for (int k = 0; k < 3; k++) {
        corner[k] = box->min[k] - frustum->anchor[k];
        size += fabs(corner[k]) + 2 * ((double)box->max[k] - box->min[k]);
    }
    int32_t found[MYR_CELL_PAGES] = {0};
    for (uint32_t p = 0; crossed >> p != 0; p++) {
        if (!(crossed >> p & 1u))
            continue;
        const myr_plane *plane = &frustum->planes[p];
        const float a = (float)plane->normal[0], b = (float)plane->normal[1],
                    c = (float)plane->normal[2];
        const float height = (float)(myr_dot(plane->normal, corner) + plane->offset);
        const float per_stretch = (float)(reach * plane->stretch),
                    extra = (float)(margin + size * plane->slack);
        const float *highs[3] = {cell->corners[a > 0][0], cell->corners[b > 0][1],
                                 cell->corners[c > 0][2]};
        const float *lows[3] = {cell->corners[a <= 0][0], cell->corners[b <= 0][1],
                                cell->corners[c <= 0][2]};
        for (uint32_t i = 0; i < MYR_CELL_PAGES; i++) {
            const float pad = cell->stretches[i] * per_stretch + extra;
            const float most =
                height + a * (highs[0][i] - x) + b * (highs[1][i] - y) + c * (highs[2][i] - z);
            const float least =
                height + a * (lows[0][i] - x) + b * (lows[1][i] - y) + c * (lows[2][i] - z);
            found[i] |= (most < -pad ? MYR_OUTSIDE : 0) | (least < pad ? MYR_CROSSING : 0);
        }
    }
    memcpy(verdicts, found, sizeof found);
}
