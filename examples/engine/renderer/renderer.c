#include "renderer.h"

#include "cache.h"
#include "renderer_shaders.h"

#include <cglm/cglm.h>
#include <stdlib.h>
#include <string.h>

enum { ALBEDO, NORMAL, MOTION, LIT, HISTORY, TARGETS };
enum { MESHES, GRASS, GROUND, LIGHT, RESOLVE, PROGRAMS };

struct renderer {
    cache state;
    myr_context *myr;
    myr_grass *grass;
    myr_view view;
    GLuint programs[PROGRAMS], targets[TARGETS], geometry_buffer, light_buffer, no_vertices;
    int width, height;
    unsigned frames;
    float previous_clip[16];
};

static GLuint build(const GladGLContext *gl, const char *library, const char *vertex,
                    const char *fragment) {
    const GLuint program = gl->CreateProgram();
    for (int stage = 0; stage < 2; stage++) {
        const GLuint shader = gl->CreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        gl->ShaderSource(
            shader, 3,
            (const char *[]){"#version 430\n", stage ? "" : library, stage ? fragment : vertex},
            NULL);
        gl->CompileShader(shader);
        gl->AttachShader(program, shader);
        gl->DeleteShader(shader);
    }
    GLint linked = GL_FALSE;
    gl->LinkProgram(program);
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked ? program : 0;
}

renderer *renderer_create(myr_proc (*get_proc)(const char *), myr_context *myr, myr_grass *grass) {
    renderer *self = calloc(1, sizeof *self);
    const char *library = NULL;
    if (!self)
        return NULL;
    const GladGLContext *gl = &self->state.gl;
    gladLoadGLContext(&self->state.gl, get_proc);
    self->myr = myr;
    self->grass = grass;
    myr_view_create(myr, &(myr_view_desc){"G-buffer"}, &self->view);
    myr_glsl(myr, MYR_GLSL_VERTEX, &library);
    self->programs[MESHES] = build(gl, library, mesh_vert, surface_frag);
    self->programs[GRASS] = build(gl, myr_grass_glsl(grass), blade_vert, surface_frag);
    self->programs[GROUND] = build(gl, "", ground_vert, surface_frag);
    self->programs[LIGHT] = build(gl, "", screen_vert, light_frag);
    self->programs[RESOLVE] = build(gl, "", screen_vert, resolve_frag);
    gl->GenFramebuffers(1, &self->geometry_buffer);
    gl->GenFramebuffers(1, &self->light_buffer);
    gl->GenVertexArrays(1, &self->no_vertices);
    gl->GenTextures(TARGETS, self->targets);
    for (int p = 0; p < PROGRAMS; p++) {
        if (!self->programs[p]) {
            free(self);
            return NULL;
        }
    }
    return self;
}

/* Its GL objects go with the GL context. */
void renderer_destroy(renderer *self) {
    free(self);
}

myr_view renderer_view(const renderer *self) {
    return self->view;
}

myr_model renderer_add_mesh(renderer *self, const float (*vertices)[6], uint32_t vertex_count,
                            const uint32_t *indices, uint32_t index_count,
                            const myr_bounds *bounds) {
    const GladGLContext *gl = &self->state.gl;
    GLuint buffers[2];
    gl->GenBuffers(2, buffers);
    gl->BindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(vertex_count * sizeof *vertices), vertices,
                   GL_STATIC_DRAW);
    gl->BindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(index_count * sizeof *indices), indices,
                   GL_STATIC_DRAW);
    const myr_attribute attributes[] = {
        {0, 3, .stride = sizeof *vertices, .buffer = buffers[0]},
        {1, 3, .stride = sizeof *vertices, .buffer = buffers[0], .offset = sizeof(vec3)},
    };
    const myr_lod lod = {&(myr_part){.index_count = index_count}, 1};
    myr_model model = {0};
    myr_model_create(
        self->myr,
        &(myr_model_desc){{attributes, 2, .index_buffer = buffers[1]}, &lod, 1, .bounds = bounds},
        &model);
    return model;
}

static void resize(renderer *self, const renderer_frame *frame) {
    cache *state = &self->state;
    const GladGLContext *gl = &state->gl;
    for (GLuint t = 0; t < TARGETS; t++) {
        cache_bind_texture(state, 0, self->targets[t]);
        gl->TexImage2D(GL_TEXTURE_2D, 0, t == MOTION ? GL_RG16F : GL_RGBA8, frame->width,
                       frame->height, 0, GL_RGBA, GL_FLOAT, NULL);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    cache_bind_framebuffer(state, self->light_buffer);
    gl->FramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, self->targets[LIT], 0);
    cache_bind_framebuffer(state, self->geometry_buffer);
    for (GLuint t = ALBEDO; t <= MOTION; t++)
        gl->FramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + t, self->targets[t], 0);
    gl->FramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, frame->depth, 0);
    gl->DrawBuffers(
        3, (const GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT2});
    self->width = frame->width;
    self->height = frame->height;
    self->frames = 0;
}

