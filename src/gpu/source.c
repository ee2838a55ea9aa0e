#include "gpu/source.h"

/* No draw has this many instances, so the attribute never advances. */
#define CONSTANT_DIVISOR (1u << 30)
#define LARGEST_ARENA ((size_t)INT32_MAX)

static const struct {
    GLenum name;
    uint8_t size;
    bool integer;
} types[] = {
    [MYR_FLOAT] = {GL_FLOAT, 4, false},
    [MYR_HALF] = {GL_HALF_FLOAT, 2, false},
    [MYR_INT8] = {GL_BYTE, 1, true},
    [MYR_UINT8] = {GL_UNSIGNED_BYTE, 1, true},
    [MYR_INT16] = {GL_SHORT, 2, true},
    [MYR_UINT16] = {GL_UNSIGNED_SHORT, 2, true},
    [MYR_INT32] = {GL_INT, 4, true},
    [MYR_UINT32] = {GL_UNSIGNED_INT, 4, true},
    [MYR_INT_2_10_10_10] = {GL_INT_2_10_10_10_REV, 1, false},
};

size_t myr_attribute_size(const myr_attribute *attribute) {
    if ((size_t)attribute->type >= MYR_COUNT_OF(types) ||
        (unsigned)attribute->reading > MYR_AS_INTEGER || attribute->components > 4 ||
        (attribute->reading == MYR_AS_INTEGER && !types[attribute->type].integer) ||
        (attribute->type == MYR_INT_2_10_10_10 && attribute->components != 4))
        return 0;
    return (size_t)types[attribute->type].size * attribute->components;
}

uint32_t myr_delivery_locations(const myr_device *device, myr_delivery delivery) {
    if (!delivery.attributes)
        return 1u << device->location;
    return 15u << delivery.matrix_location | 1u << delivery.color_location;
}

uint32_t myr_delivery_stride(myr_delivery delivery) {
    return 4 * (delivery.attributes ? MYR_EXPANDED_WORDS : MYR_DRAW_WORDS);
}

void myr_source_init(myr_source *source, const myr_source_key *key) {
    *source = (myr_source){
        .key = *key,
        .vertices = {.limit = (uint32_t)(LARGEST_ARENA / MYR_MAX(key->vertex_size, 1))},
        .indices = myr_arena_make(sizeof(uint32_t), LARGEST_ARENA, "myriad indices"),
        .stale = true,
    };
    for (uint32_t i = 0; i < key->attribute_count; i++)
        source->locations |= 1u << key->attributes[i].location;
}

void myr_source_free(myr_device *device, myr_source *source) {
    if (source->vertex_array && !device->lost)
        device->gl.DeleteVertexArrays(1, &source->vertex_array);
    for (uint32_t i = 0; i < source->key.attribute_count; i++)
        myr_buffer_free(device, &source->streams[i]);
    myr_free(&device->env, source->vertices.holes.items);
    myr_arena_free(device, &source->indices);
}

myr_result myr_source_fit(myr_device *device, myr_source *source) {
    for (uint32_t i = 0; i < source->key.attribute_count; i++)
        MYR_TRY(myr_buffer_fit(device, &source->streams[i],
                               (size_t)source->vertices.end * source->key.attributes[i].stride,
                               "myriad vertices"));
    return myr_arena_fit(device, &source->indices);
}

static void set_attribute(const GladGLContext *gl, GLuint binding, GLuint location,
                          uint32_t components, myr_type type, myr_reading reading, GLuint offset) {
    if (reading == MYR_AS_INTEGER)
        gl->VertexAttribIFormat(location, (GLint)components, types[type].name, offset);
    else
        gl->VertexAttribFormat(location, (GLint)components, types[type].name,
                               reading == MYR_AS_NORMALIZED, offset);
    gl->VertexAttribBinding(location, binding);
    gl->EnableVertexAttribArray(location);
}

static void set_geometry(const GladGLContext *gl, const myr_source *source) {
    const myr_source_key *key = &source->key;
    const bool owned = key->index_buffer == 0;
    for (uint32_t i = 0; i < key->attribute_count; i++) {
        const struct myr_source_attribute *a = &key->attributes[i];
        set_attribute(gl, i, a->location, a->components, (myr_type)a->type, (myr_reading)a->reading,
                      0);
        gl->BindVertexBuffer(i, owned ? source->streams[i].name : a->buffer, (GLintptr)a->offset,
                             (GLsizei)a->stride);
    }
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER,
                   owned ? source->indices.buffer.name : key->index_buffer);
}

static void set_delivery(const myr_device *device, myr_delivery delivery) {
    const GladGLContext *gl = &device->gl;
    for (GLuint k = 0; delivery.attributes && k < 4; k++)
        set_attribute(gl, MYR_INSTANCE_BINDING, delivery.matrix_location + k, 4, MYR_FLOAT,
                      MYR_AS_FLOAT, 16 * k);
    if (delivery.attributes)
        set_attribute(gl, MYR_INSTANCE_BINDING, delivery.color_location, 4, MYR_UINT8,
                      MYR_AS_NORMALIZED, 64);
    else
        set_attribute(gl, MYR_INSTANCE_BINDING, device->location, 4, MYR_UINT32, MYR_AS_INTEGER,
                      4 * MYR_DRAW_ATTRIBUTE);
    gl->VertexBindingDivisor(MYR_INSTANCE_BINDING, delivery.attributes ? 1 : CONSTANT_DIVISOR);
}

void myr_source_prepare(myr_device *device, myr_source *source, myr_delivery delivery) {
    const GladGLContext *gl = &device->gl;
    if (!source->stale && delivery.attributes == source->delivery.attributes &&
        delivery.matrix_location == source->delivery.matrix_location &&
        delivery.color_location == source->delivery.color_location)
        return;
    if (!source->vertex_array)
        gl->GenVertexArrays(1, &source->vertex_array);
    gl->BindVertexArray(source->vertex_array);
    gl->ObjectLabel(GL_VERTEX_ARRAY, source->vertex_array, -1, "myriad geometry");
    for (GLuint location = 0; location < 16; location++)
        gl->DisableVertexAttribArray(location);
    set_geometry(gl, source);
    set_delivery(device, delivery);
    source->delivery = delivery;
    source->stale = false;
}
