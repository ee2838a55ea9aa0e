#include "gpu/textures.h"

static const struct {
    GLenum internal, format, type;
    size_t size;
} formats[] = {
    {GL_R32F, GL_RED, GL_FLOAT, 4},         {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1},
    {GL_R16, GL_RED, GL_UNSIGNED_SHORT, 2}, {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
};

enum { STORE_SETTINGS = 5 };

/* A texture bound for a transfer one way, with the host's pixel state set aside. */
typedef struct transfer {
    bool reading;
    GLint texture, buffer, settings[STORE_SETTINGS];
} transfer;

static const GLenum settings[2][STORE_SETTINGS] = {
    {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
     GL_UNPACK_SWAP_BYTES},
    {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
     GL_PACK_SWAP_BYTES},
};

static transfer begin_transfer(const GladGLContext *gl, GLuint texture, uint32_t row,
                               bool reading) {
    const GLint ours[STORE_SETTINGS] = {1, (GLint)row};
    transfer saved = {.reading = reading};
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &saved.texture);
    gl->GetIntegerv(reading ? GL_PIXEL_PACK_BUFFER_BINDING : GL_PIXEL_UNPACK_BUFFER_BINDING,
                    &saved.buffer);
    for (int i = 0; i < STORE_SETTINGS; i++) {
        gl->GetIntegerv(settings[reading][i], &saved.settings[i]);
        gl->PixelStorei(settings[reading][i], ours[i]);
    }
    gl->BindBuffer(reading ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER, 0);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    return saved;
}

static void end_transfer(const GladGLContext *gl, const transfer *saved) {
    for (int i = 0; i < STORE_SETTINGS; i++)
        gl->PixelStorei(settings[saved->reading][i], saved->settings[i]);
    gl->BindBuffer(saved->reading ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER,
                   myr_if_alive(saved->buffer, gl->IsBuffer));
    gl->BindTexture(GL_TEXTURE_2D, myr_if_alive(saved->texture, gl->IsTexture));
}

static bool bound_matches(const GladGLContext *gl, const myr_map *map, bool exactly) {
    GLint width = 0, height = 0, format = 0;
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    return (uint32_t)width == map->width && (uint32_t)height == map->height &&
           (!exactly || (GLenum)format == formats[map->type].internal);
}

myr_result myr_texture_create(myr_device *device, const myr_map *map, bool mipmaps,
                              myr_texture *texture) {
    const GladGLContext *gl = &device->gl;
    gl->GenTextures(1, &texture->name);
    const transfer saved = begin_transfer(gl, texture->name, map->width, false);
    gl->TexImage2D(GL_TEXTURE_2D, 0, (GLint)formats[map->type].internal, (GLsizei)map->width,
                   (GLsizei)map->height, 0, formats[map->type].format, formats[map->type].type,
                   map->texels);
    const bool made = bound_matches(gl, map, false);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                      GL_NEAREST); /* complete, as an image must be */
    if (made && mipmaps)
        gl->GenerateMipmap(GL_TEXTURE_2D);
    gl->ObjectLabel(GL_TEXTURE, texture->name, -1, "myriad map");
    end_transfer(gl, &saved);
    if (!made)
        return MYR_FAIL(&device->env, MYR_ERROR_GPU_MEMORY,
                        "No GPU memory for a map: use a smaller one.");
    texture->bytes = (size_t)map->width * map->height * formats[map->type].size;
    device->bytes += texture->bytes;
    return MYR_OK;
}

void myr_texture_free(myr_device *device, myr_texture *texture) {
    if (texture->name && !device->lost)
        device->gl.DeleteTextures(1, &texture->name);
    device->bytes -= texture->bytes;
    *texture = (myr_texture){0};
}

