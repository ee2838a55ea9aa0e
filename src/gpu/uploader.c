#include "gpu/uploader.h"

enum {
    PATCH_BYTES = 4 * MYR_PATCH_MOST,
    DIRECT_BYTES = 1 << 16, /* from here, a call of its own costs less than a second copy */
    DIRECT_PATCHES = 4,
};

myr_result myr_uploader_init(myr_device *device, myr_uploader *uploader, myr_buffer *scratch) {
    *uploader = (myr_uploader){.device = device, .scratch = scratch};
    uploader->staging.words = myr_alloc(&device->env, MYR_STAGED_WORDS, sizeof(uint32_t));
    if (!uploader->staging.words)
        return MYR_ERROR_MEMORY;
    uploader->staging.patches = uploader->staging.words + MYR_STAGED_WORDS;
    return myr_buffer_reserve(device, scratch, MYR_STAGED_WORDS * sizeof(uint32_t), MYR_DISCARD,
                              "myriad scratch");
}

void myr_uploader_free(const myr_uploader *uploader) {
    if (uploader->staging.words)
        myr_free(&uploader->device->env, uploader->staging.words);
}

void myr_upload_flush(myr_uploader *uploader) {
    myr_device *device = uploader->device;
    myr_staging *staging = &uploader->staging;
    const uint32_t *patches = staging->patches;
    const size_t patch_words = (size_t)(staging->words + MYR_STAGED_WORDS - patches);
    const uint32_t patch_count = (uint32_t)(patch_words / MYR_PATCH_WORDS);
    if (patch_count > DIRECT_PATCHES) {
        memmove(staging->words + staging->word_count, patches, patch_words * sizeof *patches);
        myr_buffer_write(device, uploader->scratch, 0, staging->words,
                         (staging->word_count + patch_words) * sizeof *patches);
        device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_RECORDS,
                                  uploader->target->name);
        device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_SCRATCH,
                                  uploader->scratch->name);
        myr_device_dispatch(device, MYR_PROGRAM_PATCH,
                            &(myr_gpu_pass){.first_patch = (uint32_t)staging->word_count},
                            patch_count, 1);
        myr_buffer_barrier(device);
    } else {
        for (uint32_t i = 0; i < patch_count; i++, patches += MYR_PATCH_WORDS)
            myr_buffer_write(device, uploader->target, patches[0] * sizeof *patches,
                             staging->words + (patches[1] >> MYR_PATCH_COUNT_BITS),
                             patches[1] % (1u << MYR_PATCH_COUNT_BITS) * sizeof *patches);
    }
    staging->word_count = 0;
    staging->patches += patch_words;
}

void myr_upload_prepare(myr_uploader *uploader, const myr_buffer *target, size_t patches,
                        size_t size) {
    const size_t end = uploader->staging.word_count + patches * MYR_PATCH_WORDS + size / 4;
    if (target != uploader->target ||
        end > (size_t)(uploader->staging.patches - uploader->staging.words))
        myr_upload_flush(uploader);
    uploader->target = target;
}

void myr_upload(myr_uploader *uploader, const myr_buffer *target, size_t offset, const void *data,
                size_t size) {
    if (size >= DIRECT_BYTES) {
        myr_buffer_write(uploader->device, target, offset, data, size);
        return;
    }
    for (size_t done = 0; done < size; done += PATCH_BYTES) {
        const size_t part = MYR_MIN(size - done, PATCH_BYTES);
        myr_upload_prepare(uploader, target, 1, part);
        myr_staging_put(&uploader->staging, offset + done, (const uint8_t *)data + done, part);
    }
}
