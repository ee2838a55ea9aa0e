/* Saves the host's GL state on entry to a call, and puts it back on the way out. */
#ifndef MYR_GPU_HOST_STATE_H
#define MYR_GPU_HOST_STATE_H

#include "gpu/device.h"

typedef enum myr_state_kind {
    MYR_STATE_COPY = 1,          /* the copy-read and copy-write buffers */
    MYR_STATE_PASSES = 2,        /* the program, uniform binding 0 and the passes' storage */
    MYR_STATE_HOST_BINDINGS = 4, /* the storage bindings of the host's shaders */
    MYR_STATE_DRAW = 8,          /* the vertex array and the indirect buffer */
    MYR_STATE_TEXTURE = 16       /* unit 0's 2D textures and sampler, and the active unit */
} myr_state_kind;

typedef struct myr_binding {
    GLint buffer;
    GLint64 start, size;
} myr_binding;

typedef struct myr_host_state {
    unsigned kinds;
    bool grouped;
    GLint copy_read, copy_write, storage, uniform, indirect;
    GLint program, vertex_array;
    GLint unit, texture, multisampled_texture, sampler;
    myr_binding storage_bindings[MYR_BINDINGS], uniform_binding;
} myr_host_state;

/* A label, unless null, opens a debug group. It all does nothing for a host that tracks state. */
void myr_state_save(const myr_device *device, unsigned kinds, const char *label,
                    myr_host_state *state);
void myr_state_restore(const myr_device *device, const myr_host_state *state);

myr_binding myr_get_binding(const GladGLContext *gl, GLenum name, GLenum start, GLenum size,
                            GLuint index);
void myr_set_binding(const GladGLContext *gl, GLenum target, GLuint index,
                     const myr_binding *binding);
GLuint myr_if_alive(GLint name, GLboolean(GLAD_API_PTR *is_alive)(GLuint));

#endif
