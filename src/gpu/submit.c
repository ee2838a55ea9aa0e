#include "gpu/submit.h"

#include "gpu/passes.h"

static GLint get(const GladGLContext *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

static const char *occlusion_mismatch(const GladGLContext *gl, const myr_camera *camera) {
    GLint viewport[4] = {0};
    GLfloat range[2] = {0};
    gl->GetIntegerv(GL_VIEWPORT, viewport);
    gl->GetFloatv(GL_DEPTH_RANGE, range);
    const GLint test = get(gl, GL_DEPTH_FUNC);
    const bool control = gl->ARB_clip_control != 0;
    if (memcmp(viewport, camera->viewport, sizeof viewport) != 0)
        return "`viewport` the same as glViewport's";
    if (range[0] != 0 || range[1] != 1)
        return "glDepthRange from 0 to 1";
    if (camera->reversed_depth && (test == GL_LESS || test == GL_LEQUAL))
        return "`reversed_depth` off while glDepthFunc keeps the lesser depth";
    if (!camera->reversed_depth && (test == GL_GREATER || test == GL_GEQUAL))
        return "`reversed_depth` while glDepthFunc keeps the greater depth";
    if (camera->zero_to_one != (control && get(gl, GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE))
        return "`zero_to_one` to agree with glClipControl";
    if (camera->upper_left != (control && get(gl, GL_CLIP_ORIGIN) == GL_UPPER_LEFT))
        return "`upper_left` to agree with glClipControl";
    return NULL;
}

myr_result myr_check_draw_state(myr_device *device, const myr_camera *camera) {
    const GladGLContext *gl = &device->gl;
    if (!device->keeps_state || camera->no_culling)
        return MYR_OK;
    const char *need = camera->occlusion ? occlusion_mismatch(gl, camera) : NULL;
    if (!camera->depth_clamp && gl->IsEnabled(GL_DEPTH_CLAMP))
        need = "`depth_clamp` while GL_DEPTH_CLAMP is enabled";
    if (camera->zero_to_one &&
        !(gl->ARB_clip_control && get(gl, GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE))
        need = "`zero_to_one` to agree with glClipControl";
    if (!need)
        return MYR_OK;
    return MYR_FAIL(&device->env, MYR_ERROR_GL_STATE, "To lose no pixel, the camera needs %s.",
                    need);
}

void myr_describe_source(myr_device *device, myr_source *source, myr_delivery delivery,
                         myr_draw_call *call) {
    myr_source_prepare(device, source, delivery);
    call->vertex_array = source->vertex_array;
    call->instance_binding = MYR_INSTANCE_BINDING;
    call->instance_stride = myr_delivery_stride(delivery);
    call->index_type = source->key.short_indices ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
}

void myr_submit_begin(myr_device *device, bool attributes, const char *label,
                      myr_submitter *submitter) {
    *submitter = (myr_submitter){.device = device, .attributes = attributes};
    myr_state_save(device, MYR_STATE_DRAW | (attributes ? 0 : MYR_STATE_HOST_BINDINGS), label,
                   &submitter->saved);
    /* The host's restart index could be any of ours. */
    submitter->restarts = device->keeps_state && device->gl.IsEnabled(GL_PRIMITIVE_RESTART);
    if (submitter->restarts)
        device->gl.Disable(GL_PRIMITIVE_RESTART);
}

static void set_winding(myr_submitter *submitter, bool mirrored) {
    const GladGLContext *gl = &submitter->device->gl;
    if (mirrored == submitter->last.mirrored)
        return;
    if (!submitter->front_face)
        submitter->front_face = get(gl, GL_FRONT_FACE);
    gl->FrontFace((submitter->front_face == GL_CCW) != mirrored ? GL_CCW : GL_CW);
}

void myr_submit(myr_submitter *submitter, const myr_draw_call *call) {
    myr_device *device = submitter->device;
    const GladGLContext *gl = &device->gl;
    const uint32_t *names = call->storage_buffers;
    if (call->indirect_buffer != submitter->last.indirect_buffer) {
        gl->BindBuffer(GL_DRAW_INDIRECT_BUFFER, call->indirect_buffer);
        if (!submitter->attributes)
            myr_bind_for_host(device, &(myr_storage_names){names[0], names[1], names[2], names[3]});
    }
    gl->BindVertexArray(call->vertex_array);
    gl->BindVertexBuffer(call->instance_binding, call->instance_buffer, 0,
                         (GLsizei)call->instance_stride);
    set_winding(submitter, call->mirrored);
    gl->MultiDrawElementsIndirect(GL_TRIANGLES, call->index_type,
                                  (const void *)call->indirect_offset, (GLsizei)call->command_count,
                                  (GLsizei)call->command_stride);
    device->multi_draws++;
    submitter->last = *call;
}

void myr_submit_end(myr_submitter *submitter) {
    set_winding(submitter, false);
    if (submitter->restarts)
        submitter->device->gl.Enable(GL_PRIMITIVE_RESTART);
    myr_state_restore(submitter->device, &submitter->saved);
}
