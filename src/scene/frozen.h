/* What culling sees of the sets. */
#ifndef MYR_SCENE_FROZEN_H
#define MYR_SCENE_FROZEN_H

#include "space/frustum.h"
#include "space/placement.h"
#include "space/tree.h"

/* Sets of one kind are culled by the same programs. */
enum { MYR_KIND_LEAN, MYR_KIND_ELABORATE, MYR_KIND_FADING, MYR_SET_KINDS };

static inline uint32_t myr_kind_of(uint32_t set_flags) {
    return set_flags & MYR_SET_FADES       ? MYR_KIND_FADING
           : set_flags & MYR_SET_ELABORATE ? MYR_KIND_ELABORATE
                                           : MYR_KIND_LEAN;
}

/* Those of a typical set of the kind. */
static inline uint32_t myr_kind_flags(uint32_t kind) {
    return (const uint32_t[]){0, MYR_SET_LODS, MYR_SET_LODS | MYR_SET_FADES}[kind];
}

/* All that culling needs of a set, frozen by myr_frame_begin. */
typedef struct myr_frozen_set {
    myr_box box; /* not of a plain set */
    myr_padding padding;
    float draw_distance;
    uint32_t layers; /* 0 if there is nothing to draw */
    uint32_t flags, first_part, part_count, custom_size;
    uint32_t block, first_header, slots; /* with no tree: a plain set, or one of a single page */
    uint32_t root, instances, cells;
    const myr_node *nodes;
    const myr_placement *placement;
    bool boxed;
    myr_box world_box; /* if `boxed`; all its padding is in its stretch */
} myr_frozen_set;

/* A parent that stretches one way more than this many times another magnifies rounding too much
 * for its set to be judged by a box in the world. */
#define MYR_MOST_UNEVEN 4

/* Sums up MYR_ROW_BOXES sets in a row, so that a view or a query can pass over most without reading
 * them. */
typedef struct myr_shelf {
    uint32_t drawn;           /* a bit for each set that has something to draw */
    uint32_t boxed;           /* for those with their `world_box` here */
    uint32_t settled;         /* for those that a test of their own would hardly cull better */
    uint32_t edited;          /* and for those that the host has changed since the frame began */
    uint32_t layers_by_error; /* of the sets whose LODs go by error */
    bool stale;
    myr_box all;
    myr_box_row boxes;
} myr_shelf;

void myr_shelf_fill(myr_shelf *shelf, const myr_frozen_set *sets);

/* Which of its sets are outside, and which need the planes again. `world` is carried to world
 * space. */
myr_verdicts myr_shelf_sift(const myr_shelf *shelf, const myr_frustum *world);

#endif
