#include "gpu/uploader.h"

enum {
    PATCH_BYTES = 4 * MYR_PATCH_MOST,
    DIRECT_BYTES = 1 << 16, /* from here, a call of its own costs less than a second copy */
    DIRECT_PATCHES = 4,
};

myr_result myr_uploader_init(myr_device *device, myr_uploader *uploader, myr_buffer *scratch) {
    *uploader = (myr_uploader){.device = device, .scratch = scratch};
    uploader->words = myr_alloc(&device->env, MYR_STAGED_WORDS, sizeof(uint32_t));
    if (!uploader->words)
        return MYR_ERROR_MEMORY;
    return myr_buffer_reserve(device, scratch, MYR_STAGED_WORDS * sizeof(uint32_t), MYR_DISCARD,
                              "myriad scratch");
}

void myr_uploader_free(const myr_uploader *uploader) {
    if (uploader->words)
        myr_free(&uploader->device->env, uploader->words);
}

void myr_upload_flush(myr_uploader *uploader) {
    myr_device *device = uploader->device;
    uint32_t *patches = uploader->words + myr_first_patch(uploader);
    if (uploader->patch_count > DIRECT_PATCHES) {
        const size_t patch_words = (size_t)uploader->patch_count * MYR_PATCH_WORDS;
        memmove(uploader->words + uploader->word_count, patches, patch_words * sizeof *patches);
        myr_buffer_write(device, uploader->scratch, 0, uploader->words,
                         (uploader->word_count + patch_words) * sizeof *patches);
        device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_RECORDS,
                                  uploader->target->name);
        device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_SCRATCH,
                                  uploader->scratch->name);
        myr_device_dispatch(device, MYR_PROGRAM_PATCH,
                            &(myr_gpu_pass){.first_patch = uploader->word_count},
                            uploader->patch_count, 1);
        myr_buffer_barrier(device);
    } else {
        for (uint32_t i = 0; i < uploader->patch_count; i++, patches += MYR_PATCH_WORDS)
            myr_buffer_write(device, uploader->target, patches[0] * sizeof *patches,
                             uploader->words + (patches[1] >> MYR_PATCH_COUNT_BITS),
                             patches[1] % (1u << MYR_PATCH_COUNT_BITS) * sizeof *patches);
    }
    uploader->word_count = uploader->patch_count = 0;
}

void myr_upload_any(myr_uploader *uploader, const myr_buffer *target, size_t offset,
                    const void *data, size_t size) {
    if (size >= DIRECT_BYTES) {
        myr_buffer_write(uploader->device, target, offset, data, size);
        return;
    }
    if (size == 0)
        return;
    if (target != uploader->target)
        myr_upload_flush(uploader);
    uploader->target = target;
    for (size_t done = 0; done < size; done += PATCH_BYTES)
        myr_stage_patch(uploader, offset + done, (const uint8_t *)data + done,
                        MYR_MIN(size - done, PATCH_BYTES));
}
