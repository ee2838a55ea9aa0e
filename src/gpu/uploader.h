/* Gathers many small writes to a buffer into one upload and one dispatch. */
#ifndef MYR_GPU_UPLOADER_H
#define MYR_GPU_UPLOADER_H

#include "gpu/buffer.h"

/* At 3 words or more a patch, this is within any driver's dispatch limit. */
#define MYR_STAGED_WORDS (1u << 17)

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
void myr_upload_flush(myr_uploader *uploader);
void myr_upload_any(myr_uploader *uploader, const myr_buffer *target, size_t offset,
                    const void *data, size_t size);

static inline uint32_t myr_first_patch(const myr_uploader *uploader) {
    return MYR_STAGED_WORDS - uploader->patch_count * MYR_PATCH_WORDS;
}

/* Up to MYR_PATCH_MOST words, for the present target. */
static inline void myr_stage_patch(myr_uploader *uploader, size_t offset, const void *data,
                                   size_t size) {
    const uint32_t words = (uint32_t)(size / 4);
    if (uploader->word_count + words + MYR_PATCH_WORDS > myr_first_patch(uploader))
        myr_upload_flush(uploader);
    const uint32_t source = uploader->word_count;
    uploader->word_count += words;
    uploader->patch_count++;
    uint32_t *patch = uploader->words + myr_first_patch(uploader);
    patch[0] = (uint32_t)(offset / 4);
    patch[1] = source << MYR_PATCH_COUNT_BITS | words;
    memcpy(uploader->words + source, data, size);
}

/* One or two rows are by far the commonest, and need no call. */
static inline void myr_upload(myr_uploader *uploader, const myr_buffer *target, size_t offset,
                              const void *data, size_t size) {
    if (size == 16 && target == uploader->target)
        myr_stage_patch(uploader, offset, data, 16);
    else if (size == 32 && target == uploader->target)
        myr_stage_patch(uploader, offset, data, 32);
    else
        myr_upload_any(uploader, target, offset, data, size);
}

#endif
