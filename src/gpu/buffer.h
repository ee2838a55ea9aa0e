/* GL buffers, and arenas of ranges within one. All of this changes MYR_STATE_COPY. */
#ifndef MYR_GPU_BUFFER_H
#define MYR_GPU_BUFFER_H

#include "base/ranges.h"
#include "gpu/device.h"

typedef struct myr_buffer {
    GLuint name;
    size_t size;
} myr_buffer;

typedef enum myr_contents {
    MYR_DISCARD,
    MYR_READ_BACK, /* discard, in memory that the CPU reads */
    MYR_KEEP,
    MYR_KEEP_AND_ZERO /* what is added is zero */
} myr_contents;

/* Makes the buffer at least this large. On failure it is as it was. Keeping its contents takes a
 * dispatch, for which it saves MYR_STATE_PASSES itself. */
myr_result myr_buffer_reserve(myr_device *device, myr_buffer *buffer, size_t size,
                              myr_contents contents, const char *label);

/* The same, keeping the contents; and it shrinks a buffer that is far too large. */
myr_result myr_buffer_fit(myr_device *device, myr_buffer *buffer, size_t size, const char *label);
void myr_buffer_free(myr_device *device, myr_buffer *buffer);

/* This changes MYR_STATE_PASSES: even with nothing to write, it leaves the buffer at MYR_BIND_PLAN.
 */
void myr_buffer_write(myr_device *device, const myr_buffer *buffer, size_t offset, const void *data,
                      size_t size);

void myr_buffer_zero(const myr_device *device, const myr_buffer *buffer, size_t offset,
                     size_t size);

/* Makes what shaders wrote safe to overwrite, copy or clear. */
void myr_buffer_barrier(const myr_device *device);

/* The size of one of the host's buffers. Fails with MYR_ERROR_ARGUMENT if it is none. */
myr_result myr_buffer_measure(myr_device *device, GLuint name, size_t *size);

typedef struct myr_arena {
    myr_buffer buffer;
    myr_ranges ranges;
    size_t unit, least; /* bytes; the buffer is kept no smaller than the second */
    const char *label;
} myr_arena;

myr_arena myr_arena_make(size_t unit, size_t most_bytes, const char *label);
void myr_arena_free(myr_device *device, myr_arena *arena);

/* Sizes the buffer to the ranges taken so far, so that many can be taken for one allocation. */
myr_result myr_arena_fit(myr_device *device, myr_arena *arena);

#endif
