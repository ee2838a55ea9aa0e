#include "space/frustum.h"

/* Looked up and not shifted, which SSE2 cannot do by lane. */
#define FOUR_BITS(first) 1u << (first), 2u << (first), 4u << (first), 8u << (first)
static const uint32_t bits[MYR_CELL_PAGES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                              FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20)};

/* The rasteriser compares the two rows after each has been rounded. Near a far plane they almost
 * cancel, so the slack is taken from the rows, and not from their sum. */
void myr_frustum_add(myr_frustum *frustum, const double a[4], double sign, const double b[4]) {
    double sum[4], sizes[4];
    for (int k = 0; k < 4; k++) {
        sum[k] = a[k] + sign * b[k];
        sizes[k] = MYR_ROUNDING * (fabs(a[k]) + fabs(b[k]));
    }
    const double largest = MYR_MAX(sizes[0], MYR_MAX(sizes[1], sizes[2]));
    const double length = myr_length(sum), offset = sum[3] + sizes[3];
    if (length <= largest || fabs(offset) > 1e30 * length)
        return;
    const uint32_t p = frustum->count++;
    for (int k = 0; k < 3; k++) {
        frustum->normals[k][p] = (float)(sum[k] / length);
        frustum->axis_slacks[k][p] = (float)(sizes[k] / length);
    }
    frustum->offsets[p] = (float)(offset / length);
    frustum->stretches[p] = 1;
    frustum->slacks[p] = (float)(2 * largest / length);
}

void myr_frustum_carry(const myr_frustum *frustum, const myr_affine *basis, double stretch,
                       const double anchor[3], myr_frustum *carried) {
    *carried = *frustum;
    for (int k = 0; k < 3; k++)
        carried->anchor[k] = anchor[k];
    for (uint32_t p = 0; p < frustum->count; p++) {
        const double normal[3] = {frustum->normals[0][p], frustum->normals[1][p],
                                  frustum->normals[2][p]};
        double turned[3];
        for (int k = 0; k < 3; k++)
            carried->normals[k][p] = (float)(turned[k] = myr_dot(normal, basis->columns[k]));
        carried->stretches[p] = (float)myr_length(turned);
        carried->slacks[p] *= (float)MYR_MAX(2 * stretch, 1);
    }
}

static inline myr_verdicts test(const myr_frustum *frustum, const myr_box *box, myr_padding padding,
                                size_t first, size_t lanes) {
    const float pad = box->stretch * padding.reach;
    float center[3], half[3], size = 2 * (pad + padding.margin);
    for (int k = 0; k < 3; k++) {
        half[k] = 0.5f * (box->max[k] - box->min[k]);
        center[k] = (float)(box->min[k] - frustum->anchor[k]) + half[k];
        size += fabsf(center[k]) + 2 * half[k];
    }
    const float *a = frustum->normals[0], *b = frustum->normals[1], *c = frustum->normals[2];
    uint32_t outside = 0, crossing = 0;
    for (size_t p = first; p < first + lanes; p++) {
        const float height =
            a[p] * center[0] + b[p] * center[1] + c[p] * center[2] + frustum->offsets[p];
        const float spread = fabsf(a[p]) * half[0] + fabsf(b[p]) * half[1] + fabsf(c[p]) * half[2] +
                             pad * frustum->stretches[p] + padding.margin +
                             size * frustum->slacks[p];
        outside |= bits[p] & (0 - (uint32_t)(height < -spread));
        crossing |= bits[p] & (0 - (uint32_t)(height < spread));
    }
    return (myr_verdicts){outside, crossing & ((1u << frustum->count) - 1)};
}

/* The usual number of lanes is a constant, here and below, so that the loop is unrolled. */
myr_verdicts myr_frustum_test(const myr_frustum *frustum, const myr_box *box, myr_padding padding,
                              uint32_t crossed) {
    if ((crossed & (crossed - 1)) == 0)
        return test(frustum, box, padding, myr_lowest_bit(crossed), 1);
    return frustum->count <= 8 ? test(frustum, box, padding, 0, 8)
                               : test(frustum, box, padding, 0, MYR_PLANES);
}

/* From the cell's corner, which keeps floats precise. */
static inline myr_verdicts sift(const myr_frustum *frustum, const myr_cell *cell,
                                const myr_box *box, myr_padding padding, uint32_t crossed,
                                size_t lanes) {
    const float x = box->min[0], y = box->min[1], z = box->min[2];

    float corner[3], size = 2 * (box->stretch * padding.reach + padding.margin);
    for (int k = 0; k < 3; k++) {
        corner[k] = (float)(box->min[k] - frustum->anchor[k]);
        size += fabsf(corner[k]) + 2 * (box->max[k] - box->min[k]);
    }
    uint32_t outside = 0, crossing = 0;
    for (; crossed; crossed &= crossed - 1) {
        const uint32_t p = myr_lowest_bit(crossed);
        const float a = frustum->normals[0][p], b = frustum->normals[1][p],
                    c = frustum->normals[2][p];
        const float height = a * corner[0] + b * corner[1] + c * corner[2] + frustum->offsets[p];
        const float per_stretch = padding.reach * frustum->stretches[p];
        const float extra = padding.margin + size * frustum->slacks[p];
        const float *highs[3] = {cell->corners[a > 0][0], cell->corners[b > 0][1],
                                 cell->corners[c > 0][2]};
        const float *lows[3] = {cell->corners[a <= 0][0], cell->corners[b <= 0][1],
                                cell->corners[c <= 0][2]};
        for (size_t i = 0; i < lanes; i++) {
            const float pad = cell->stretches[i] * per_stretch + extra;
            const float most =
                height + a * (highs[0][i] - x) + b * (highs[1][i] - y) + c * (highs[2][i] - z);
            const float least =
                height + a * (lows[0][i] - x) + b * (lows[1][i] - y) + c * (lows[2][i] - z);
            outside |= bits[i] & (0 - (uint32_t)(most < -pad));
            crossing |= bits[i] & (0 - (uint32_t)(least < pad));
        }
    }
    return (myr_verdicts){outside, crossing};
}

myr_verdicts myr_frustum_sift(const myr_frustum *frustum, const myr_cell *cell, const myr_box *box,
                              myr_padding padding, uint32_t crossed) {
    return cell->page_count <= 16 ? sift(frustum, cell, box, padding, crossed, 16)
                                  : sift(frustum, cell, box, padding, crossed, MYR_CELL_PAGES);
}
