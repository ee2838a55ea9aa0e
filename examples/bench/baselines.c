/* The usual ways, with no library code. */
#include "bench/bench.h"

#include "bench_shaders.h"

typedef struct command {
    uint32_t count, instance_count, first_index, base_vertex, base_instance;
} command;

/* Apart from the matrices, so that the cull reads no more than it needs. */
typedef struct gpu_look {
    float color[3];
    uint32_t model;
} gpu_look;

typedef struct gpu_model {
    float least[3];
    uint32_t first_command;
    float most[3];
    uint32_t lod_count;
    float switches[8];
} gpu_model;

enum { INSTANCES, VISIBLE, COMMANDS, MODELS, LOOKS, BLANK_COMMANDS, NUMBERS, BUFFERS, PACK = 128 };

typedef struct cell {
    vec3 box[2];
    uint32_t first, end;
} cell;

typedef struct baseline {
    method base;
    const scene *world;
    GLuint buffers[BUFFERS], array, cull_program, draw_program, pack_program;
    uint32_t command_count;
    bool attributes;
    uint32_t *material_starts; /* among the commands */
    float (*matrices)[16];
    cell *cells;
    size_t cell_count;
} baseline;

static void destroy(method *way) {
    baseline *self = (baseline *)way;
    glDeleteBuffers(BUFFERS, self->buffers);
    glDeleteVertexArrays(1, &self->array);
    glDeleteProgram(self->cull_program);
    glDeleteProgram(self->draw_program);
    glDeleteProgram(self->pack_program);
    free(self->material_starts);
    free(self->matrices);
    free(self->cells);
    free(self);
}

static void count_drawn(method *way, uint64_t *instances, uint64_t *triangles) {
    const baseline *self = (baseline *)way;
    command *commands = allocate(self->command_count, sizeof *commands);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, self->buffers[COMMANDS]);
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)(self->command_count * sizeof *commands),
                       commands);
    *instances = *triangles = 0;
    for (uint32_t c = 0; c < self->command_count; c++) {
        *instances += commands[c].instance_count;
        *triangles += (uint64_t)commands[c].instance_count * (commands[c].count / 3);
    }
    free(commands);
}

static void bind_buffers(const baseline *self, GLuint program, const camera *eye) {
    glUseProgram(program);
    glUniformMatrix4fv(0, 1, GL_FALSE, eye->clip[0]);
    for (GLuint b = INSTANCES; b <= LOOKS; b++)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, b, self->buffers[b]);
}

static void draw(method *way, const camera *eye) {
    const baseline *self = (baseline *)way;
    bind_buffers(self, self->draw_program, eye);
    glBindVertexArray(self->array);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, self->buffers[COMMANDS]);
    for (uint32_t m = 0; m < self->world->materials; m++) {
        const uint32_t *starts = self->material_starts + m;
        if (starts[1] > starts[0])
            glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT,
                                        (const void *)(starts[0] * sizeof(command)),
                                        (GLsizei)(starts[1] - starts[0]), 0);
    }
}

static void keep(baseline *self, int buffer, size_t size, const void *data) {
    self->buffers[buffer] = buffer_create(size, data);
    self->base.bytes += size;
}

