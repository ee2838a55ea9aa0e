#include "gpu/host_state.h"

myr_binding myr_get_binding(const GladGLContext *gl, GLenum name, GLenum start, GLenum size,
                            GLuint index) {
    myr_binding binding = {0};
    gl->GetIntegeri_v(name, index, &binding.buffer);
    if (binding.buffer) {
        gl->GetInteger64i_v(start, index, &binding.start);
        gl->GetInteger64i_v(size, index, &binding.size);
    }
    return binding;
}

static GLuint first_storage(const myr_device *device, unsigned kinds) {
    return kinds & MYR_STATE_PASSES ? 0 : device->first_binding;
}

static GLuint storage_count(unsigned kinds) {
    if (kinds & MYR_STATE_PASSES)
        return MYR_BINDINGS;
    return kinds & MYR_STATE_HOST_BINDINGS ? MYR_HOST_BINDINGS : 0;
}

/* A full debug stack is no reason to raise a GL error. */
static bool open_group(const GladGLContext *gl, const char *label) {
    GLint depth = 0, most = 0;
    gl->GetIntegerv(GL_DEBUG_GROUP_STACK_DEPTH, &depth);
    gl->GetIntegerv(GL_MAX_DEBUG_GROUP_STACK_DEPTH, &most);
    if (depth >= most)
        return false;
    gl->PushDebugGroup(GL_DEBUG_SOURCE_THIRD_PARTY, 0, -1, label);
    return true;
}

void myr_state_save(const myr_device *device, unsigned kinds, const char *label,
                    myr_host_state *state) {
    const GladGLContext *gl = &device->gl;
    const bool keeps = device->keeps_state && !device->lost;
    state->kinds = kinds = keeps ? kinds : 0;
    state->grouped = keeps && label && open_group(gl, label);
    if (kinds & MYR_STATE_COPY) {
        gl->GetIntegerv(GL_COPY_READ_BUFFER_BINDING, &state->copy_read);
        gl->GetIntegerv(GL_COPY_WRITE_BUFFER_BINDING, &state->copy_write);
    }
    if (storage_count(kinds) > 0)
        gl->GetIntegerv(GL_SHADER_STORAGE_BUFFER_BINDING, &state->storage);
    for (GLuint i = 0; i < storage_count(kinds); i++)
        state->storage_bindings[i] =
            myr_get_binding(gl, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                            GL_SHADER_STORAGE_BUFFER_SIZE, first_storage(device, kinds) + i);
    if (kinds & MYR_STATE_PASSES) {
        gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
        gl->GetIntegerv(GL_UNIFORM_BUFFER_BINDING, &state->uniform);
        state->uniform_binding = myr_get_binding(
            gl, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE, 0);
    }
    if (kinds & MYR_STATE_DRAW) {
        gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertex_array);
        gl->GetIntegerv(GL_DRAW_INDIRECT_BUFFER_BINDING, &state->indirect);
    }
    if (kinds & MYR_STATE_TEXTURE) {
        gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state->unit);
        gl->ActiveTexture(GL_TEXTURE0);
        gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state->texture);
        gl->GetIntegerv(GL_TEXTURE_BINDING_2D_MULTISAMPLE, &state->multisampled_texture);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &state->sampler);
    }
}

/* What was bound may be gone: an object that the host had deleted dies when it is unbound, and a
 * host that issues its own draws may have had one of ours bound. */
GLuint myr_if_alive(GLint name, GLboolean(GLAD_API_PTR *is_alive)(GLuint)) {
    return name && is_alive((GLuint)name) ? (GLuint)name : 0;
}

void myr_set_binding(const GladGLContext *gl, GLenum target, GLuint index,
                     const myr_binding *binding) {
    const GLuint buffer = myr_if_alive(binding->buffer, gl->IsBuffer);
    if (buffer && binding->size > 0)
        gl->BindBufferRange(target, index, buffer, (GLintptr)binding->start,
                            (GLsizeiptr)binding->size);
    else
        gl->BindBufferBase(target, index, buffer);
}

void myr_state_restore(const myr_device *device, const myr_host_state *state) {
    const GladGLContext *gl = &device->gl;
    const unsigned kinds = state->kinds;
    if (kinds & MYR_STATE_COPY) {
        gl->BindBuffer(GL_COPY_READ_BUFFER, myr_if_alive(state->copy_read, gl->IsBuffer));
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, myr_if_alive(state->copy_write, gl->IsBuffer));
    }
    for (GLuint i = 0; i < storage_count(kinds); i++)
        myr_set_binding(gl, GL_SHADER_STORAGE_BUFFER, first_storage(device, kinds) + i,
                        &state->storage_bindings[i]);
    if (storage_count(kinds) > 0)
        gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, myr_if_alive(state->storage, gl->IsBuffer));
    if (kinds & MYR_STATE_PASSES) {
        gl->UseProgram(myr_if_alive(state->program, gl->IsProgram));
        myr_set_binding(gl, GL_UNIFORM_BUFFER, 0, &state->uniform_binding);
        gl->BindBuffer(GL_UNIFORM_BUFFER, myr_if_alive(state->uniform, gl->IsBuffer));
    }
    if (kinds & MYR_STATE_DRAW) {
        gl->BindVertexArray(myr_if_alive(state->vertex_array, gl->IsVertexArray));
        gl->BindBuffer(GL_DRAW_INDIRECT_BUFFER, myr_if_alive(state->indirect, gl->IsBuffer));
    }
    if (kinds & MYR_STATE_TEXTURE) {
        gl->BindTexture(GL_TEXTURE_2D, myr_if_alive(state->texture, gl->IsTexture));
        gl->BindTexture(GL_TEXTURE_2D_MULTISAMPLE,
                        myr_if_alive(state->multisampled_texture, gl->IsTexture));
        gl->BindSampler(0, myr_if_alive(state->sampler, gl->IsSampler));
        gl->ActiveTexture((GLenum)state->unit);
    }
    if (state->grouped)
        gl->PopDebugGroup();
}
