/* A geometry source: one vertex layout and its buffers, which a multi-draw cannot change. */
#ifndef MYR_GPU_SOURCE_H
#define MYR_GPU_SOURCE_H

#include "gpu/buffer.h"

/* Zeroed before it is filled, so that two can be compared as bytes. */
typedef struct myr_source_key {
    struct myr_source_attribute {
        uint64_t offset;
        uint32_t location, components, type, reading, buffer, stride;
    } attributes[MYR_MAX_ATTRIBUTES];
    uint32_t attribute_count;
    uint32_t index_buffer; /* 0: the library owns the geometry */
    uint32_t short_indices;
    uint32_t vertex_size;
} myr_source_key;

/* How instances reach the vertex shader: see myr_view_desc. */
typedef struct myr_delivery {
    bool attributes;
    uint32_t matrix_location, color_location;
} myr_delivery;

#define MYR_INSTANCE_BINDING 15u

typedef struct myr_source {
    myr_source_key key;
    /* An owned attribute has a buffer to itself: NVIDIA's H100 is slower on tightly interleaved
     * ones. */
    myr_ranges vertices;
    myr_buffer streams[MYR_MAX_ATTRIBUTES];
    myr_arena indices;
    GLuint vertex_array;
    myr_delivery delivery; /* what the vertex array is set up for */
    bool stale;            /* its buffers may have changed since */
    uint32_t locations;    /* a bit for each that the geometry takes */
    uint32_t users, serial;
} myr_source;

/* Bytes in one element; 0 if GL has no such attribute. */
size_t myr_attribute_size(const myr_attribute *attribute);

/* A bit for each location that instances take. */
uint32_t myr_delivery_locations(const myr_device *device, myr_delivery delivery);
uint32_t myr_delivery_stride(myr_delivery delivery);

void myr_source_init(myr_source *source, const myr_source_key *key);
void myr_source_free(myr_device *device, myr_source *source);

/* Sizes the owned buffers to the ranges taken so far. Changes MYR_STATE_COPY. */
myr_result myr_source_fit(myr_device *device, myr_source *source);

/* Brings the vertex array up to date. Changes MYR_STATE_DRAW. */
void myr_source_prepare(myr_device *device, myr_source *source, myr_delivery delivery);

#endif
