/* The GL side of culling, and of the host's compute shaders. */
#ifndef MYR_GPU_PASSES_H
#define MYR_GPU_PASSES_H

#include "gpu/buffer.h"

/* The buffers that every cull shares. */
typedef struct myr_workspace {
    myr_buffer scratch;
    myr_buffer tally; /* the counters, two areas of sums, and each job's counts */
    uint32_t most_jobs, side, stale_words;
} myr_workspace;

/* The buffers in the order of the host's storage bindings. */
typedef struct myr_storage_names {
    GLuint records, pages, sets, results;
} myr_storage_names;

typedef struct myr_cull_passes {
    myr_storage_names storage;
    GLuint plan, parts, history, pyramid; /* the last two may be 0 */
    myr_gpu_pass pass;
    uint32_t groups, wave_jobs;
    myr_program classify, scatter; /* compiled */
} myr_cull_passes;

void myr_workspace_free(myr_device *device, myr_workspace *workspace);
myr_result myr_workspace_reserve(myr_device *device, myr_workspace *workspace, uint32_t jobs);

/* Runs both passes, in a workspace reserved for them. Changes MYR_STATE_PASSES. */
void myr_run_cull(myr_device *device, myr_workspace *workspace, const myr_cull_passes *cull);

/* Checks the depth texture against the viewport in `pass`, completes `pass`, and sizes the
 * pyramid. Changes MYR_STATE_TEXTURE and MYR_STATE_COPY. */
myr_result myr_pyramid_prepare(myr_device *device, const myr_depth *depth, myr_gpu_pass *pass,
                               myr_buffer *pyramid);
void myr_pyramid_build(myr_device *device, const myr_gpu_pass *pass, const myr_buffer *pyramid);

/* Runs anchor.comp, which is compiled, over the set records. Changes MYR_STATE_PASSES. */
void myr_move_anchors(myr_device *device, const myr_buffer *records, uint32_t count);

/* Changes MYR_STATE_HOST_BINDINGS. */
void myr_bind_for_host(const myr_device *device, const myr_storage_names *storage);

/* If the current program reads custom data, its stride must be that of every set. */
myr_result myr_check_custom_stride(myr_device *device, GLenum stage, uint32_t least, uint32_t most);

myr_result myr_run_host_compute(myr_device *device, const myr_storage_names *storage, uint32_t set,
                                uint32_t custom_size, const uint32_t groups[3]);

#endif
