#include "common/simplify.h"

#include <meshoptimizer.h>

/* Returns the error. Vertices whose first bytes agree are welded first, or a flat-shaded
 * mesh would be all seams. */
static float add_simplified(mesh *shape, myr_part part, size_t target_count, size_t welded_bytes) {
    uint32_t *indices = allocate(part.index_count, sizeof *indices);
    const float *positions = shape->vertices->position;
    float error = 0;
    meshopt_generateShadowIndexBuffer(indices, shape->indices + part.first_index, part.index_count,
                                      positions, shape->vertex_count, welded_bytes, sizeof(vertex));

    /* The simplifier takes even an unused vertex for a seam, so it sees only the used ones. */
    uint32_t *numbers = allocate(shape->vertex_count, sizeof *numbers);
    const size_t used_count =
        meshopt_optimizeVertexFetchRemap(numbers, indices, part.index_count, shape->vertex_count);
    uint32_t *originals = allocate(used_count, sizeof *originals);
    vec3 *used = allocate(used_count, sizeof *used);
    for (uint32_t i = 0; i < part.index_count; i++) {
        const uint32_t original = indices[i];
        indices[i] = numbers[original];
        originals[indices[i]] = original;
        glm_vec3_copy(shape->vertices[original].position, used[indices[i]]);
    }
    const size_t count = meshopt_simplify(indices, indices, part.index_count, used[0], used_count,
                                          sizeof *used, target_count, 0.25f, 0, &error);
    error *= meshopt_simplifyScale(used[0], used_count, sizeof *used);
    meshopt_optimizeVertexCache(indices, indices, count, used_count);
    for (size_t i = 0; i < count; i += 3)
        mesh_add_triangle(shape, originals[indices[i]], originals[indices[i + 1]],
                          originals[indices[i + 2]]);
    free(used);
    free(originals);
    free(numbers);
    free(indices);
    return error;
}

/* Returns false, and leaves the mesh as it was, unless the LOD is smaller than the last. */
static bool add_lod(mesh *shape, size_t welded_bytes) {
    const uint32_t lod = shape->lod_count, first_index = shape->index_count,
                   first_part = shape->part_count;
    float error = fmaxf(shape->lods[lod - 1].error, 1e-6f);
    for (uint32_t p = 0; p < shape->lods[0].part_count; p++) {
        const myr_part part = shape->parts[p];
        error = fmaxf(error, add_simplified(shape, part, part.index_count >> lod, welded_bytes));
        mesh_end_part(shape, part.material, lod, lod);
    }
    shape->lods[lod].error = error;
    if (mesh_lod_indices(shape, lod) > 0 &&
        mesh_lod_indices(shape, lod) < mesh_lod_indices(shape, lod - 1) / 10 * 8)
        return true;
    shape->index_count = first_index;
    shape->part_count = first_part;
    shape->lod_count = lod;
    shape->lods[lod] = (mesh_lod){0};
    return false;
}

/* Texture seams are kept for as long as that gains anything. */
void mesh_add_lods(mesh *shape) {
    const uint32_t parts = shape->part_count;
    for (uint32_t p = 0; p < parts; p++) {
        uint32_t *indices = shape->indices + shape->parts[p].first_index;
        meshopt_optimizeVertexCache(indices, indices, shape->parts[p].index_count,
                                    shape->vertex_count);
    }
    while (shape->lod_count < MYR_MAX_LODS && shape->part_count + parts <= MYR_MAX_PARTS &&
           (add_lod(shape, offsetof(vertex, normal)) || add_lod(shape, offsetof(vertex, uv)))) {
    }
}