void myr_texture_write(myr_device *device, GLuint texture, const myr_map *map, myr_span2 span) {
    const GladGLContext *gl = &device->gl;
    const GLsizei width = span.last[0] - span.first[0] + 1,
                  height = span.last[1] - span.first[1] + 1;
    const size_t size = formats[map->type].size;
    if (width <= 0 || height <= 0)
        return;
    const transfer saved = begin_transfer(gl, texture, map->width, false);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, span.first[0], span.first[1], width, height,
                      formats[map->type].format, formats[map->type].type,
                      (const uint8_t *)map->texels +
                          ((size_t)span.first[1] * map->width + (size_t)span.first[0]) * size);
    end_transfer(gl, &saved);
    device->uploaded_bytes += (size_t)width * (size_t)height * size;
}

myr_result myr_texture_check(myr_device *device, const myr_map *map, bool exactly) {
    const GladGLContext *gl = &device->gl;
    const transfer saved =
        begin_transfer(gl, myr_if_alive((GLint)map->texture, gl->IsTexture), 0, true);
    const bool matches = bound_matches(gl, map, exactly);
    end_transfer(gl, &saved);
    return matches ? MYR_OK
                   : MYR_FAIL(&device->env, MYR_ERROR_GL_STATE,
                              "Texture %u is not a 2D texture of the map's size%s.", map->texture,
                              exactly ? " and type" : "");
}

void myr_texture_read(myr_device *device, const myr_map *map) {
    const transfer saved = begin_transfer(&device->gl, map->texture, 0, true);
    device->gl.GetTexImage(GL_TEXTURE_2D, 0, formats[map->type].format, formats[map->type].type,
                           map->texels);
    end_transfer(&device->gl, &saved);
}

myr_result myr_bindings_prepare(myr_device *device) {
    const GladGLContext *gl = &device->gl;
    if (device->uniforms)
        return MYR_OK;
    myr_buffer uniforms = {0};
    myr_texture blank = {0};
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY, NULL, &state);
    myr_result result = myr_texture_create(
        device, &(myr_map){&(uint8_t){0}, 1, 1, .type = MYR_TEXEL_UINT8}, false, &blank);
    if (result == MYR_OK)
        result = myr_buffer_reserve(device, &uniforms, 1024, MYR_DISCARD, "myriad uniforms");
    myr_state_restore(device, &state);
    if (result != MYR_OK) {
        myr_texture_free(device, &blank);
        return result;
    }
    device->blank = blank.name;
    device->uniforms = uniforms.name;
    gl->GenSamplers(MYR_SAMPLINGS, device->samplers);
    for (int s = 0; s < MYR_SAMPLINGS; s++) {
        const GLuint sampler = device->samplers[s];
        gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER,
                              s == MYR_MIPMAPPED ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
        gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S,
                              s == MYR_REPEATED ? GL_REPEAT : GL_CLAMP_TO_EDGE);
        gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T,
                              s == MYR_REPEATED ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    }
    gl->SamplerParameteri(device->samplers[MYR_COMPARED], GL_TEXTURE_COMPARE_MODE,
                          GL_COMPARE_REF_TO_TEXTURE);
    return MYR_OK;
}

myr_result myr_bindings_check(myr_device *device, uint32_t uniform_binding, uint32_t first_unit) {
    GLint bindings = 0, units = 0;
    device->gl.GetIntegerv(GL_MAX_UNIFORM_BUFFER_BINDINGS, &bindings);
    device->gl.GetIntegerv(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS, &units);
    MYR_TRY(myr_check_value(&device->env, "uniform_binding", uniform_binding, 0, bindings - 1));
    return myr_check_value(&device->env, "first_unit", first_unit, 0, units - MYR_GRASS_UNITS);
}

static GLenum target_of(myr_unit unit) {
    return unit.sampling == MYR_COMPARED ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
}

