#include "scene/geometry.h"

#include <cglm/vec3.h>

/* A GPU fills its vertex batches from one instance at a time, so small meshes waste most of each.
 * Several copies of such a mesh are drawn as one instance. */
enum { PACKED_MOST_VERTICES = 64, PACKED_MOST_INDICES = 192, PACK_VERTICES = 192 };
_Static_assert(PACK_VERTICES <= UINT8_MAX, "the shader finds a copy from a vertex's low byte");

static myr_result check_attribute(myr_device *device, const myr_attribute *attribute, bool owned,
                                  uint32_t taken) {
    myr_env *env = &device->env;
    const size_t size = myr_attribute_size(attribute);
    if (size == 0)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "The attribute at location %u is none that GL has: check its `components`, "
                        "`type` and `reading`.",
                        attribute->location);
    if (attribute->location > 15 || taken >> attribute->location & 1u)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "Attribute location %u is over 15, used twice, or the library's own "
                        "(see myr_context_desc.location).",
                        attribute->location);
    if (attribute->stride != 0 && attribute->stride < size)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "The stride at location %u is in bytes: give %u or more.",
                        attribute->location, (unsigned)size);
    if (attribute->stride > device->limits.vertex_stride)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "Keep an attribute's stride within %u bytes.",
                        device->limits.vertex_stride);
    if (owned != (attribute->data != NULL))
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give every attribute's `data`, or every `buffer` and an `index_buffer`.");
    size_t available = SIZE_MAX;
    if (!owned)
        MYR_TRY(myr_buffer_measure(device, attribute->buffer, &available));
    if (!owned && attribute->offset >= available)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "The attribute at location %u starts past its buffer.",
                        attribute->location);
    return MYR_OK;
}

static size_t stride_of(const myr_attribute *attribute) {
    return attribute->stride ? attribute->stride : myr_attribute_size(attribute);
}

myr_result myr_geometry_check(myr_device *device, const myr_geometry *geometry, myr_source_key *key,
                              size_t *index_count) {
    myr_env *env = &device->env;
    const bool owned = geometry->index_buffer == 0;
    if (geometry->attribute_count > MYR_MAX_ATTRIBUTES || geometry->vertex_count > 1u << 28 ||
        geometry->index_count > 1u << 28)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "Keep a model within %u attributes, and 2^28 vertices and indices.",
                        MYR_MAX_ATTRIBUTES);
    if ((geometry->attribute_count > 0 && !geometry->attributes) ||
        (owned ? geometry->index_count > 0 && !geometry->indices : geometry->indices != NULL))
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give an array with each count, and `indices` or an `index_buffer`.");
    memset(key, 0, sizeof *key);
    key->attribute_count = geometry->attribute_count;
    key->index_buffer = geometry->index_buffer;
    key->short_indices = !owned && geometry->short_indices;
    uint32_t taken = myr_delivery_locations(device, (myr_delivery){0});
    for (uint32_t i = 0; i < geometry->attribute_count; i++) {
        const myr_attribute *a = &geometry->attributes[i];
        MYR_TRY(check_attribute(device, a, owned, taken));
        taken |= 1u << a->location;
        key->attributes[i] = (struct myr_source_attribute){
            owned ? 0 : a->offset,
            a->location,
            a->components,
            a->type,
            a->reading,
            owned ? 0 : a->buffer,
            (uint32_t)(owned ? MYR_ROUND_UP(myr_attribute_size(a), 4) : stride_of(a)),
        };
        key->vertex_size += owned ? key->attributes[i].stride : 0;
    }
    *index_count = geometry->indices ? geometry->index_count : geometry->vertex_count;
    if (!owned) {
        MYR_TRY(myr_buffer_measure(device, geometry->index_buffer, index_count));
        *index_count /= geometry->short_indices ? 2 : 4;
    }
    return MYR_OK;
}

static uint32_t index_at(const myr_geometry *geometry, size_t at) {
    if (!geometry->indices)
        return (uint32_t)at;
    return geometry->short_indices ? ((const uint16_t *)geometry->indices)[at]
                                   : ((const uint32_t *)geometry->indices)[at];
}

static myr_range index_span(const myr_geometry *geometry, uint32_t first, uint32_t count) {
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t at = first; at < (size_t)first + count; at++) {
        least = MYR_MIN(least, index_at(geometry, at));
        most = MYR_MAX(most, index_at(geometry, at));
    }
    return (myr_range){least, most - least};
}

myr_result myr_geometry_check_part(myr_env *env, const myr_geometry *geometry, size_t index_count,
                                   const myr_part *part) {
    if (part->material == MYR_ANY_MATERIAL)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "MYR_ANY_MATERIAL is for drawing: number the part's.");
    if (part->index_count == 0 || part->index_count % 3 != 0 ||
        (uint64_t)part->first_index + part->index_count > index_count)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "A part takes %u indices from %u: give whole triangles among the %llu.",
                        part->index_count, part->first_index, (unsigned long long)index_count);
    if (geometry->index_buffer != 0)
        return MYR_OK;
    const myr_range span = index_span(geometry, part->first_index, part->index_count);
    const int64_t least = (int64_t)span.first + part->base_vertex, most = least + span.count;
    if (least < 0 || most >= geometry->vertex_count)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "A part refers to vertex %lld of %u: check its indices and `base_vertex`.",
                        (long long)(least < 0 ? least : most), geometry->vertex_count);
    return MYR_OK;
}

