/* Programs, buffers and render targets. */
#ifndef EXAMPLES_GRAPHICS_H
#define EXAMPLES_GRAPHICS_H

#include "common/base.h"

/* A null-terminated list of texts, which go after the #version line. */
#define SOURCES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `fragment` may be null. `captured` names outputs for transform feedback, or is null. */
GLuint program_create(const char *const *vertex, const char *const *fragment,
                      const char *const *captured);
GLuint compute_create(const char *const *sources);
const char *glsl_of(myr_context *myr, myr_glsl_kind kind);

GLuint buffer_create(size_t size, const void *data);

typedef struct target {
    int width, height, samples;
    GLenum depth_format; /* 0: 32-bit float */
    GLuint framebuffer, color, depth;
} target;

/* Takes the first four fields. */
target target_create(target shape);
void target_destroy(target *surface);

/* Binds it and clears it. */
void target_begin(const target *surface, const float color[4], float depth);

/* These return memory to free, bottom row first. Depth has every sample, a plane at a time. */
uint8_t *target_read_color(const target *surface);
float *target_read_depth(const target *surface);
void target_save_png(const target *surface, const char *path);

#endif
