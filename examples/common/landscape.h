/* Generated hills, trees and rocks, for the demos and the benchmark. */
#ifndef EXAMPLES_LANDSCAPE_H
#define EXAMPLES_LANDSCAPE_H

#include "common/mesh.h"

enum { MATERIAL_SOLID, MATERIAL_LEAVES };

/* A square of heights about the origin. */
typedef struct hills {
    float *heights;
    uint32_t side; /* samples */
    float size;    /* metres */
} hills;

hills hills_create(uint32_t side, float size, float height, float wavelength, uint64_t seed);

/* On the triangles of hills_mesh. */
float hills_height(const hills *land, float x, float z);
mesh hills_mesh(const hills *land);

/* The highest point within `radius` of the middle. */
void hills_summit(const hills *land, float radius, float point[3]);

/* About 10 m and 2,000 triangles, with LODs. With `leaves`, the near LODs have leaf cards too. */
mesh tree_create(uint32_t kind, bool leaves);
mesh rock_create(uint32_t kind);

/* Upright, turned and sized at random, evenly over the hills. */
void hills_scatter(const hills *land, rng *random, thing *things, size_t count);

#endif