static void read_position(const myr_attribute *attribute, size_t vertex, vec3 position) {
    glm_vec3_zero(position);
    memcpy(position, (const uint8_t *)attribute->data + vertex * stride_of(attribute),
           MYR_MIN(attribute->components, 3) * sizeof(float));
}

myr_result myr_geometry_measure(myr_env *env, const myr_geometry *geometry, myr_bounds *bounds) {
    const myr_attribute *first = geometry->attributes;
    if (geometry->attribute_count == 0 || !first->data || first->type != MYR_FLOAT ||
        geometry->vertex_count == 0)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give `bounds`, or an array of float positions as the first attribute.");
    vec3 position, center;
    *bounds = (myr_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        read_position(first, v, position);
        MYR_TRY(myr_check_floats(env, "a vertex position", position, 3));
        glm_vec3_minv(bounds->min, position, bounds->min);
        glm_vec3_maxv(bounds->max, position, bounds->max);
    }
    glm_vec3_center(bounds->min, bounds->max, center);
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        read_position(first, v, position);
        bounds->radius = fmaxf(bounds->radius, glm_vec3_distance(center, position));
    }
    return MYR_OK;
}

typedef struct staging {
    const myr_geometry *geometry;
    const myr_source_key *key;
    uint8_t *streams[MYR_MAX_ATTRIBUTES];
    uint32_t *indices; /* null while counting */
    uint32_t vertex_count, index_count;
} staging;

static void stage_vertices(staging *out, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; out->indices && i < out->key->attribute_count; i++) {
        const myr_attribute *a = &out->geometry->attributes[i];
        const size_t size = myr_attribute_size(a), stride = stride_of(a);
        for (size_t v = 0; v < count; v++)
            memcpy(out->streams[i] + (out->vertex_count + v) * out->key->attributes[i].stride,
                   (const uint8_t *)a->data + (first + v) * stride, size);
    }
    out->vertex_count += count;
}

static void stage_indices(staging *out, uint32_t first, uint32_t count, uint32_t shift) {
    for (uint32_t i = 0; out->indices && i < count; i++)
        out->indices[out->index_count + i] = index_at(out->geometry, first + i) + shift;
    out->index_count += count;
}

static myr_gpu_part stage_pack(staging *out, myr_gpu_part mesh) {
    if (mesh.index_count > PACKED_MOST_INDICES)
        return mesh;
    const myr_range span = index_span(out->geometry, mesh.first_index, mesh.index_count);
    const uint32_t vertices = span.count + 1, first_index = mesh.first_index;
    if (vertices > PACKED_MOST_VERTICES)
        return mesh;
    const uint32_t copies = MYR_MIN(PACK_VERTICES / vertices, 128);
    mesh.vertex_offset = span.first + mesh.base_vertex;
    mesh.packing = copies << 16 | vertices << 8;
    mesh.base_vertex = out->vertex_count;
    mesh.first_index = out->index_count;
    for (uint32_t copy = 0; copy < copies; copy++) {
        stage_vertices(out, mesh.vertex_offset, vertices);
        stage_indices(out, first_index, mesh.index_count, copy * vertices - span.first);
    }
    return mesh;
}

static void stage(staging *out, myr_shape *shape) {
    const myr_geometry *geometry = out->geometry;
    out->vertex_count = out->index_count = 0;
    stage_vertices(out, 0, geometry->vertex_count);
    stage_indices(out, 0, geometry->indices ? geometry->index_count : geometry->vertex_count, 0);
    for (uint32_t p = 0; p < shape->part_count; p++) {
        myr_gpu_part mesh = stage_pack(out, shape->parts[p].mesh);
        mesh.base_vertex += shape->vertices.first;
        mesh.first_index += shape->indices.first;
        if (out->indices)
            shape->parts[p].mesh = mesh;
    }
}

static myr_result take(myr_env *env, myr_ranges *ranges, uint32_t count, myr_range *range) {
    MYR_TRY(myr_ranges_take(env, ranges, count, 1, range));
    if (range->first == MYR_NONE)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "Models of one vertex layout hold 2 GiB at most: use your own buffers.");
    return MYR_OK;
}

myr_result myr_geometry_upload(myr_device *device, const myr_geometry *geometry, myr_shape *shape) {
    myr_source *source = shape->source;
    const myr_source_key *key = &source->key;
    staging out = {.geometry = geometry, .key = key};
    stage(&out, shape);
    MYR_TRY(take(&device->env, &source->vertices, key->vertex_size ? out.vertex_count : 0,
                 &shape->vertices));
    MYR_TRY(take(&device->env, &source->indices.ranges, out.index_count, &shape->indices));
    MYR_TRY(myr_source_fit(device, source));
    const size_t vertices = out.vertex_count, index_bytes = out.index_count * sizeof *out.indices;
    out.indices = myr_alloc_zeroed(&device->env, index_bytes + vertices * key->vertex_size, 1);
    if (!out.indices)
        return MYR_ERROR_MEMORY;
    for (size_t i = 0, at = index_bytes; i < key->attribute_count;
         at += vertices * key->attributes[i++].stride)
        out.streams[i] = (uint8_t *)out.indices + at;
    stage(&out, shape);
    for (uint32_t i = 0; i < key->attribute_count; i++) {
        const size_t stride = key->attributes[i].stride;
        myr_buffer_write(device, &source->streams[i], shape->vertices.first * stride,
                         out.streams[i], vertices * stride);
    }
    myr_buffer_write(device, &source->indices.buffer, shape->indices.first * source->indices.unit,
                     out.indices, index_bytes);
    myr_free(&device->env, out.indices);
    return MYR_OK;
}
