#include "gpu/passes.h"

#include "gpu/host_state.h"
#include "gpu/meter.h"

enum { LEAST_TALLIED_JOBS = 512 };

void myr_workspace_free(myr_device *device, myr_workspace *workspace) {
    myr_buffer_free(device, &workspace->scratch);
    myr_buffer_free(device, &workspace->tally);
}

static uint32_t sum_words(uint32_t jobs) {
    return jobs / MYR_JOBS_PER_SUM_ROW * MYR_BINS;
}

myr_result myr_workspace_reserve(myr_device *device, myr_workspace *workspace, uint32_t jobs) {
    MYR_TRY(myr_buffer_reserve(device, &workspace->scratch, (size_t)jobs * MYR_SCRATCH_WORDS * 4,
                               MYR_DISCARD, "myriad scratch"));
    if (workspace->tally.name && jobs <= workspace->most_jobs)
        return MYR_OK;
    const size_t front = (size_t)MYR_COUNTER_WORDS * 4;
    const size_t row_bytes = (size_t)(2 + MYR_JOBS_PER_SUM_ROW) * MYR_BINS * 4;
    const size_t rows = MYR_CEIL_DIV(MYR_MAX(jobs, LEAST_TALLIED_JOBS), MYR_JOBS_PER_SUM_ROW);
    MYR_TRY(myr_buffer_reserve(device, &workspace->tally, front + rows * row_bytes,
                               MYR_KEEP_AND_ZERO, "myriad tally"));
    myr_buffer_zero(device, &workspace->tally, front, workspace->tally.size - front);
    workspace->most_jobs =
        (uint32_t)((workspace->tally.size - front) / row_bytes * MYR_JOBS_PER_SUM_ROW);
    workspace->stale_words = 0;
    return MYR_OK;
}

static void bind_storage(const myr_device *device, GLuint binding, GLuint buffer) {
    device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
}

void myr_run_cull(myr_device *device, myr_workspace *workspace, const myr_cull_passes *cull) {
    myr_gpu_pass pass = cull->pass;
    const uint32_t area_words = sum_words(workspace->most_jobs);
    pass.counts = MYR_COUNTER_WORDS + 2 * area_words;
    pass.sums = MYR_COUNTER_WORDS + workspace->side * area_words;
    workspace->side ^= 1;
    pass.stale_sums = MYR_COUNTER_WORDS + workspace->side * area_words;
    pass.stale_count = workspace->stale_words;
    workspace->stale_words = sum_words(cull->wave_jobs);

    device->gl.BindBufferRange(GL_UNIFORM_BUFFER, 0, cull->plan, 0,
                               MYR_PASS_VIEWS * sizeof(myr_gpu_view));
    bind_storage(device, MYR_BIND_RECORDS, cull->storage.records);
    bind_storage(device, MYR_BIND_PAGES, cull->storage.pages);
    bind_storage(device, MYR_BIND_SETS, cull->storage.sets);
    bind_storage(device, MYR_BIND_PLAN, cull->plan);
    bind_storage(device, MYR_BIND_SCRATCH, workspace->scratch.name);
    bind_storage(device, MYR_BIND_TALLY, workspace->tally.name);
    /* GL wants a buffer behind every block, even one that this dispatch never touches. */
    bind_storage(device, MYR_BIND_HISTORY, cull->history ? cull->history : workspace->tally.name);
    if (pass.late)
        bind_storage(device, MYR_BIND_PYRAMID, cull->pyramid);
    myr_device_dispatch(device, cull->classify, &pass, cull->groups, 1);
    /* The second bit is the one that makes stores wait for earlier draws that read the results. */
    device->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    bind_storage(device, MYR_BIND_PARTS, cull->parts);
    bind_storage(device, MYR_BIND_RESULTS, cull->storage.results);
    myr_device_dispatch(device, cull->scatter, &pass, cull->groups, 1);
    device->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
                             GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT);
}

static GLint texture_level(const GladGLContext *gl, GLenum target, GLenum name) {
    GLint value = 0;
    gl->GetTexLevelParameteriv(target, 0, name, &value);
    return value;
}

static GLint texture_parameter(const GladGLContext *gl, GLenum target, GLenum name) {
    GLint value = 0;
    gl->GetTexParameteriv(target, name, &value);
    return value;
}

