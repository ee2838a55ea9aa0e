#include "common/mesh.h"

#include "common/graphics.h"

/* Arrays double whenever their count reaches a power of two. */
static void *with_room(void *array, uint32_t count, size_t size) {
    return count & (count - 1) ? array : reallocate(array, 2 * (size_t)count + 1, size);
}

uint32_t mesh_add_vertex(mesh *shape, vertex added) {
    shape->vertices = with_room(shape->vertices, shape->vertex_count, sizeof added);
    shape->vertices[shape->vertex_count] = added;
    return shape->vertex_count++;
}

void mesh_add_triangle(mesh *shape, uint32_t a, uint32_t b, uint32_t c) {
    for (int k = 0; k < 3; k++) {
        shape->indices = with_room(shape->indices, shape->index_count, sizeof a);
        shape->indices[shape->index_count++] = (const uint32_t[]){a, b, c}[k];
    }
}

void mesh_add_grid(mesh *shape, uint32_t columns, uint32_t rows, bool wraps) {
    const uint32_t first = shape->vertex_count - columns * rows;
    for (uint32_t row = 0; row + 1 < rows; row++) {
        for (uint32_t column = 0; column + !wraps < columns; column++) {
            const uint32_t a = first + row * columns + column;
            const uint32_t b = first + row * columns + (column + 1) % columns;
            mesh_add_triangle(shape, a, a + columns, b);
            mesh_add_triangle(shape, b, a + columns, b + columns);
        }
    }
}

void mesh_end_part(mesh *shape, uint32_t material, uint32_t lod, uint32_t last_lod) {
    myr_part part = {.material = material};
    for (uint32_t p = 0; p < shape->part_count; p++)
        if (part.first_index < shape->parts[p].first_index + shape->parts[p].index_count)
            part.first_index = shape->parts[p].first_index + shape->parts[p].index_count;
    part.index_count = shape->index_count - part.first_index;
    for (; part.index_count > 0 && lod <= last_lod; lod++) {
        if (lod == shape->lod_count)
            shape->lods[shape->lod_count++].first_part = shape->part_count;
        const uint32_t at = shape->lods[lod].first_part + shape->lods[lod].part_count++;
        shape->parts = with_room(shape->parts, shape->part_count, sizeof part);
        memmove(shape->parts + at + 1, shape->parts + at, (shape->part_count++ - at) * sizeof part);
        shape->parts[at] = part;
        for (uint32_t later = lod + 1; later < shape->lod_count; later++)
            shape->lods[later].first_part++;
    }
}

uint32_t mesh_lod_indices(const mesh *shape, uint32_t lod) {
    uint32_t count = 0;
    for (uint32_t p = 0; p < shape->lods[lod].part_count; p++)
        count += shape->parts[shape->lods[lod].first_part + p].index_count;
    return count;
}

void mesh_smooth_normals(mesh *shape) {
    for (uint32_t i = 0; i < shape->index_count; i += 3) {
        vertex *corners[3];
        vec3 first, second, normal;
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = &shape->vertices[shape->indices[i + k]];
        glm_vec3_sub(corners[1]->position, corners[0]->position, first);
        glm_vec3_sub(corners[2]->position, corners[0]->position, second);
        glm_vec3_cross(first, second, normal);
        for (int k = 0; k < 3; k++)
            glm_vec3_add(corners[k]->normal, normal, corners[k]->normal);
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++)
        glm_vec3_normalize(shape->vertices[v].normal);
}

void mesh_free(mesh *shape) {
    free(shape->vertices);
    free(shape->indices);
    free(shape->parts);
    *shape = (mesh){0};
}