static void keep_numbers(baseline *self, int buffer, size_t count) {
    uint32_t *numbers = allocate(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    keep(self, buffer, count * sizeof *numbers, numbers);
    free(numbers);
}

static void make_array(baseline *self, const mesh *geometry, int index_buffer) {
    self->array = mesh_vertex_array(geometry);
    glBindVertexArray(self->array);
    glBindVertexBuffer(4, self->buffers[index_buffer], 0, sizeof(uint32_t));
    glVertexAttribIFormat(4, 1, GL_UNSIGNED_INT, 0);
    glVertexBindingDivisor(4, 1);
    glEnableVertexAttribArray(4);
    glBindVertexArray(0);
}

/* The survivors' matrices and colours, for the shader that an attribute view also gets. */
static void make_attribute_array(baseline *self, const mesh *geometry, size_t count) {
    enum { ROWS = 5 };
    keep(self, VISIBLE, count * ROWS * sizeof(vec4), NULL);
    self->array = mesh_vertex_array(geometry);
    glBindVertexArray(self->array);
    glBindVertexBuffer(4, self->buffers[VISIBLE], 0, ROWS * sizeof(vec4));
    glVertexBindingDivisor(4, 1);
    for (GLuint row = 0; row < ROWS; row++) {
        glVertexAttribFormat(4 + row, 4, GL_FLOAT, GL_FALSE, row * sizeof(vec4));
        glVertexAttribBinding(4 + row, 4);
        glEnableVertexAttribArray(4 + row);
    }
    glBindVertexArray(0);
}

static baseline *begin(const scene *world, const char *name) {
    baseline *self = allocate(1, sizeof *self);
    self->base = (method){.name = name, .draw = draw, .count = count_drawn, .destroy = destroy};
    self->world = world;
    self->material_starts = allocate((size_t)world->materials + 1, sizeof(uint32_t));
    return self;
}

static void keep_matrices(baseline *self) {
    const scene *world = self->world;
    self->matrices = allocate(world->count, sizeof *self->matrices);
    gpu_look *looks = allocate(world->count, sizeof *looks);
    for (uint32_t set = 0; set < world->set_count; set++) {
        for (size_t i = set_start(world, set); i < set_start(world, set + 1); i++) {
            thing_matrix(&world->things[i], self->matrices[i]);
            for (int k = 0; k < 3; k++)
                looks[i].color[k] = (float)world->things[i].color[k] / 255;
            looks[i].model = set;
        }
    }
    keep(self, INSTANCES, world->count * sizeof *self->matrices, self->matrices);
    keep(self, LOOKS, world->count * sizeof *looks, looks);
    free(looks);
}

void baseline_upload(method *append, const scene *world) {
    const baseline *self = (baseline *)append;
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->buffers[INSTANCES]);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)(world->count * sizeof *self->matrices),
                    self->matrices);
}

static gpu_model describe(const mesh *shape, bool lods) {
    gpu_model model = {{INFINITY, INFINITY, INFINITY},
                       0,
                       {-INFINITY, -INFINITY, -INFINITY},
                       lods ? shape->lod_count : 1};
    vec3 center, corner;
    float radius = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        glm_vec3_minv(model.least, shape->vertices[v].position, model.least);
        glm_vec3_maxv(model.most, shape->vertices[v].position, model.most);
    }
    glm_vec3_center(model.least, model.most, center);
    for (uint32_t v = 0; v < shape->vertex_count; v++)
        radius = fmaxf(radius, glm_vec3_distance(center, shape->vertices[v].position));
    for (int k = 0; k < 3; k++)
        corner[k] = fmaxf(-model.least[k], model.most[k]);
    model.switches[0] = fminf(glm_vec3_norm(corner), glm_vec3_norm(center) + radius);
    for (uint32_t lod = 1; lod < model.lod_count; lod++)
        model.switches[lod] = shape->lods[lod].error;
    return model;
}

