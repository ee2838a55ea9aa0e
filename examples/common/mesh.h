/* Meshes in memory, and making models of them. */
#ifndef EXAMPLES_MESH_H
#define EXAMPLES_MESH_H

#include "common/base.h"

/* At attribute locations 0, 2, 1 and 3. */
typedef struct vertex {
    float position[3], uv[2], normal[3];
    uint8_t color[4];
} vertex;

typedef struct mesh_lod {
    uint32_t first_part, part_count;
    float error;
} mesh_lod;

typedef struct mesh {
    vertex *vertices;
    uint32_t *indices;
    myr_part *parts;
    uint32_t vertex_count, index_count, part_count, lod_count;
    mesh_lod lods[MYR_MAX_LODS];
} mesh;

uint32_t mesh_add_vertex(mesh *shape, vertex added);
void mesh_add_triangle(mesh *shape, uint32_t a, uint32_t b, uint32_t c);

/* Joins a grid of the last columns * rows vertices. With `wraps`, the last column meets the first.
 */
void mesh_add_grid(mesh *shape, uint32_t columns, uint32_t rows, bool wraps);

/* The indices since the last part become a part of `lod`, and of the LODs up to `last_lod`. */
void mesh_end_part(mesh *shape, uint32_t material, uint32_t lod, uint32_t last_lod);
uint32_t mesh_lod_indices(const mesh *shape, uint32_t lod);
void mesh_smooth_normals(mesh *shape);
void mesh_free(mesh *shape);

mesh mesh_cube(void);             /* of side 1 */
mesh mesh_sphere(uint32_t rings); /* of radius 1 */

/* `extras` gives the bounds, the margin and the cross-fade. */
myr_model mesh_model(myr_context *myr, const mesh *shape, myr_model_desc extras);
void mesh_replace_model(myr_context *myr, myr_model model, const mesh *shape,
                        myr_model_desc extras);

/* For drawing without Myriad. The buffers live as long as the vertex array. */
GLuint mesh_vertex_array(const mesh *shape);

#endif