mesh mesh_cube(void) {
    mesh cube = {0};
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const float side = face % 2 ? 1 : -1;
        for (int corner = 0; corner < 4; corner++) {
            vertex added = {.uv = {(float)(corner & 1), (float)(corner >> 1)},
                            .color = {255, 255, 255, 255}};
            added.normal[axis] = side;
            added.position[axis] = side / 2;
            added.position[(axis + 2) % 3] = (added.uv[0] - 0.5f) * side;
            added.position[(axis + 1) % 3] = added.uv[1] - 0.5f;
            mesh_add_vertex(&cube, added);
        }
        mesh_add_grid(&cube, 2, 2, false);
    }
    mesh_end_part(&cube, 0, 0, 0);
    return cube;
}

mesh mesh_sphere(uint32_t rings) {
    mesh sphere = {0};
    const uint32_t around = 2 * rings;
    for (uint32_t ring = 0; ring <= rings; ring++) {
        const float rise = GLM_PIf * (float)ring / (float)rings;
        const float radius = ring % rings ? sinf(rise) : 0;
        for (uint32_t step = 0; step < around; step++) {
            const float turn = 2 * GLM_PIf * (float)step / (float)around;
            vertex added = {{radius * cosf(turn), -cosf(rise), radius * sinf(turn)},
                            .color = {255, 255, 255, 255}};
            glm_vec3_copy(added.position, added.normal);
            mesh_add_vertex(&sphere, added);
        }
    }
    mesh_add_grid(&sphere, around, rings + 1, true);
    mesh_end_part(&sphere, 0, 0, 0);
    return sphere;
}

static void make_model(myr_context *myr, myr_model *model, const mesh *shape,
                       myr_model_desc extras) {
    const vertex *first = shape->vertices;
    const myr_attribute attributes[] = {
        {0, 3, first->position, sizeof *first},
        {1, 3, first->normal, sizeof *first},
        {2, 2, first->uv, sizeof *first},
        {3, 4, first->color, sizeof *first, MYR_UINT8, MYR_AS_NORMALIZED},
    };
    myr_lod lods[MYR_MAX_LODS];
    for (uint32_t l = 0; l < shape->lod_count; l++)
        lods[l] = (myr_lod){shape->parts + shape->lods[l].first_part, shape->lods[l].part_count,
                            shape->lods[l].error};
    extras.geometry = (myr_geometry){attributes, COUNT_OF(attributes), shape->vertex_count,
                                     shape->indices, shape->index_count};
    extras.lods = lods;
    extras.lod_count = shape->lod_count;
    if ((model->index ? myr_model_replace(myr, *model, &extras)
                      : myr_model_create(myr, &extras, model)) != MYR_OK)
        die("%s", myr_last_error(myr));
}

myr_model mesh_model(myr_context *myr, const mesh *shape, myr_model_desc extras) {
    myr_model model = {0};
    make_model(myr, &model, shape, extras);
    return model;
}

void mesh_replace_model(myr_context *myr, myr_model model, const mesh *shape,
                        myr_model_desc extras) {
    make_model(myr, &model, shape, extras);
}

GLuint mesh_vertex_array(const mesh *shape) {
    const GLuint buffers[2] = {
        buffer_create(shape->vertex_count * sizeof(vertex), shape->vertices),
        buffer_create(shape->index_count * sizeof(uint32_t), shape->indices)};
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glBindVertexBuffer(0, buffers[0], 0, sizeof(vertex));
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glVertexAttribFormat(0, 3, GL_FLOAT, GL_FALSE, offsetof(vertex, position));
    glVertexAttribFormat(1, 3, GL_FLOAT, GL_FALSE, offsetof(vertex, normal));
    glVertexAttribFormat(2, 2, GL_FLOAT, GL_FALSE, offsetof(vertex, uv));
    glVertexAttribFormat(3, 4, GL_UNSIGNED_BYTE, GL_TRUE, offsetof(vertex, color));
    for (GLuint location = 0; location < 4; location++) {
        glVertexAttribBinding(location, 0);
        glEnableVertexAttribArray(location);
    }
    glBindVertexArray(0);
    glDeleteBuffers(2, buffers);
    return array;
}
