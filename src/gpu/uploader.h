/* Gathers many small writes to a buffer into one upload and one dispatch. */
#ifndef MYR_GPU_UPLOADER_H
#define MYR_GPU_UPLOADER_H

#include "gpu/buffer.h"

typedef struct myr_uploader {
    myr_device *device;
    const myr_buffer *scratch; /* the cull passes', which is idle while edits go up */
    const myr_buffer *target;
    uint32_t *words; /* data from the front, and patches from the back */
    uint32_t word_count, patch_count;
} myr_uploader;

myr_result myr_uploader_init(myr_device *device, myr_uploader *uploader, myr_buffer *scratch);
void myr_uploader_free(const myr_uploader *uploader);

/* These cannot fail. They change MYR_STATE_COPY and MYR_STATE_PASSES. Offsets and sizes are
 * multiples of 4, and writes between two flushes that overlap must agree. */
void myr_upload(myr_uploader *uploader, const myr_buffer *target, size_t offset, const void *data,
                size_t size);
void myr_upload_flush(myr_uploader *uploader);

#endif
