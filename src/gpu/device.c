#include "gpu/device.h"

#include <math.h>

/* Growing a block copies it, so larger ones would need too much spare memory. */
#define LARGEST_BLOCK ((GLint64)1 << 30)

static uint32_t get_count(const myr_device *device, GLenum name) {
    GLint value = 0;
    device->gl.GetIntegerv(name, &value);
    return (uint32_t)value;
}

static void read_limits(myr_device *device) {
    GLint64 block_size = 0;
    device->gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_size);
    device->limits = (myr_limits){
        .block_size = (size_t)MYR_MIN(block_size, LARGEST_BLOCK),
        .vertex_blocks = get_count(device, GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS),
        .vertex_stride = 2048, /* the least that any driver allows; 4.3 cannot be asked */
        .subpixel = ldexpf(1, -(int)get_count(device, GL_SUBPIXEL_BITS)),
    };
    for (GLuint axis = 0; axis < 3; axis++) {
        GLint groups = 0;
        device->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &groups);
        device->limits.groups[axis] = (uint32_t)groups;
    }
}

static myr_result choose_slots(myr_device *device, const myr_context_desc *desc) {
    device->first_binding = desc->choose_slots ? desc->first_binding : 4;
    device->location = desc->choose_slots ? desc->location : 15;
    MYR_TRY(myr_check_value(&device->env, "first_binding", device->first_binding, 0,
                            get_count(device, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS) -
                                MYR_HOST_BINDINGS));
    return myr_check_value(&device->env, "location", device->location, 0, 15);
}

static GLADapiproc load(void *desc, const char *name) {
    return ((const myr_context_desc *)desc)->get_proc(name);
}

static myr_result load_gl(myr_device *device, myr_context_desc desc) {
    const int version = gladLoadGLContextUserPtr(&device->gl, load, &desc);
    if (version == 0)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_VERSION,
                        "No OpenGL context answers: make one current on this thread.");
    if (!device->gl.VERSION_4_3 || !device->gl.DispatchCompute ||
        !device->gl.MultiDrawElementsIndirect)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_VERSION,
                        "The context is OpenGL %s: create one of version 4.3 or later.",
                        (const char *)device->gl.GetString(GL_VERSION));
    return MYR_OK;
}

myr_result myr_device_init(myr_device *device, const myr_context_desc *desc) {
    device->lost = true;
    MYR_TRY(load_gl(device, *desc));
    device->lost = false;
    device->keeps_state = !desc->host_tracks_state;
    read_limits(device);
    MYR_TRY(choose_slots(device, desc));
    device->gl.GenSamplers(1, &device->depth_sampler);
    device->gl.SamplerParameteri(device->depth_sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    device->gl.SamplerParameteri(device->depth_sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    device->gl.ObjectLabel(GL_SAMPLER, device->depth_sampler, -1, "myriad depth");
    return myr_device_compile(device, 1u << MYR_PROGRAM_PATCH);
}

void myr_device_free(myr_device *device) {
    for (size_t kind = 0; kind < MYR_COUNT_OF(device->glsl); kind++)
        myr_free(&device->env, device->glsl[kind]);
    myr_free(&device->env, device->members.items);
    if (device->lost)
        return;
    myr_device_delete_programs(device, device->programs, MYR_PROGRAMS);
    device->gl.DeleteSamplers(MYR_COUNT_OF(device->samplers), device->samplers);
    device->gl.DeleteBuffers(1, &device->uniforms);
    device->gl.DeleteTextures(1, &device->blank);
    device->gl.DeleteSamplers(1, &device->depth_sampler);
}
