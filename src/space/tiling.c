#include "space/tiling.h"

#include "base/jobs.h"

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

/* A counting sort, in shares. Each has a count for each bin, which then becomes its place there. */
typedef struct binning {
    const myr_item *from;
    myr_item *to;
    size_t count;
    ruler along;
    uint32_t shares;
    uint32_t places[MYR_MOST_HOST_JOBS][MOST_BINS];
    int32_t only_block[BLOCK]; /* the bins, if they are so few that they can be kept */
} binning;

static myr_result count_share(myr_env *env, void *data, uint32_t share) {
    (void)env;
    binning *sort = data;
    int32_t block[BLOCK], *bins = sort->count > BLOCK ? block : sort->only_block;
    uint32_t *restrict counts = memset(sort->places[share], 0, sizeof sort->places[share]);
    const size_t end = myr_job_start(sort->count, sort->shares, share + 1);
    for (size_t at = myr_job_start(sort->count, sort->shares, share); at < end; at += BLOCK) {
        const size_t size = MYR_MIN(end - at, BLOCK);
        find_bins(sort->along, sort->from + at, size, bins);
        for (size_t i = 0; i < size; i++)
            counts[bins[i]]++;
    }
    return MYR_OK;
}

static myr_result place_share(myr_env *env, void *data, uint32_t share) {
    (void)env;
    binning *sort = data;
    int32_t block[BLOCK], *bins = sort->count > BLOCK ? block : sort->only_block;
    uint32_t *restrict places = sort->places[share];
    myr_item *restrict to = sort->to;
    const bool streamed = sort->count > STREAMED; /* no processor follows so many by itself */
    const size_t end = myr_job_start(sort->count, sort->shares, share + 1);
    for (size_t at = myr_job_start(sort->count, sort->shares, share); at < end; at += BLOCK) {
        const size_t size = MYR_MIN(end - at, BLOCK);
        const myr_item *restrict from = sort->from + at;
        if (bins == block)
            find_bins(sort->along, from, size, bins);
        for (size_t i = 0; i < size; i++) {
            myr_item *next = &to[places[bins[i]]++];
            if (streamed)
                MYR_PREFETCH((const void *)((uintptr_t)next + MYR_CACHE_LINE));
            *next = from[i];
        }
    }
    return MYR_OK;
}

/* It is apart from sort_roughly so that its large arrays are not in the recursion. */
static MYR_NO_INLINE void sort_into_bins(myr_env *env, const myr_item *from, myr_item *to,
                                         size_t count, ruler along, uint32_t ends[MOST_BINS]) {
    binning sort; /* too large to zero */
    sort.from = from;
    sort.to = to;
    sort.count = count;
    sort.along = along;
    sort.shares = env ? myr_job_count(count) : 1;
    myr_run_jobs(env, count_share, &sort, sort.shares);
    for (uint32_t bin = 0, end = 0, last = (uint32_t)along.last; bin <= last; ends[bin++] = end) {
        for (uint32_t share = 0; share < sort.shares; share++) {
            const uint32_t size = sort.places[share][bin];
            sort.places[share][bin] = end;
            end += size;
        }
    }
    myr_run_jobs(env, place_share, &sort, sort.shares);
}

/* Into bins, and again within any bin of more than `tolerance` items. What lies outside the box
 * goes to the bins at its ends. */
static void sort_roughly(myr_env *env, myr_item *restrict from, myr_item *restrict to, size_t count,
                         int axis, const myr_item_box *box, size_t tolerance) {
    const size_t bin_count = MYR_MIN(count * 2, MOST_BINS);
    const ruler along = {axis, box->min[axis],
                         ((float)bin_count - 0.5f) / (box->max[axis] - box->min[axis]),
                         (float)bin_count - 1};
    if (!isfinite(along.scale)) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    uint32_t ends[MOST_BINS] = {0};
    sort_into_bins(env, from, to, count, along, ends);
    for (size_t bin = 0, first = 0; first < count; first = ends[bin++]) {
        const size_t size = ends[bin] - first;
        if (size > tolerance) {
            const myr_item_box inner = myr_items_measure(to + first, size);
            sort_roughly(env, to + first, from + first, size, axis, &inner, tolerance);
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

myr_slabs myr_slice(myr_env *env, myr_item *from, myr_item *to, size_t count, size_t run) {
    myr_item_box box = myr_items_estimate(from, count);
    const size_t runs = MYR_CEIL_DIV(count, run);
    double sizes[3];
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        sizes[k] = box.max[k] - box.min[k];
        axis = sizes[k] > sizes[axis] ? k : axis;
    }
    myr_slabs slabs = {runs > 2 && sizes[axis] > 0 ? slab_count(sizes, axis, runs) : 2,
                       .axis = axis};
    box.min[axis] -= (float)sizes[axis] / 16; /* for what the sample missed */
    box.max[axis] += (float)sizes[axis] / 16;
    sort_roughly(env, from, to, count, axis, &box, MYR_MAX(count / slabs.count / 6, 1));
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
    const myr_slabs slabs = myr_slice(NULL, from, to, count, run);
    for (const size_t *start = slabs.starts; start < slabs.starts + slabs.count; start++)
        tile(to + *start, from + *start, result + *start, start[1] - *start, run);
}

void myr_tile(myr_item *items, myr_item *spare, size_t count, size_t run) {
    tile(items, spare, items, count, run);
}