static myr_result bind_depth(myr_device *device, const myr_depth *depth, myr_gpu_pass *pass) {
    const GladGLContext *gl = &device->gl;
    const GLenum target = depth->multisampled ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
    GLint bound = 0;
    gl->ActiveTexture(GL_TEXTURE0);
    if (gl->IsTexture(depth->texture)) {
        gl->BindTexture(target, depth->texture);
        gl->GetIntegerv(depth->multisampled ? GL_TEXTURE_BINDING_2D_MULTISAMPLE
                                            : GL_TEXTURE_BINDING_2D,
                        &bound);
    }
    const GLint bits = texture_level(gl, target, GL_TEXTURE_DEPTH_SIZE);
    if (bound == 0 || (GLuint)bound != depth->texture || bits == 0)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_STATE,
                        "Texture %u is not a %s2D depth texture: give the depth attachment.",
                        depth->texture, depth->multisampled ? "multisampled " : "");
    if (texture_parameter(gl, target, GL_DEPTH_STENCIL_TEXTURE_MODE) != GL_DEPTH_COMPONENT ||
        texture_parameter(gl, target, GL_TEXTURE_SWIZZLE_R) != GL_RED ||
        texture_parameter(gl, target, GL_TEXTURE_BASE_LEVEL) != 0)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_STATE,
                        "The depth texture must read as its level 0 depth: reset its stencil mode, "
                        "red swizzle and base level.");
    if ((int64_t)pass->x + pass->width > texture_level(gl, target, GL_TEXTURE_WIDTH) ||
        (int64_t)pass->y + pass->height > texture_level(gl, target, GL_TEXTURE_HEIGHT))
        return MYR_FAIL(&device->env, MYR_ERROR_RANGE,
                        "The camera's viewport must lie within the depth texture.");
    const bool exact = texture_level(gl, target, GL_TEXTURE_DEPTH_TYPE) == GL_FLOAT;
    const float step = exact ? 0 : 2 / (float)((uint64_t)1 << bits);
    memcpy(&pass->depth_step, &step, sizeof step);
    pass->samples = (uint32_t)texture_level(gl, target, GL_TEXTURE_SAMPLES);
    gl->BindSampler(0, device->depth_sampler);
    return MYR_OK;
}

static myr_program pyramid_program(const myr_gpu_pass *pass) {
    return MYR_PROGRAM_PYRAMID | (pass->samples ? MYR_PROGRAM_OTHER : 0);
}

myr_result myr_pyramid_prepare(myr_device *device, const myr_depth *depth, myr_gpu_pass *pass,
                               myr_buffer *pyramid) {
    MYR_TRY(bind_depth(device, depth, pass));
    const size_t size = (size_t)MYR_ROUND_UP(pass->width, MYR_PYRAMID_TILE) *
                        MYR_ROUND_UP(pass->height, MYR_PYRAMID_TILE) / 3 * sizeof(float);
    if (size > device->limits.block_size)
        return MYR_FAIL(&device->env, MYR_ERROR_LIMIT,
                        "The depth pyramid outgrows a storage block: use a smaller viewport.");
    MYR_TRY(myr_device_compile(device, 1u << pyramid_program(pass)));
    return myr_buffer_reserve(device, pyramid, size, MYR_DISCARD, "myriad pyramid");
}

void myr_pyramid_build(myr_device *device, const myr_gpu_pass *pass, const myr_buffer *pyramid) {
    bind_storage(device, MYR_BIND_PYRAMID, pyramid->name);
    myr_device_dispatch(device, pyramid_program(pass), pass,
                        MYR_CEIL_DIV(pass->width, MYR_PYRAMID_TILE),
                        MYR_CEIL_DIV(pass->height, MYR_PYRAMID_TILE));
    device->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void myr_move_anchors(myr_device *device, const myr_buffer *records, uint32_t count) {
    device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MYR_BIND_SETS, records->name);
    myr_device_dispatch(device, MYR_PROGRAM_ANCHOR, &(myr_gpu_pass){.set_count = count},
                        MYR_CEIL_DIV(count, MYR_ANCHOR_LANES), 1);
    myr_buffer_barrier(device);
}

