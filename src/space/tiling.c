#include "space/tiling.h"

#include "base/env.h"

#include <cglm/vec4.h>
#include <math.h>

enum { MOST_BINS = 128, SAMPLES = 48, BLOCK = 2048, STREAMED = 1 << 15 };

/* Four lanes at once, two items at a time. */
static myr_item_box measure(const myr_item *items, size_t count, size_t step) {
    myr_item_box halves[2];
    for (int h = 0; h < 2; h++) {
        glm_vec4_broadcast(INFINITY, halves[h].min);
        glm_vec4_broadcast(-INFINITY, halves[h].max);
    }
    for (size_t i = 0; i < count; i += 2 * step) {
        for (size_t h = 0; h < 2; h++) {
            vec4 point;
            memcpy(point, &items[MYR_MIN(i + h * step, count - 1)], sizeof point);
            glm_vec4_minv(halves[h].min, point, halves[h].min);
            glm_vec4_maxv(halves[h].max, point, halves[h].max);
        }
    }
    glm_vec4_minv(halves[0].min, halves[1].min, halves[0].min);
    glm_vec4_maxv(halves[0].max, halves[1].max, halves[0].max);
    return halves[0];
}

myr_item_box myr_items_measure(const myr_item *items, size_t count) {
    return measure(items, count, 1);
}

/* An odd step keeps the sample out of time with the rows of most grids. A sample that is flat may
 * have met such a row all the same. */
myr_item_box myr_items_estimate(const myr_item *items, size_t count) {
    const myr_item_box box = measure(items, count, count / SAMPLES | 1);
    int flat = 0;
    for (int k = 0; k < 3; k++)
        flat += box.min[k] == box.max[k];
    return flat > 1 ? measure(items, count, 1) : box;
}

typedef struct ruler {
    int axis;
    float least, scale, last;
} ruler;

/* In two loops, so that they vectorise and have no branch. */
static void find_bins(ruler along, const myr_item *restrict items, size_t count,
                      int32_t *restrict bins) {
    float places[BLOCK];
    for (size_t i = 0; i < count; i++) {
        const float place = (items[i].position[along.axis] - along.least) * along.scale;
        places[i] = MYR_MIN(MYR_MAX(place, 0), along.last);
    }
    for (size_t i = 0; i < count; i++)
        bins[i] = (int32_t)places[i];
}

/* A counting sort. It is apart from sort_roughly so that its large arrays are not in the recursion.
 */
static MYR_NO_INLINE void sort_into_bins(const myr_item *restrict from, myr_item *restrict to,
                                         size_t count, ruler along, uint32_t ends[MOST_BINS + 1]) {
    int32_t bins[BLOCK];
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t size = MYR_MIN(count - first, BLOCK);
        find_bins(along, from + first, size, bins);
        for (size_t i = 0; i < size; i++)
            ends[bins[i] + 1]++;
    }
    for (size_t bin = 0; bin <= (size_t)along.last; bin++)
        ends[bin + 1] += ends[bin];
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t size = MYR_MIN(count - first, BLOCK);
        if (count > BLOCK)
            find_bins(along, from + first, size, bins);
        for (size_t i = 0; i < size; i++) {
            myr_item *next = &to[ends[bins[i]]++];
            if (count > STREAMED) /* no processor follows this many streams by itself */
                MYR_PREFETCH((const void *)((uintptr_t)next + MYR_CACHE_LINE));
            *next = from[first + i];
        }
    }
}

/* Into bins, and again within any bin of more than `tolerance` items. What lies outside the box
 * goes to the bins at its ends. */
static void sort_roughly(myr_item *restrict from, myr_item *restrict to, size_t count, int axis,
                         const myr_item_box *box, size_t tolerance) {
    const size_t bin_count = MYR_MIN(count * 2, MOST_BINS);
    const ruler along = {axis, box->min[axis],
                         ((float)bin_count - 0.5f) / (box->max[axis] - box->min[axis]),
                         (float)bin_count - 1};
    if (!isfinite(along.scale)) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    uint32_t ends[MOST_BINS + 1] = {0};
    sort_into_bins(from, to, count, along, ends);
    for (size_t bin = 0, first = 0; first < count; first = ends[bin++]) {
        const size_t size = ends[bin] - first;
        if (size > tolerance) {
            const myr_item_box inner = myr_items_measure(to + first, size);
            sort_roughly(to + first, from + first, size, axis, &inner, tolerance);
            memcpy(to + first, from + first, size * sizeof *to);
        }
    }
}

/* As many slabs as make the runs cubes; or squares or lengths, where the box is flat or thin. */
static size_t slab_count(const double sizes[3], int axis, size_t runs) {
    const double longest = sizes[axis], a = sizes[(axis + 1) % 3], b = sizes[(axis + 2) % 3];
    const double shortest = MYR_MIN(a, b), middle = MYR_MAX(a, b);
    double side = cbrt(longest * middle * shortest / (double)runs);
    if (side >= shortest)
        side = sqrt(longest * middle / (double)runs);
    if (side >= middle || side <= 0)
        side = longest / (double)runs;
    double slabs = longest / side;
    while (slabs >= MYR_MOST_SLABS + 0.5)
        slabs = sqrt(slabs);
    return MYR_MIN(MYR_MAX((size_t)lround(slabs), 2), runs);
}

myr_slabs myr_slice(myr_item *from, myr_item *to, size_t count, size_t run) {
    myr_item_box box = myr_items_estimate(from, count);
    const size_t runs = MYR_CEIL_DIV(count, run);
    double sizes[3];
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        sizes[k] = box.max[k] - box.min[k];
        axis = sizes[k] > sizes[axis] ? k : axis;
    }
    myr_slabs slabs = {runs > 2 && sizes[axis] > 0 ? slab_count(sizes, axis, runs) : 2};
    box.min[axis] -= (float)sizes[axis] / 16; /* for what the sample missed */
    box.max[axis] += (float)sizes[axis] / 16;
    sort_roughly(from, to, count, axis, &box, MYR_MAX(count / slabs.count / 6, 1));
    for (size_t slab = 0; slab <= slabs.count; slab++)
        slabs.starts[slab] = MYR_MIN(runs * slab / slabs.count * run, count);
    return slabs;
}

/* The items go to and fro between the two arrays, and end in `result`, which is one of them. */
static void tile(myr_item *from, myr_item *to, myr_item *result, size_t count, size_t run) {
    if (count <= run) {
        if (result != from)
            memcpy(result, from, count * sizeof *from);
        return;
    }
    const myr_slabs slabs = myr_slice(from, to, count, run);
    for (const size_t *start = slabs.starts; start < slabs.starts + slabs.count; start++)
        tile(to + *start, from + *start, result + *start, start[1] - *start, run);
}

void myr_tile(myr_item *items, myr_item *spare, size_t count, size_t run) {
    tile(items, spare, items, count, run);
}
