/* Boxes of positions. They are floats rounded outwards, so they hold at any distance. */
#ifndef MYR_SPACE_BOX_H
#define MYR_SPACE_BOX_H

#include "base/env.h"
#include "layout.h"

#include <math.h>

/* For a float that is then compared with its double. Without `volatile`, GCC 12's vectoriser
 * takes the two for equal. */
static inline float myr_narrow(double value) {
    const volatile float narrowed = (float)value;
    return narrowed;
}

typedef struct myr_box {
    float min[3], max[3];
    float stretch; /* the most that any instance inside lengthens a vector */
} myr_box;

static inline myr_box myr_box_empty(void) {
    return (myr_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};
}

static inline void myr_box_add(myr_box *box, const double point[3]) {
    for (int k = 0; k < 3; k++) {
        const float near_point = myr_narrow(point[k]);
        if (point[k] < box->min[k])
            box->min[k] = near_point > point[k] ? nextafterf(near_point, -INFINITY) : near_point;
        if (point[k] > box->max[k])
            box->max[k] = near_point < point[k] ? nextafterf(near_point, INFINITY) : near_point;
    }
}

/* Boxes in arrays that vectorise. They are from an origin among them, which keeps floats precise.
 */
#define MYR_ROW_BOXES MYR_CELL_PAGES
typedef struct myr_box_row {
    float origin[3];
    float centers[3][MYR_ROW_BOXES], half_sizes[3][MYR_ROW_BOXES], stretches[MYR_ROW_BOXES];
} myr_box_row;

static inline void myr_box_row_put(myr_box_row *row, uint32_t place, const myr_box *box) {
    for (int k = 0; k < 3; k++) {
        row->half_sizes[k][place] = (box->max[k] - box->min[k]) / 2;
        row->centers[k][place] = box->min[k] - row->origin[k] + row->half_sizes[k][place];
    }
    row->stretches[place] = box->stretch;
}

/* A box in doubles, which is quicker for many points. */
typedef struct myr_extent {
    double min[3], max[3];
} myr_extent;

static inline myr_extent myr_extent_empty(void) {
    return (myr_extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void myr_extent_add(myr_extent *extent, const double point[3]) {
    for (int k = 0; k < 3; k++) {
        extent->min[k] = MYR_MIN(extent->min[k], point[k]);
        extent->max[k] = MYR_MAX(extent->max[k], point[k]);
    }
}

static inline myr_box myr_box_around(const myr_extent *extent) {
    myr_box box = myr_box_empty();
    myr_box_add(&box, extent->min);
    myr_box_add(&box, extent->max);
    return box;
}

static inline myr_box myr_box_union(const myr_box *a, const myr_box *b) {
    myr_box both = {.stretch = MYR_MAX(a->stretch, b->stretch)};
    for (int k = 0; k < 3; k++) {
        both.min[k] = MYR_MIN(a->min[k], b->min[k]);
        both.max[k] = MYR_MAX(a->max[k], b->max[k]);
    }
    return both;
}

static inline bool myr_box_holds(const myr_box *box, const double point[3]) {
    for (int k = 0; k < 3; k++)
        if (point[k] < box->min[k] || point[k] > box->max[k])
            return false;
    return true;
}

static inline bool myr_boxes_meet(const myr_box *a, const myr_box *b) {
    for (int k = 0; k < 3; k++)
        if (a->max[k] < b->min[k] || b->max[k] < a->min[k])
            return false;
    return true;
}

static inline double myr_box_nearest_squared(const myr_box *box, const double point[3]) {
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        const double gap = MYR_MAX(box->min[k] - point[k], point[k] - box->max[k]);
        const double twice = gap + fabs(gap); /* and 0 inside, with no branch */
        sum += 0.25 * twice * twice;
    }
    return sum;
}

static inline double myr_box_farthest_squared(const myr_box *box, const double point[3]) {
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        const double gap = MYR_MAX(point[k] - box->min[k], box->max[k] - point[k]);
        sum += gap * gap;
    }
    return sum;
}

#endif