/* One command for each LOD of each model, by material, over one joined mesh. */
static void keep_models(baseline *self, bool lods, bool all_visible) {
    const scene *world = self->world;
    gpu_model *models = allocate(world->set_count, sizeof *models);
    command *commands = allocate((size_t)world->set_count * MYR_MAX_LODS, sizeof *commands);
    mesh joined = {0};
    uint32_t list = 0;
    for (uint32_t material = 0; material < world->materials; material++) {
        for (uint32_t set = material; set < world->set_count; set += world->materials) {
            const mesh *shape = &world->meshes[set];
            const uint32_t count = (uint32_t)(set_start(world, set + 1) - set_start(world, set));
            models[set] = describe(shape, lods);
            models[set].first_command = self->command_count;
            for (uint32_t lod = 0; lod < models[set].lod_count; lod++, list += count)
                commands[self->command_count++] = (command){
                    shape->parts[lod].index_count, all_visible ? count : 0,
                    joined.index_count + shape->parts[lod].first_index, joined.vertex_count, list};
            for (uint32_t v = 0; v < shape->vertex_count; v++)
                mesh_add_vertex(&joined, shape->vertices[v]);
            for (const uint32_t *i = shape->indices; i < shape->indices + shape->index_count;
                 i += 3)
                mesh_add_triangle(&joined, i[0], i[1], i[2]);
        }
        self->material_starts[material + 1] = self->command_count;
    }
    keep(self, MODELS, world->set_count * sizeof *models, models);
    keep(self, COMMANDS, self->command_count * sizeof *commands, commands);
    keep(self, BLANK_COMMANDS, self->command_count * sizeof *commands, commands);
    if (self->attributes) {
        make_attribute_array(self, &joined, list);
    } else {
        keep_numbers(self, VISIBLE, list);
        make_array(self, &joined, VISIBLE);
    }
    self->draw_program =
        program_create(SOURCES(self->command_count > 1 ? "#define DRAWS 2\n" : "#define DRAWS 1\n",
                               all_visible ? "#define ALL true\n" : "#define ALL false\n",
                               self->attributes ? attributes_vert : matrices_vert),
                       SOURCES(flat_frag), NULL);
    mesh_free(&joined);
    free(commands);
    free(models);
}

method *baseline_all(const scene *world) {
    baseline *self = begin(world, "all");
    keep_matrices(self);
    keep_models(self, false, true);
    return &self->base;
}

static void reset_commands(const baseline *self) {
    glBindBuffer(GL_COPY_READ_BUFFER, self->buffers[BLANK_COMMANDS]);
    glBindBuffer(GL_COPY_WRITE_BUFFER, self->buffers[COMMANDS]);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
                        (GLsizeiptr)(self->command_count * sizeof(command)));
}

