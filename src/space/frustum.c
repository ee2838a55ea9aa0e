#include "space/frustum.h"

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
