#include "store/search.h"

#include <stdlib.h>

enum { LOOK_AHEAD = 32 };

/* A box carried into world space, relative to the probe's centre. */
typedef struct solid {
    double center[3], axes[3][3], half_size[3];
} solid;

typedef struct walk {
    myr_search *search;
    const myr_subject *subject;
    double center[3], direction[3]; /* the probe in the set's space */
    double radius;                  /* of a sphere there that holds a sphere or box probe */
    double model_reach;
} walk;

static double reach_along(const solid *body, const double direction[3]) {
    double sum = 0;
    for (int a = 0; a < 3; a++)
        sum += fabs(myr_dot(body->axes[a], direction)) * body->half_size[a];
    return sum;
}

/* Narrows `span` to where start + t * speed lies within `half` of zero. */
static bool clip(double start, double speed, double half, double span[2]) {
    if (speed == 0)
        return fabs(start) <= half;
    const double a = (-half - start) / speed, b = (half - start) / speed;
    span[0] = MYR_MAX(span[0], MYR_MIN(a, b));
    span[1] = MYR_MIN(span[1], MYR_MAX(a, b));
    return span[0] <= span[1];
}

static bool ray_meets(const myr_probe *ray, const solid *body, double *distance) {
    double span[2] = {0, ray->reach};
    for (int a = 0; a < 3; a++) {
        double normal[3];
        myr_cross(body->axes[(a + 1) % 3], body->axes[(a + 2) % 3], normal);
        if (!clip(-myr_dot(normal, body->center), myr_dot(normal, ray->vector),
                  reach_along(body, normal), span))
            return false;
    }
    *distance = span[0];
    return true;
}

/* Coordinate descent to the solid's nearest point: exact in one round unless it is sheared. */
static bool sphere_meets(const myr_probe *sphere, const solid *body) {
    double point[3] = {body->center[0], body->center[1], body->center[2]}, along[3] = {0};
    double moved = INFINITY;
    for (int round = 0; round < 256 && moved > 1e-9 * myr_length(point); round++) {
        moved = 0;
        for (int a = 0; a < 3; a++) {
            const double squared = myr_dot(body->axes[a], body->axes[a]);
            const double wanted = along[a] - myr_dot(point, body->axes[a]) / squared;
            const double step =
                fmax(-body->half_size[a], fmin(wanted, body->half_size[a])) - along[a];
            along[a] += step;
            moved += fabs(step) * sqrt(squared);
            for (int k = 0; k < 3; k++)
                point[k] += step * body->axes[a][k];
        }
    }
    return myr_length(point) <= sphere->reach;
}

/* Separating axes: the cross product of each pair of the six edge directions. */
static bool box_meets(const myr_probe *box, const solid *body) {
    const solid other = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                         .half_size = {box->vector[0], box->vector[1], box->vector[2]}};
    for (int a = 0; a < 6; a++) {
        for (int b = 0; b < a; b++) {
            double axis[3];
            myr_cross((a < 3 ? body : &other)->axes[a % 3], (b < 3 ? body : &other)->axes[b % 3],
                      axis);
            if (fabs(myr_dot(axis, body->center)) >
                reach_along(body, axis) + reach_along(&other, axis))
                return false;
        }
    }
    return true;
}

/* An axis scaled to nothing becomes one of no thickness, so that faces keep their normals. */
static void mend_flat_axes(solid *body) {
    for (int a = 0; a < 3; a++) {
        if (myr_dot(body->axes[a], body->axes[a]) > 0)
            continue;
        body->half_size[a] = 0;
        myr_cross(body->axes[(a + 1) % 3], body->axes[(a + 2) % 3], body->axes[a]);
        if (myr_dot(body->axes[a], body->axes[a]) == 0)
            body->axes[a][a] = 1;
    }
}

