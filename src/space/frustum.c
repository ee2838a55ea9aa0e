#include "space/frustum.h"

#include <cglm/vec4.h>

/* cglm's vectors are SSE or NEON, but it has nothing for this. */
static inline uint32_t negative_lanes(const vec4 values) {
#ifdef CGLM_SSE_FP
    return (uint32_t)_mm_movemask_ps(_mm_loadu_ps(values));
#else
    return (uint32_t)((values[0] < 0) | (values[1] < 0) << 1 | (values[2] < 0) << 2 |
                      (values[3] < 0) << 3);
#endif
}

static inline void add_scaled(const float *four, float scale, vec4 sum) {
    glm_vec4_muladds((float *)four, scale, sum);
}

/* Where heights lie against spreads on either side of the plane. */
static inline void judge(vec4 heights, vec4 spreads, uint32_t first, myr_verdicts *verdicts) {
    vec4 most, least;
    glm_vec4_add(heights, spreads, most);
    glm_vec4_sub(heights, spreads, least);
    verdicts->outside |= negative_lanes(most) << first;
    verdicts->crossing |= negative_lanes(least) << first;
}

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
        frustum->sizes[k][p] = fabsf(frustum->normals[k][p]);
        frustum->axis_slacks[k][p] = (float)(sizes[k] / length);
    }
    frustum->offsets[p] = (float)(offset / length);
    frustum->stretches[p] = 1;
    frustum->slacks[p] = (float)(2 * largest / length);
}

void myr_frustum_carry(const myr_frustum *frustum, const myr_affine *basis, double stretch,
                       const double anchor[3], myr_frustum *carried) {
    *carried = *frustum;
    for (int k = 0; k < 3; k++) {
        carried->anchor_high[k] = myr_narrow(anchor[k]);
        carried->anchor_low[k] = (float)(anchor[k] - carried->anchor_high[k]);
    }
    for (uint32_t p = 0; p < frustum->count; p++) {
        const double normal[3] = {frustum->normals[0][p], frustum->normals[1][p],
                                  frustum->normals[2][p]};
        double turned[3];
        for (int k = 0; k < 3; k++) {
            turned[k] = myr_dot(normal, basis->columns[k]);
            carried->normals[k][p] = (float)turned[k];
            carried->sizes[k][p] = fabsf(carried->normals[k][p]);
        }
        carried->stretches[p] = (float)myr_length(turned);
        carried->slacks[p] *= (float)MYR_MAX(2 * stretch, 1);
    }
}

myr_verdicts myr_frustum_test(const myr_frustum *frustum, const myr_box *box, myr_padding padding,
                              uint32_t crossed) {
    const float pad = box->stretch * padding.reach;
    vec4 center, half, sizes; /* their last lanes mean nothing */
    memcpy(center, box, sizeof center);
    memcpy(half, (const char *)box + sizeof box->min, sizeof half);
    glm_vec4_sub(half, center, half);
    glm_vec4_sub(center, (float *)frustum->anchor_high, center);
    glm_vec4_sub(center, (float *)frustum->anchor_low, center);
    glm_vec4_muladds(half, 0.5f, center);
    glm_vec4_abs(center, sizes);
    glm_vec4_add(sizes, half, sizes);
    glm_vec4_scale(half, 0.5f, half);
    const float size = sizes[0] + sizes[1] + sizes[2] + 2 * (pad + padding.margin);
    myr_verdicts verdicts = {0};
    for (uint32_t p = myr_lowest_bit(crossed) & ~3u; crossed >> p; p += 4) {
        vec4 heights, spreads;
        memcpy(heights, frustum->offsets + p, sizeof heights);
        glm_vec4_broadcast(padding.margin, spreads);
        add_scaled(frustum->stretches + p, pad, spreads);
        add_scaled(frustum->slacks + p, size, spreads);
        for (int k = 0; k < 3; k++) {
            add_scaled(frustum->normals[k] + p, center[k], heights);
            add_scaled(frustum->sizes[k] + p, half[k], spreads);
        }
        judge(heights, spreads, p, &verdicts);
    }
    return (myr_verdicts){verdicts.outside & crossed, verdicts.crossing & crossed};
}

myr_verdicts myr_frustum_sift(const myr_frustum *frustum, const myr_box_row *row, uint32_t count,
                              const myr_box *box, myr_padding padding, uint32_t crossed) {
    float origin[3], size = 2 * (box->stretch * padding.reach + padding.margin);
    for (int k = 0; k < 3; k++) {
        origin[k] = row->origin[k] - frustum->anchor_high[k] - frustum->anchor_low[k];
        size += fabsf(origin[k]) +
                2 * (fabsf(box->max[k] - row->origin[k]) + fabsf(box->min[k] - row->origin[k]));
    }
    myr_verdicts verdicts = {0};
    for (; crossed; crossed &= crossed - 1) {
        const uint32_t p = myr_lowest_bit(crossed);
        const float normal[3] = {frustum->normals[0][p], frustum->normals[1][p],
                                 frustum->normals[2][p]};
        const float height = normal[0] * origin[0] + normal[1] * origin[1] + normal[2] * origin[2] +
                             frustum->offsets[p];
        const float per_stretch = padding.reach * frustum->stretches[p];
        const float extra = padding.margin + size * frustum->slacks[p];
        for (uint32_t i = 0; i < count; i += 4) {
            vec4 heights, spreads;
            glm_vec4_broadcast(height, heights);
            glm_vec4_broadcast(extra, spreads);
            add_scaled(row->stretches + i, per_stretch, spreads);
            for (int k = 0; k < 3; k++) {
                add_scaled(row->centers[k] + i, normal[k], heights);
                add_scaled(row->half_sizes[k] + i, fabsf(normal[k]), spreads);
            }
            judge(heights, spreads, i, &verdicts);
        }
    }
    return verdicts;
}