/* Reversed, with no far plane. */
static void project(const renderer *self, mat4 projection) {
    const float closest = 0.3f;
    const bool zero_to_one = self->state.gl.ARB_clip_control;
    glm_perspective(glm_rad(60), (float)self->width / (float)self->height, closest, 1, projection);
    projection[2][2] = zero_to_one ? 0 : 1;
    projection[3][2] = zero_to_one ? closest : 2 * closest;
}

static void set_matrices(renderer *self, const float *clip) {
    const GladGLContext *gl = &self->state.gl;
    /* The R2 sequence, within half a pixel. */
    const float x = fmodf(0.7548777f * (float)(self->frames % 16), 1) - 0.5f,
                y = fmodf(0.5698403f * (float)(self->frames % 16), 1) - 0.5f;
    for (int p = MESHES; p <= GROUND; p++) {
        gl->ProgramUniformMatrix4fv(self->programs[p], 0, 1, GL_FALSE, clip);
        gl->ProgramUniformMatrix4fv(self->programs[p], 1, 1, GL_FALSE,
                                    self->frames ? self->previous_clip : clip);
        gl->ProgramUniform2f(self->programs[p], 2, 2 * x / (float)self->width,
                             2 * y / (float)self->height);
    }
    memcpy(self->previous_clip, clip, sizeof self->previous_clip);
}

static void draw_phase(renderer *self, myr_phase phase) {
    cache_use_program(&self->state, self->programs[MESHES]);
    myr_draw(self->myr, &(myr_draw_desc){self->view, 0, phase});
    cache_use_program(&self->state, self->programs[GRASS]);
    myr_grass_draw(self->grass, &(myr_grass_draw_desc){self->view, phase});
    cache_after_draw(&self->state);
}

static void draw_own(renderer *self, int program, GLsizei vertices) {
    cache_use_program(&self->state, self->programs[program]);
    cache_bind_vertex_array(&self->state, self->no_vertices);
    self->state.gl.DrawArrays(GL_TRIANGLE_STRIP, 0, vertices);
}

static void fill_geometry_buffer(renderer *self, const renderer_frame *frame) {
    cache *state = &self->state;
    const GladGLContext *gl = &state->gl;
    mat4 view, projection, clip;
    memcpy(view, frame->view, sizeof view);
    project(self, projection);
    glm_mat4_mul(projection, view, clip);
    set_matrices(self, clip[0]);

    myr_frame_begin(self->myr, &(myr_frame_desc){.measure = true});
    myr_grass_update(self->grass, &(myr_grass_frame){frame->time,
                                                     frame->time - frame->step,
                                                     {frame->eye[0], frame->eye[1], frame->eye[2]},
                                                     {.strength = 0.5f}});
    myr_cull(self->myr,
             &(myr_camera){self->view,
                           view[0],
                           projection[0],
                           {0, 0, self->width, self->height},
                           .zero_to_one = gl->ARB_clip_control,
                           .reversed_depth = true,
                           .jitter = 0.5f,
                           .occlusion = true,
                           .no_culling = frame->no_culling},
             1);
    cache_after_cull(state);

    cache_bind_framebuffer(state, self->geometry_buffer);
    gl->Enable(GL_DEPTH_TEST);
    gl->Enable(GL_CULL_FACE);
    gl->DepthFunc(GL_GREATER);
    gl->ClearDepth(0);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_phase(self, MYR_PHASE_EARLY);
    draw_own(self, GROUND, 4);
    myr_cull_late(self->myr, self->view, &(myr_depth){frame->depth});
    cache_after_cull(state);
    draw_phase(self, MYR_PHASE_LATE);
    gl->Disable(GL_DEPTH_TEST);
}

void renderer_draw(renderer *self, const renderer_frame *frame) {
    cache *state = &self->state;
    const GladGLContext *gl = &state->gl;
    cache_forget_all(state); /* the window's code has been drawing */
    if (frame->width != self->width || frame->height != self->height)
        resize(self, frame);
    gl->Viewport(0, 0, self->width, self->height);
    if (gl->ARB_clip_control)
        gl->ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    fill_geometry_buffer(self, frame);
    if (gl->ARB_clip_control)
        gl->ClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);

    cache_bind_framebuffer(state, self->light_buffer);
    cache_bind_texture(state, 0, self->targets[ALBEDO]);
    cache_bind_texture(state, 1, self->targets[NORMAL]);
    draw_own(self, LIGHT, 3);

    cache_bind_framebuffer(state, frame->framebuffer);
    cache_bind_texture(state, 0, self->targets[LIT]);
    cache_bind_texture(state, 1, self->targets[MOTION]);
    cache_bind_texture(state, 2, self->targets[HISTORY]);
    gl->ProgramUniform1f(self->programs[RESOLVE], 0, 1 - 1 / fminf((float)++self->frames, 10));
    draw_own(self, RESOLVE, 3);
    gl->ActiveTexture(GL_TEXTURE2);
    gl->CopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, self->width, self->height);
}
