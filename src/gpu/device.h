/* The GL function table, the driver's limits and the library's programs. */
#ifndef MYR_GPU_DEVICE_H
#define MYR_GPU_DEVICE_H

#include "base/env.h"
#include "layout.h"

#include <glad/gl.h>

typedef enum myr_program {
    MYR_PROGRAM_PATCH,
    MYR_PROGRAM_CLASSIFY,
    MYR_PROGRAM_SCATTER,
    MYR_PROGRAM_CLASSIFY_LATE, /* this and the rest are compiled when first needed */
    MYR_PROGRAM_SCATTER_ATTRIBUTES,
    MYR_PROGRAM_PYRAMID,
    MYR_PROGRAM_PYRAMID_MULTISAMPLED,
    MYR_PROGRAMS
} myr_program;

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
    uint32_t first_binding, first_location;
    GLuint programs[MYR_PROGRAMS];
    GLuint depth_sampler;
    char *glsl[3];
    MYR_LIST(GLint) members; /* scratch, for asking about a block */
    size_t bytes, uploaded_bytes, dispatches, multi_draws;
} myr_device;

/* `device` is zeroed, but for its env. Free it after a failure too. */
myr_result myr_device_init(myr_device *device, const myr_context_desc *desc);
void myr_device_free(myr_device *device);

myr_result myr_device_compile(myr_device *device, myr_program program);
myr_result myr_device_glsl(myr_device *device, myr_glsl_kind kind, const char **text);

void myr_device_dispatch(myr_device *device, myr_program program, const myr_gpu_pass *pass,
                         uint32_t groups_x, uint32_t groups_y);

#endif
