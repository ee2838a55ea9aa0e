#include "gpu/buffer.h"

#include "gpu/host_state.h"

enum { SMALL_BUFFER = 1 << 16, WORTH_SETTLING = 1 << 20, BINDING_ALIGNMENT = 256 };

void myr_buffer_barrier(const myr_device *device) {
    device->gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
}

static size_t bound_size(const myr_device *device) {
    GLint64 size = 0;
    device->gl.GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    return (size_t)size;
}

/* By a shader, for two faults of NVIDIA's driver (580). It lets a later write overtake
 * glCopyBufferSubData. And it keeps a new buffer in system memory, where filling it takes three
 * times as long, until a shader has had it; so even a copy of nothing is of use. */
static void copy_by_shader(myr_device *device, GLuint to, GLuint from, size_t size) {
    const GladGLContext *gl = &device->gl;
    const size_t most = device->limits.block_size / BINDING_ALIGNMENT * BINDING_ALIGNMENT;
    myr_host_state state;
    myr_state_save(device, MYR_STATE_PASSES, NULL, &state);
    myr_buffer_barrier(device);
    for (size_t at = 0; at == 0 || at < size; at += most) {
        const size_t bytes = MYR_MIN(size - at, most);
        const GLsizeiptr bound = (GLsizeiptr)MYR_MAX(bytes, 4);
        gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, MYR_BIND_RECORDS, to, (GLintptr)at, bound);
        gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, MYR_BIND_SCRATCH, from ? from : to,
                            (GLintptr)at, bound);
        myr_device_dispatch(device, MYR_PROGRAM_PATCH,
                            &(myr_gpu_pass){.copied_words = (uint32_t)(bytes / 4)},
                            (uint32_t)MYR_MIN(bytes / 4 / MYR_PATCH_MOST + 1, UINT16_MAX), 1);
        gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                          GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT);
    }
    myr_state_restore(device, &state);
}

static bool resize(myr_device *device, myr_buffer *buffer, size_t size, myr_contents contents,
                   const char *label) {
    const GladGLContext *gl = &device->gl;
    const bool keeps = contents == MYR_KEEP || contents == MYR_KEEP_AND_ZERO;
    myr_buffer fresh = {.size = size};
    gl->GenBuffers(1, &fresh.name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, fresh.name);
    gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                   contents == MYR_READ_BACK ? GL_STREAM_READ : GL_DYNAMIC_DRAW);
    /* The error queue is the host's, so a failure is seen in the size. */
    if (bound_size(device) != size) {
        gl->DeleteBuffers(1, &fresh.name);
        return false;
    }
    gl->ObjectLabel(GL_BUFFER, fresh.name, -1, label);
    const size_t kept = keeps ? MYR_MIN(buffer->size, size) : 0;
    if (kept > 0 || (keeps && size >= WORTH_SETTLING))
        copy_by_shader(device, fresh.name, buffer->name, kept);
    if (contents == MYR_KEEP_AND_ZERO)
        myr_buffer_zero(device, &fresh, kept, size - kept);
    myr_buffer_free(device, buffer);
    device->bytes += size;
    *buffer = fresh;
    return true;
}

/* The first allocation is exact, which is what a bulk add wants. Later ones leave room. */
myr_result myr_buffer_reserve(myr_device *device, myr_buffer *buffer, size_t size,
                              myr_contents contents, const char *label) {
    if (size <= buffer->size)
        return MYR_OK;
    const size_t roomy = MYR_MIN(buffer->size + buffer->size / 4, device->limits.block_size);
    if (resize(device, buffer, MYR_ROUND_UP(MYR_MAX(size, roomy), 16), contents, label))
        return MYR_OK;
    return MYR_FAIL(&device->env, MYR_ERROR_GPU_MEMORY,
                    "No GPU memory for %g bytes of `%s`: free some, or use a smaller format.",
                    (double)size, label);
}

myr_result myr_buffer_fit(myr_device *device, myr_buffer *buffer, size_t size, const char *label) {
    /* If there is no room for the smaller copy, the large one will do. */
    if (buffer->size > MYR_MAX(4 * size, SMALL_BUFFER))
        resize(device, buffer, MYR_ROUND_UP(MYR_MAX(2 * size, 1), 16), MYR_KEEP, label);
    return myr_buffer_reserve(device, buffer, size, MYR_KEEP, label);
}

void myr_buffer_free(myr_device *device, myr_buffer *buffer) {
    if (buffer->name && !device->lost)
        device->gl.DeleteBuffers(1, &buffer->name);
    device->bytes -= buffer->size;
    *buffer = (myr_buffer){0};
}

/* NVIDIA's driver (580) takes a buffer that is on no storage binding to be idle, and overwrites it
 * under the shaders that are still to use it. */
void myr_buffer_write(myr_device *device, const myr_buffer *buffer, size_t offset, const void *data,
                      size_t size) {
    device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_PLAN, buffer->name);
    if (size > 0)
        device->gl.BufferSubData(GL_SHADER_STORAGE_BUFFER, (GLintptr)offset, (GLsizeiptr)size,
                                 data);
    device->uploaded_bytes += size;
}

void myr_buffer_zero(const myr_device *device, const myr_buffer *buffer, size_t offset,
                     size_t size) {
    device->gl.BindBuffer(GL_COPY_WRITE_BUFFER, buffer->name);
    device->gl.ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, (GLintptr)offset,
                                  (GLsizeiptr)size, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
}

myr_result myr_buffer_measure(myr_device *device, GLuint name, size_t *size) {
    if (!device->gl.IsBuffer(name))
        return MYR_FAIL(&device->env, MYR_ERROR_ARGUMENT,
                        "%u names no GL buffer: give all the geometry in buffers or all in arrays.",
                        name);
    device->gl.BindBuffer(GL_COPY_WRITE_BUFFER, name);
    *size = bound_size(device);
    return MYR_OK;
}

myr_arena myr_arena_make(size_t unit, size_t most_bytes, const char *label) {
    return (myr_arena){
        .ranges = {.limit = (uint32_t)MYR_MIN(most_bytes / unit, INT32_MAX)},
        .unit = unit,
        .label = label,
    };
}

void myr_arena_free(myr_device *device, myr_arena *arena) {
    myr_buffer_free(device, &arena->buffer);
    myr_free(&device->env, arena->ranges.holes.items);
}

myr_result myr_arena_fit(myr_device *device, myr_arena *arena) {
    return myr_buffer_fit(device, &arena->buffer,
                          MYR_MAX(arena->ranges.end * arena->unit, arena->least), arena->label);
}
