/* Seeded random scenes and cameras, which use every format, layout and projection. */
#ifndef TESTS_SCENES_H
#define TESTS_SCENES_H

#include "support/rig.h"

typedef struct random_set {
    myr_set set;
    size_t count;
    myr_bounds bounds;
    double parent[16];
    float margin, draw_distance;
} random_set;

enum { RANDOM_SETS = 4 };

/* One set in each format. With `markers`, each instance is one triangle inside larger bounds. */
void make_random_sets(rng *random, bool markers, size_t most, random_set sets[RANDOM_SETS]);

/* Adds pages that draw nothing. From about 384 in a cull, the pages of later sets share work
 * groups. */
void add_idle_pages(uint32_t pages);

/* Its projection, handedness and depth convention are random too. */
eye random_eye(rng *random);
void aim_randomly(rng *random, eye *from);

/* Turns a -1..1 projection into one for the camera's depth convention. */
void adapt_depth(eye *from);

#endif