static solid solid_of(const walk *state, myr_record record) {
    const myr_subject *subject = state->subject;
    double position[3];
    float basis[9];
    myr_record_position(record, position);
    myr_record_basis(record, basis);
    const myr_affine local = myr_affine_from_basis(basis);
    solid body;
    myr_affine_point(&subject->placement->parent, position, body.center);
    for (int a = 0; a < 3; a++) {
        myr_affine_vector(&subject->placement->parent, local.columns[a], body.axes[a]);
        body.half_size[a] = subject->half_size[a];
        body.center[a] -= state->search->probe.center[a];
    }
    for (int i = 0; i < 9; i++)
        body.center[i % 3] += body.axes[i / 3][i % 3] * subject->center[i / 3];
    mend_flat_axes(&body);
    return body;
}

/* A ray's hits are a heap with the farthest on top, which the next nearer one replaces. */
static void keep_nearest(myr_search *search, myr_hit hit) {
    myr_hit *heap = search->hits;
    size_t at = 0;
    if (search->count < search->capacity) {
        for (at = search->count++; at > 0 && heap[(at - 1) / 2].distance < hit.distance;
             at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
    } else {
        for (size_t child = 1; child < search->count; at = child, child = 2 * at + 1) {
            child += child + 1 < search->count && heap[child + 1].distance > heap[child].distance;
            if (heap[child].distance <= hit.distance)
                break;
            heap[at] = heap[child];
        }
    }
    heap[at] = hit;
    if (search->count == search->capacity)
        search->probe.reach = heap[0].distance;
}

static MYR_NO_INLINE void test_exactly(const walk *state, myr_site site) {
    myr_search *search = state->search;
    const myr_store *store = state->subject->store;
    const myr_record record = myr_record_of(&store->layout, site);
    if (myr_record_hidden(record) || !myr_store_is_latest(store, record))
        return;
    const solid body = solid_of(state, record);
    myr_hit hit = {state->subject->set, myr_store_handle_of(store, myr_record_id(record)), 0};
    if (search->probe.kind == MYR_PROBE_RAY) {
        if (ray_meets(&search->probe, &body, &hit.distance))
            keep_nearest(search, hit);
    } else if ((search->probe.kind == MYR_PROBE_BOX ? box_meets : sphere_meets)(&search->probe,
                                                                                &body)) {
        if (search->count < search->capacity)
            search->hits[search->count] = hit;
        search->count++;
    }
}

/* A page without bounds has each instance's own stretch looked up. The copy tells the compiler that
 * a hit does not change it. */
static MYR_INLINE void search_records(const walk *state, myr_page *page, myr_format format,
                                      bool ray) {
    const walk own = *state;
    const double per_length = ray ? 1 / myr_dot(own.direction, own.direction) : 0;
    const bool bounded = page->cell != NULL;
    double reach = own.radius + page->box.stretch * own.model_reach;
    myr_record record = myr_record_at(&own.subject->store->layout, page, 0);
    record.format = format;
    for (const uint32_t count = page->count; record.index < count; myr_record_advance(&record)) {
        double position[3], offset[3];
        bool mirrored = false;
        if (record.index + LOOK_AHEAD < count)
            MYR_PREFETCH(record.place + (size_t)4 * LOOK_AHEAD);
        myr_record_position(record, position);
        for (int k = 0; k < 3; k++)
            offset[k] = position[k] - own.center[k];
        const double along = ray ? myr_dot(offset, own.direction) * per_length : 0;
        for (int k = 0; ray && k < 3; k++)
            offset[k] -= along * own.direction[k];
        if (!bounded)
            reach = own.radius + myr_record_stretch(record, &mirrored) * own.model_reach;
        if (myr_dot(offset, offset) <= reach * reach)
            test_exactly(state, (myr_site){page, record.index});
    }
}

static void search_page(const walk *state, myr_page *page) {
    const bool ray = state->search->probe.kind == MYR_PROBE_RAY;
    MYR_WITH_FORMAT(state->subject->store->layout.format, search_records(state, page, format, ray));
}

/* Where a ray enters what the box's instances may cover; 0 for other probes; or infinity. */
static double entry(const walk *state, const myr_box *box) {
    const double pad = box->stretch * state->model_reach;
    if (state->search->probe.kind != MYR_PROBE_RAY) {
        const double reach = state->radius + pad;
        return myr_box_nearest_squared(box, state->center) <= reach * reach ? 0 : INFINITY;
    }
    double span[2] = {0, state->search->probe.reach};
    for (int k = 0; k < 3; k++) {
        const double half = ((double)box->max[k] - box->min[k]) / 2;
        if (!clip(state->center[k] - (box->min[k] + half), state->direction[k], half + pad, span))
            return INFINITY;
    }
    return span[0];
}

static bool within_reach(const walk *state, double distance) {
    return distance < INFINITY && distance <= state->search->probe.reach;
}

static void search_cell(const walk *state, const myr_cell *cell) {
    double entries[MYR_CELL_PAGES] = {0};
    for (uint32_t p = 0; p < cell->page_count; p++)
        entries[p] = entry(state, &cell->pages[p]->box);
    for (;;) {
        uint32_t first = 0;
        for (uint32_t p = 1; p < cell->page_count; p++)
            first = entries[p] < entries[first] ? p : first;
        if (!within_reach(state, entries[first]))
            return;
        entries[first] = INFINITY;
        search_page(state, cell->pages[first]);
    }
}

static void search_node(const walk *state, const myr_node *node) {
    if (node->leaf) {
        search_cell(state, node->leaf);
        return;
    }
    const myr_node *nodes = state->subject->store->tree.nodes.items;
    const double entries[2] = {entry(state, &nodes[node->children[0]].box),
                               entry(state, &nodes[node->children[1]].box)};
    for (int turn = 0; turn < 2; turn++) {
        const int child = turn ^ (entries[1] < entries[0]);
        if (within_reach(state, entries[child]))
            search_node(state, &nodes[node->children[child]]);
    }
}

myr_frustum myr_probe_hull(const myr_probe *probe) {
    const myr_affine identity = myr_affine_identity();
    myr_affine axes = identity;
    const bool ray = probe->kind == MYR_PROBE_RAY;
    if (ray) {
        memcpy(axes.columns[0], probe->vector, sizeof probe->vector);
        myr_cross(probe->vector, identity.columns[fabs(probe->vector[1]) < 0.9], axes.columns[1]);
        myr_cross(probe->vector, axes.columns[1], axes.columns[2]);
    }
    myr_frustum around = {0}, hull;
    for (int side = 0; side < 6; side++) {
        const double *axis = axes.columns[side / 2];
        double reach = probe->kind == MYR_PROBE_BOX ? probe->vector[side / 2] : probe->reach;
        reach = ray && side != 1 ? 0 : reach;
        myr_frustum_add(&around, (const double[]){0, 0, 0, reach}, side % 2 ? -1 : 1,
                        (const double[]){axis[0], axis[1], axis[2], 0});
    }
    myr_frustum_carry(&around, &identity, 1, probe->center, &hull);
    return hull;
}

void myr_search_set(myr_search *search, const myr_subject *subject) {
    const myr_probe *probe = &search->probe;
    const myr_store *store = subject->store;
    walk state = {.search = search, .subject = subject};
    myr_placement_anchor(subject->placement, probe->center, state.center);
    if (probe->kind == MYR_PROBE_RAY)
        myr_affine_vector(&subject->placement->inverse, probe->vector, state.direction);
    else
        state.radius = subject->placement->inverse_stretch *
                       (probe->kind == MYR_PROBE_BOX ? myr_length(probe->vector) : probe->reach);
    double corner[3];
    for (int k = 0; k < 3; k++)
        corner[k] = fabsf(subject->center[k]) + subject->half_size[k];
    state.model_reach = myr_length(corner) * (1 + MYR_ROUNDING);

    if (store->tree.root != MYR_NONE)
        search_node(&state, &store->tree.nodes.items[store->tree.root]);
    myr_page *loose = myr_store_loose_page(store);
    if (loose)
        search_page(&state, loose);
}

static int by_distance(const void *a, const void *b) {
    const double first = ((const myr_hit *)a)->distance, second = ((const myr_hit *)b)->distance;
    return (first > second) - (first < second);
}

void myr_search_finish(myr_search *search) {
    if (search->probe.kind == MYR_PROBE_RAY && search->count > 1)
        qsort(search->hits, search->count, sizeof *search->hits, by_distance);
}
