/* Gathers many small writes to a buffer into one upload and one dispatch. */
#ifndef MYR_GPU_UPLOADER_H
#define MYR_GPU_UPLOADER_H

#include "gpu/buffer.h"

/* At 3 words or more a patch, this is within any driver's dispatch limit. */
#define MYR_STAGED_WORDS (1u << 17)

typedef struct myr_staging {
    uint32_t *words;   /* data from the front, and patches from the back */
    uint32_t *patches; /* the latest */
    size_t word_count;
} myr_staging;

typedef struct myr_uploader {
    myr_device *device;
    const myr_buffer *scratch; /* the cull passes', which is idle while edits go up */
    const myr_buffer *target;
    myr_staging staging;
} myr_uploader;

myr_result myr_uploader_init(myr_device *device, myr_uploader *uploader, myr_buffer *scratch);
void myr_uploader_free(const myr_uploader *uploader);

/* These cannot fail. They change MYR_STATE_COPY and MYR_STATE_PASSES. Offsets and sizes are
 * multiples of 4, and writes between two flushes that overlap must agree. */
void myr_upload_flush(myr_uploader *uploader);
void myr_upload(myr_uploader *uploader, const myr_buffer *target, size_t offset, const void *data,
                size_t size);

/* Makes the buffer the target, with room for this many patches, of `size` bytes in all. A loop may
 * then put them in a copy of the uploader's `staging`, which can stay in registers. */
void myr_upload_prepare(myr_uploader *uploader, const myr_buffer *target, size_t patches,
                        size_t size);

/* Up to MYR_PATCH_MOST words. */
static inline void myr_staging_put(myr_staging *staging, size_t offset, const void *data,
                                   size_t size) {
    const uint32_t words = (uint32_t)(size / 4);
    staging->patches -= MYR_PATCH_WORDS;
    staging->patches[0] = (uint32_t)(offset / 4);
    staging->patches[1] = (uint32_t)staging->word_count << MYR_PATCH_COUNT_BITS | words;
    memcpy(staging->words + staging->word_count, data, size);
    staging->word_count += words;
}

#endif