void myr_bind_for_host(const myr_device *device, const myr_storage_names *storage) {
    bind_storage(device, device->first_binding, storage->records);
    bind_storage(device, device->first_binding + 1, storage->pages);
    bind_storage(device, device->first_binding + 2, storage->sets);
    bind_storage(device, device->first_binding + 3, storage->results);
}

static GLuint current_program(const GladGLContext *gl, GLenum stage) {
    GLint program = 0, pipeline = 0;
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &program);
    if (!program)
        gl->GetIntegerv(GL_PROGRAM_PIPELINE_BINDING, &pipeline);
    if (pipeline)
        gl->GetProgramPipelineiv((GLuint)pipeline, stage, &program);
    return (GLuint)program;
}

static GLint resource(const GladGLContext *gl, GLuint program, GLenum kind, GLuint index,
                      GLenum property) {
    GLint value = 0;
    gl->GetProgramResourceiv(program, kind, index, 1, &property, 1, NULL, &value);
    return value;
}

static myr_result stride_in(myr_device *device, GLuint program, uint32_t *stride) {
    const GladGLContext *gl = &device->gl;
    const GLuint block =
        program ? gl->GetProgramResourceIndex(program, GL_SHADER_STORAGE_BLOCK, "MyrCustom")
                : GL_INVALID_INDEX;
    const GLint count = block == GL_INVALID_INDEX ? 0
                                                  : resource(gl, program, GL_SHADER_STORAGE_BLOCK,
                                                             block, GL_NUM_ACTIVE_VARIABLES);
    *stride = 0;
    if (count <= 0)
        return MYR_OK;
    /* One member would do, but Mesa writes them all, whatever size it is told. */
    MYR_TRY(MYR_RESERVE(&device->env, &device->members, (size_t)count));
    gl->GetProgramResourceiv(program, GL_SHADER_STORAGE_BLOCK, block, 1,
                             &(const GLenum){GL_ACTIVE_VARIABLES}, count, NULL,
                             device->members.items);
    *stride = (uint32_t)resource(gl, program, GL_BUFFER_VARIABLE, (GLuint)device->members.items[0],
                                 GL_TOP_LEVEL_ARRAY_STRIDE);
    return MYR_OK;
}

myr_result myr_check_custom_stride(myr_device *device, GLenum stage, uint32_t least,
                                   uint32_t most) {
    uint32_t stride = 0;
    const GLuint program = current_program(&device->gl, stage);
    if (!program)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_STATE, "Make your program current first.");
    MYR_TRY(stride_in(device, program, &stride));
    if (stride == 0 || (stride == least && stride == most))
        return MYR_OK;
    return MYR_FAIL(&device->env, MYR_ERROR_CUSTOM_STRIDE,
                    "The shader's custom type has a stride of %u bytes and a set's `custom_size` "
                    "is %u: make them agree, minding that std430 aligns a vec3 to 16.",
                    stride, stride == least ? most : least);
}

myr_result myr_run_host_compute(myr_device *device, const myr_storage_names *storage, uint32_t set,
                                uint32_t custom_size, const uint32_t groups[3]) {
    const GladGLContext *gl = &device->gl;
    for (int axis = 0; axis < 3; axis++)
        if (groups[axis] > device->limits.groups[axis])
            return MYR_FAIL(&device->env, MYR_ERROR_LIMIT,
                            "The driver allows %u work groups on that axis: use larger groups.",
                            device->limits.groups[axis]);
    const GLuint program = current_program(gl, GL_COMPUTE_SHADER);
    const GLint target = program ? gl->GetUniformLocation(program, "myr_target") : -1;
    if (target < 0)
        return MYR_FAIL(&device->env, MYR_ERROR_GL_STATE,
                        "Make current a compute program that uses MYR_GLSL_COMPUTE.");
    MYR_TRY(myr_check_custom_stride(device, GL_COMPUTE_SHADER, custom_size, custom_size));
    myr_host_state state;
    myr_state_save(device, MYR_STATE_HOST_BINDINGS, "myriad dispatch", &state);
    myr_bind_for_host(device, storage);
    gl->ProgramUniform1ui(program, target, set);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    gl->DispatchCompute(groups[0], groups[1], groups[2]);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    device->dispatches++;
    myr_state_restore(device, &state);
    return MYR_OK;
}
