/* The GL function table, the driver's limits and the library's programs. */
#ifndef MYR_GPU_DEVICE_H
#define MYR_GPU_DEVICE_H

#include "base/list.h"
#include "layout.h"

#include <glad/gl.h>

/* A program is a pass, plus any of the two variations. All but the patch are compiled when they
 * may first be needed. */
typedef unsigned myr_program;
enum {
    MYR_PROGRAM_LEAN = 1,  /* classify: nothing MYR_SET_ELABORATE; scatter: no fades */
    MYR_PROGRAM_OTHER = 2, /* classify: late; scatter: attributes; pyramid: multisampled */
    MYR_PROGRAM_PATCH = 0,
    MYR_PROGRAM_PYRAMID = 4,
    MYR_PROGRAM_ANCHOR = 8,
    MYR_PROGRAM_BRUSH = 12,
    MYR_PROGRAM_CLASSIFY = 16, /* from here on, they depend on the device's `traits` */
    MYR_PROGRAM_CLASSIFY_ONE_VIEW = 20,
    MYR_PROGRAM_SCATTER = 24,
    MYR_PROGRAMS = 28
};

#define MYR_HOST_BINDINGS 4u /* records, pages, sets and results, in the host's shaders */

typedef struct myr_limits {
    size_t block_size;
    uint32_t groups[3];
    uint32_t vertex_blocks, vertex_stride;
    float subpixel;
} myr_limits;

typedef struct myr_device {
    myr_env env;
    GladGLContext gl;
    myr_limits limits;
    bool keeps_state;
    bool lost; /* no GL call may be made */
    uint32_t first_binding, location;
    GLuint programs[MYR_PROGRAMS];
    uint32_t traits; /* the formats that sets have had, and whether any had a parent */
    GLuint depth_sampler;
    GLuint samplers[4], uniforms, blank; /* see myr_bindings_prepare */
    char *glsl[3];
    MYR_LIST(GLint) members; /* scratch, for asking about a block */
    size_t bytes, uploaded_bytes, dispatches, multi_draws;
} myr_device;

/* `device` is zeroed, but for its env. Free it after a failure too. */
myr_result myr_device_init(myr_device *device, const myr_context_desc *desc);
void myr_device_free(myr_device *device);

#define MYR_SOURCES(...) ((const char *const[]){"#version 430\n", __VA_ARGS__, NULL})

/* With no `fragment`, `first` is a compute shader; with one, a vertex shader. */
myr_result myr_device_link(myr_device *device, const char *label, const char *const *first,
                           const char *const *fragment, GLuint *program);

void myr_device_delete_programs(const myr_device *device, const GLuint *programs, size_t count);

/* The cull's programs leave out what no set has needed. If a set needs more once they exist, they
 * are made again for every kind of set, so that this happens only once. */
void myr_device_admit(myr_device *device, uint32_t set_flags);

/* `wanted` has a bit for each myr_program. */
myr_result myr_device_compile(myr_device *device, uint32_t wanted);
myr_result myr_device_glsl(myr_device *device, myr_glsl_kind kind, const char **text);

void myr_device_dispatch(myr_device *device, myr_program program, const myr_gpu_pass *pass,
                         uint32_t groups_x, uint32_t groups_y);

#endif