void myr_bind(myr_device *device, const myr_bindings *bindings, myr_unbinding *undo) {
    static const GLenum image_state[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                         GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                         GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
    const GladGLContext *gl = &device->gl;
    *undo = (myr_unbinding){.bound = bindings,
                            .all_bound = true,
                            .culled_faces = bindings->two_sided && gl->IsEnabled(GL_CULL_FACE)};
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &undo->program);
    gl->GetIntegerv(GL_UNIFORM_BUFFER_BINDING, &undo->uniform);
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &undo->unit);
    undo->uniform_binding = myr_get_binding(gl, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                                            GL_UNIFORM_BUFFER_SIZE, bindings->uniform_binding);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, bindings->uniform_binding, device->uniforms);
    gl->BufferSubData(GL_UNIFORM_BUFFER, 0, (GLsizeiptr)bindings->uniform_size, bindings->uniforms);
    for (uint32_t u = 0; u < bindings->unit_count; u++) {
        myr_unit unit = bindings->units[u];
        if (unit.texture == 0 && unit.sampling != MYR_COMPARED)
            unit.texture = device->blank; /* or NVIDIA's driver would warn at every use */
        gl->ActiveTexture(GL_TEXTURE0 + bindings->first_unit + u);
        const GLenum binding =
            unit.sampling == MYR_COMPARED ? GL_TEXTURE_BINDING_2D_ARRAY : GL_TEXTURE_BINDING_2D;
        GLint bound = 0;
        gl->GetIntegerv(binding, &undo->textures[u]);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &undo->samplers[u]);
        gl->BindTexture(target_of(unit), myr_if_alive((GLint)unit.texture, gl->IsTexture));
        gl->GetIntegerv(binding, &bound);
        undo->all_bound &= (GLuint)bound == unit.texture;
        gl->BindSampler(bindings->first_unit + u, device->samplers[unit.sampling]);
    }
    for (size_t i = 0; bindings->image && i < MYR_COUNT_OF(image_state); i++)
        gl->GetIntegeri_v(image_state[i], 0, &undo->image[i]);
    if (bindings->image)
        gl->BindImageTexture(0, bindings->image, 0, GL_FALSE, 0, GL_READ_WRITE,
                             formats[bindings->image_type].internal);
    if (bindings->program)
        gl->UseProgram(bindings->program);
    if (undo->culled_faces)
        gl->Disable(GL_CULL_FACE);
}

void myr_unbind(myr_device *device, const myr_unbinding *undo) {
    const GladGLContext *gl = &device->gl;
    const myr_bindings *bindings = undo->bound;
    myr_set_binding(gl, GL_UNIFORM_BUFFER, bindings->uniform_binding, &undo->uniform_binding);
    gl->BindBuffer(GL_UNIFORM_BUFFER, myr_if_alive(undo->uniform, gl->IsBuffer));
    for (uint32_t u = 0; u < bindings->unit_count; u++) {
        gl->ActiveTexture(GL_TEXTURE0 + bindings->first_unit + u);
        gl->BindTexture(target_of(bindings->units[u]),
                        myr_if_alive(undo->textures[u], gl->IsTexture));
        gl->BindSampler(bindings->first_unit + u, myr_if_alive(undo->samplers[u], gl->IsSampler));
    }
    gl->ActiveTexture((GLenum)undo->unit);
    if (bindings->image)
        gl->BindImageTexture(0, myr_if_alive(undo->image[0], gl->IsTexture), undo->image[1],
                             (GLboolean)undo->image[2], undo->image[3], (GLenum)undo->image[4],
                             (GLenum)undo->image[5]);
    if (bindings->program)
        gl->UseProgram(myr_if_alive(undo->program, gl->IsProgram));
    if (undo->culled_faces)
        gl->Enable(GL_CULL_FACE);
}

void myr_run_image_pass(myr_device *device, const myr_bindings *bindings, uint32_t width,
                        uint32_t height) {
    myr_unbinding undo;
    myr_bind(device, bindings, &undo);
    device->gl.MemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    device->gl.DispatchCompute(MYR_CEIL_DIV(width, 8), MYR_CEIL_DIV(height, 8), 1);
    device->gl.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                             GL_FRAMEBUFFER_BARRIER_BIT);
    device->dispatches++;
    myr_unbind(device, &undo);
}
