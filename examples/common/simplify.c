#include "common/simplify.h"

#include <meshoptimizer.h>

/* Returns the error. Vertices that differ only in their normal are welded first, or a flat-shaded
 * mesh would be all seams. */
static float add_simplified(mesh *shape, myr_part part, size_t target_count) {
    uint32_t *indices = allocate(part.index_count, sizeof *indices);
    const float *positions = shape->vertices->position;
    float error = 0;
    meshopt_generateShadowIndexBuffer(indices, shape->indices + part.first_index, part.index_count,
                                      positions, shape->vertex_count, offsetof(vertex, normal),
                                      sizeof(vertex));
    const size_t count =
        meshopt_simplify(indices, indices, part.index_count, positions, shape->vertex_count,
                         sizeof(vertex), target_count, 0.25f, 0, &error);
    meshopt_optimizeVertexCache(indices, indices, count, shape->vertex_count);
    for (size_t i = 0; i < count; i += 3)
        mesh_add_triangle(shape, indices[i], indices[i + 1], indices[i + 2]);
    free(indices);
    return error * meshopt_simplifyScale(positions, shape->vertex_count, sizeof(vertex));
}

void mesh_add_lods(mesh *shape) {
    const uint32_t parts = shape->part_count;
    uint32_t last_size = shape->index_count;
    for (uint32_t p = 0; p < parts; p++) {
        uint32_t *indices = shape->indices + shape->parts[p].first_index;
        meshopt_optimizeVertexCache(indices, indices, shape->parts[p].index_count,
                                    shape->vertex_count);
    }
    for (uint32_t lod = 1; lod < MYR_MAX_LODS && shape->part_count + parts <= MYR_MAX_PARTS;
         lod++) {
        const uint32_t first_index = shape->index_count, first_part = shape->part_count;
        float error = fmaxf(shape->lods[lod - 1].error, 1e-6f);
        for (uint32_t p = 0; p < parts; p++) {
            const myr_part part = shape->parts[p];
            error = fmaxf(error, add_simplified(shape, part, part.index_count >> lod));
            mesh_end_part(shape, part.material, lod, lod);
        }
        const uint32_t size = shape->index_count - first_index;
        if (size == 0 || size > last_size / 10 * 9) {
            shape->index_count = first_index;
            shape->part_count = first_part;
            shape->lod_count = lod;
            shape->lods[lod] = (mesh_lod){0};
            return;
        }
        shape->lods[lod].error = error;
        last_size = size;
    }
}
