#include "common/graphics.h"

#include <errno.h>
#include <stb/stb_image_write.h>

static void attach(GLuint program, GLenum stage, const char *const *sources) {
    const char *texts[16] = {"#version 430\n"};
    GLsizei count = 1;
    if (strncmp(sources[0], "#version", 8) == 0)
        count = 0;
    while (*sources && count < (GLsizei)COUNT_OF(texts))
        texts[count++] = *sources++;
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, texts, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    char log[4096];
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!compiled)
        die("A shader did not compile:\n%s", log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint link_program(GLuint program) {
    GLint linked = GL_FALSE;
    char log[4096];
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    if (!linked)
        die("A program did not link:\n%s", log);
    return program;
}

GLuint program_create(const char *const *vertex, const char *const *fragment,
                      const char *const *captured) {
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex);
    if (fragment)
        attach(program, GL_FRAGMENT_SHADER, fragment);
    GLsizei count = 0;
    while (captured && captured[count])
        count++;
    if (count > 0)
        glTransformFeedbackVaryings(program, count, captured, GL_INTERLEAVED_ATTRIBS);
    return link_program(program);
}

GLuint compute_create(const char *const *sources) {
    const GLuint program = glCreateProgram();
    attach(program, GL_COMPUTE_SHADER, sources);
    return link_program(program);
}

const char *glsl_of(myr_context *myr, myr_glsl_kind kind) {
    const char *text = NULL;
    if (myr_glsl(myr, kind, &text) != MYR_OK)
        die("%s", myr_last_error(myr));
    return text;
}

GLuint buffer_create(size_t size, const void *data) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data, GL_DYNAMIC_DRAW);
    return buffer;
}

static GLuint attach_texture(const target *surface, GLenum attachment, GLenum format) {
    const GLenum kind = surface->samples ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(kind, texture);
    if (surface->samples)
        glTexStorage2DMultisample(kind, surface->samples, format, surface->width, surface->height,
                                  GL_TRUE);
    else
        glTexStorage2D(kind, 1, format, surface->width, surface->height);
    glFramebufferTexture(GL_FRAMEBUFFER, attachment, texture, 0);
    return texture;
}

target target_create(target shape) {
    glGenFramebuffers(1, &shape.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, shape.framebuffer);
    shape.color = attach_texture(&shape, GL_COLOR_ATTACHMENT0, GL_RGBA8);
    shape.depth = attach_texture(&shape, GL_DEPTH_ATTACHMENT,
                                 shape.depth_format ? shape.depth_format : GL_DEPTH_COMPONENT32F);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        die("The driver cannot draw to %dx%d: choose a smaller size.", shape.width, shape.height);
    return shape;
}

void target_destroy(target *surface) {
    glDeleteFramebuffers(1, &surface->framebuffer);
    glDeleteTextures(1, &surface->color);
    glDeleteTextures(1, &surface->depth);
    *surface = (target){0};
}

void target_begin(const target *surface, const float color[4], float depth) {
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    glViewport(0, 0, surface->width, surface->height);
    glClearColor(color[0], color[1], color[2], color[3]);
    glClearDepth(depth);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static size_t pixel_count(const target *surface) {
    return (size_t)surface->width * (size_t)surface->height;
}

uint8_t *target_read_color(const target *surface) {
    const int width = surface->width, height = surface->height;
    uint8_t *pixels = allocate(pixel_count(surface), 4);
    target resolved = target_create((target){width, height});
    glBindFramebuffer(GL_READ_FRAMEBUFFER, surface->framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved.framebuffer);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    target_destroy(&resolved);
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    return pixels;
}

/* glReadPixels cannot reach single samples. */
static void read_samples(const target *surface, float *depths, size_t size) {
    const GLuint program =
        compute_create(SOURCES("layout(local_size_x = 1) in;\n"
                               "layout(binding = 0) uniform sampler2DMS depth;\n"
                               "layout(std430, binding = 0) buffer Out { float values[]; };\n"
                               "void main() { uvec3 at = gl_WorkGroupID, size = gl_NumWorkGroups;\n"
                               "  values[(at.z * size.y + at.y) * size.x + at.x] =\n"
                               "    texelFetch(depth, ivec2(at.xy), int(at.z)).r; }"));
    const GLuint buffer = buffer_create(size, NULL);
    glUseProgram(program);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D_MULTISAMPLE, surface->depth);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute((GLuint)surface->width, (GLuint)surface->height, (GLuint)surface->samples);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, (GLsizeiptr)size, depths);
    glUseProgram(0);
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
}

float *target_read_depth(const target *surface) {
    const size_t count = pixel_count(surface) * (size_t)(surface->samples ? surface->samples : 1);
    float *depths = allocate(count, sizeof *depths);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, surface->framebuffer);
    if (surface->samples)
        read_samples(surface, depths, count * sizeof *depths);
    else
        glReadPixels(0, 0, surface->width, surface->height, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    return depths;
}

void target_save_png(const target *surface, const char *path) {
    uint8_t *pixels = target_read_color(surface);
    for (size_t i = 0; i < pixel_count(surface); i++)
        pixels[4 * i + 3] = 255;
    stbi_flip_vertically_on_write(1);
    if (!stbi_write_png(path, surface->width, surface->height, 4, pixels, 0))
        die("Cannot write %s: %s.", path, strerror(errno));
    stbi_flip_vertically_on_write(0);
    free(pixels);
}