static void finish_cull(void) {
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT |
                    GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

static void append_view(const baseline *self, const camera *eye) {
    const GLuint groups = (GLuint)((self->world->count + 255) / 256), rows = groups / 65536 + 1;
    reset_commands(self);
    bind_buffers(self, self->cull_program, eye);
    glUniform1ui(1, (GLuint)self->world->count);
    if (self->command_count > 1)
        glUniform4f(2, eye->eye[0], eye->eye[1], eye->eye[2], eye->pixels);
    glDispatchCompute((groups + rows - 1) / rows, rows, 1);
    finish_cull();
}

static void cull_append(method *way, const camera *eye) {
    const baseline *self = (baseline *)way;
    cascade cascades[MOST_VIEWS];
    scene_cascades(self->world, eye, cascades, self->world->more_views);
    for (uint32_t c = 0; c < self->world->more_views; c++) {
        camera sun = *eye;
        glm_mat4_mul(cascades[c].projection, cascades[c].view, sun.clip);
        append_view(self, &sun);
    }
    append_view(self, eye);
}

method *baseline_append(const scene *world, append_kind kind) {
    baseline *self =
        begin(world, (const char *[]){"append", "append, LODs", "append, attributes"}[kind]);
    self->attributes = kind == APPEND_ATTRIBUTES;
    keep_matrices(self);
    keep_models(self, kind == APPEND_LODS, false);
    self->base.cull = cull_append;
    self->cull_program = compute_create(SOURCES(
        self->command_count > 1 ? "#define MANY_MODELS true\n" : "#define MANY_MODELS false\n",
        self->attributes ? "#define ATTRIBUTES\n" : "", append_comp));
    return &self->base;
}

static void cull_cells(method *way, const camera *eye) {
    const baseline *self = (baseline *)way;
    camera copy = *eye;
    vec4 planes[6];
    glm_frustum_planes(copy.clip, planes);
    reset_commands(self);
    bind_buffers(self, self->cull_program, eye);
    glUniform4f(2, 0.61f * hypotf(eye->projection[0][0], 1),
                0.61f * hypotf(eye->projection[1][1], 1), 1.3f, 0);
    for (size_t c = 0; c < self->cell_count; c++) {
        const size_t first = c;
        while (c < self->cell_count && glm_aabb_frustum(self->cells[c].box, planes))
            c++;
        if (c == first || self->cells[c - 1].end == self->cells[first].first)
            continue;
        glUniform2ui(1, self->cells[first].first, self->cells[c - 1].end);
        glDispatchCompute((self->cells[c - 1].end - self->cells[first].first + 255) / 256, 1, 1);
    }
    if (self->pack_program) {
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        glUseProgram(self->pack_program);
        glDispatchCompute(1, 1, 1);
    }
    finish_cull();
}

enum { CELL_SIZE = 10, CELL_SIDE = 50 };

static size_t cell_of(const thing *blade) {
    const float last = CELL_SIDE - 1, middle = CELL_SIDE / 2.0f;
    return (size_t)glm_clamp(blade->position[2] / CELL_SIZE + middle, 0, last) * CELL_SIDE +
           (size_t)glm_clamp(blade->position[0] / CELL_SIZE + middle, 0, last);
}

static void keep_cells(baseline *self) {
    const scene *world = self->world;
    self->cell_count = (size_t)CELL_SIDE * CELL_SIDE;
    self->cells = allocate(self->cell_count, sizeof *self->cells);
    for (size_t i = 0; i < world->count; i++)
        self->cells[cell_of(&world->things[i])].end++;
    for (uint32_t c = 0, first = 0; c < self->cell_count; c++) {
        const uint32_t count = self->cells[c].end, row = c / CELL_SIDE;
        const float x = ((float)(c % CELL_SIDE) - CELL_SIDE / 2.0f) * CELL_SIZE;
        const float z = ((float)row - CELL_SIDE / 2.0f) * CELL_SIZE;
        self->cells[c] =
            (cell){{{x - 0.03f, 0, z}, {x + CELL_SIZE + 0.03f, 0.6f, z + CELL_SIZE}}, first, first};
        first += count;
    }
    vec3 *positions = allocate(world->count, sizeof *positions);
    for (size_t i = 0; i < world->count; i++)
        glm_vec3_copy(world->things[i].position,
                      positions[self->cells[cell_of(&world->things[i])].end++]);
    keep(self, INSTANCES, world->count * sizeof *positions, positions);
    free(positions);
}

method *baseline_cells(const scene *world, bool packed) {
    baseline *self = begin(world, packed ? "cells, packed" : "cells");
    const char *pack = packed ? "#define PACK 128u\n" : "#define PACK 1u\n";
    const command commands[3] = {{.count = 3}};
    mesh blades = {0};
    for (uint32_t v = 0; v < (packed ? 3 * PACK : 3); v += 3) {
        for (int k = 0; k < 3; k++)
            mesh_add_vertex(&blades, world->meshes->vertices[k]);
        mesh_add_triangle(&blades, v, v + 1, v + 2);
    }
    keep_cells(self);
    keep_numbers(self, VISIBLE, world->count);
    keep_numbers(self, NUMBERS, world->count / PACK + 1);
    keep(self, COMMANDS, sizeof commands, commands);
    keep(self, BLANK_COMMANDS, sizeof commands, commands);
    make_array(self, &blades, packed ? NUMBERS : VISIBLE);
    mesh_free(&blades);
    self->command_count = 1;
    self->material_starts[0] = packed;
    self->material_starts[1] = packed ? 3 : 1;
    self->base.cull = cull_cells;
    self->cull_program = compute_create(SOURCES(cells_comp));
    self->pack_program = packed ? compute_create(SOURCES(pack, cells_pack_comp)) : 0;
    self->draw_program = program_create(SOURCES(pack, cells_vert), SOURCES(flat_frag), NULL);
    return &self->base;
}
