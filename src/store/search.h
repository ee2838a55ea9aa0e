/* Finds a store's instances whose model box meets a ray, a sphere or a box. */
#ifndef MYR_STORE_SEARCH_H
#define MYR_STORE_SEARCH_H

#include "space/frustum.h"
#include "space/placement.h"
#include "store/store.h"

typedef enum myr_probe_kind { MYR_PROBE_RAY, MYR_PROBE_SPHERE, MYR_PROBE_BOX } myr_probe_kind;

/* In world space. */
typedef struct myr_probe {
    myr_probe_kind kind;
    double center[3]; /* a ray's origin */
    double vector[3]; /* a ray's unit direction, or a box's half size */
    double reach;     /* a ray's length, or a sphere's radius */
} myr_probe;

typedef struct myr_search {
    myr_probe probe;
    myr_hit *hits;
    size_t capacity, count;
} myr_search;

typedef struct myr_subject {
    myr_set set;
    const myr_store *store;
    const myr_placement *placement;
    const float *center, *half_size; /* of the model's box */
} myr_subject;

/* Planes around the probe, in world space. */
myr_frustum myr_probe_hull(const myr_probe *probe);

/* Adds a set's hits. A ray keeps the nearest, and shortens as they come. */
void myr_search_set(myr_search *search, const myr_subject *subject);

/* Puts a ray's hits in order. */
void myr_search_finish(myr_search *search);

#endif
