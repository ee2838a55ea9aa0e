#include "space/tiling.h"

#include "base/env.h"

#include <cglm/vec4.h>
#include <math.h>
#include <string.h>

/* More slabs save passes, but cut clumped data along an axis that only its outliers are long in. */
enum { MOST_SLABS = 8, MOST_BINS = 128 };

typedef struct extent {
    vec4 min, max;
} extent;

/* Four lanes at once, two items at a time. The fourth lane gets the refs, and means nothing. */
static extent measure(const myr_item *items, size_t count) {
    extent halves[2];
    for (int h = 0; h < 2; h++) {
        glm_vec4_broadcast(INFINITY, halves[h].min);
        glm_vec4_broadcast(-INFINITY, halves[h].max);
    }
    for (size_t i = 0; i < count; i += 2) {
        for (size_t h = 0; h < 2; h++) {
            vec4 point;
            memcpy(point, &items[MYR_MIN(i + h, count - 1)], sizeof point);
            glm_vec4_minv(halves[h].min, point, halves[h].min);
            glm_vec4_maxv(halves[h].max, point, halves[h].max);
        }
    }
    glm_vec4_minv(halves[0].min, halves[1].min, halves[0].min);
    glm_vec4_maxv(halves[0].max, halves[1].max, halves[0].max);
    return halves[0];
}

/* A counting sort into bins, and again within any bin of more than `tolerance` items. */
static void sort_roughly(myr_item *items, myr_item *spare, size_t count, int axis,
                         const extent *box, size_t tolerance) {
    const int bins = (int)MYR_MIN(count * 2, MOST_BINS);
    const float least = box->min[axis];
    const float scale = ((float)bins - 0.5f) / (box->max[axis] - least);
    if (!isfinite(scale))
        return;
    uint32_t ends[MOST_BINS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(int)((items[i].position[axis] - least) * scale) + 1]++;
    for (int bin = 0; bin < bins; bin++)
        ends[bin + 1] += ends[bin];
    for (size_t i = 0; i < count; i++)
        spare[ends[(int)((items[i].position[axis] - least) * scale)]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t bin = 0, first = 0; first < count; first = ends[bin++]) {
        const size_t size = ends[bin] - first;
        if (size > tolerance) {
            const extent inner = measure(items + first, size);
            sort_roughly(items + first, spare, size, axis, &inner, tolerance);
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
    while (slabs > MOST_SLABS + 0.5)
        slabs = sqrt(slabs);
    return MYR_MIN(MYR_MAX((size_t)lround(slabs), 2), runs);
}

void myr_tile(myr_item *items, myr_item *spare, size_t count, size_t run) {
    if (count <= run)
        return;
    const extent box = measure(items, count);
    double sizes[3];
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        sizes[k] = box.max[k] - box.min[k];
        axis = sizes[k] > sizes[axis] ? k : axis;
    }
    if (sizes[axis] == 0)
        return;
    const size_t runs = MYR_CEIL_DIV(count, run), slabs = slab_count(sizes, axis, runs);
    sort_roughly(items, spare, count, axis, &box, MYR_MAX(count / slabs / 4, 1));
    for (size_t slab = 0; slab < slabs; slab++) {
        const size_t first = runs * slab / slabs * run;
        const size_t end = MYR_MIN(runs * (slab + 1) / slabs * run, count);
        myr_tile(items + first, spare, end - first, run);
    }
}
