#include "gpu/device.h"

#include "myr_shaders.h"

#include <math.h>
#include <stdio.h>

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
    device->first_location = desc->choose_slots ? desc->first_location : 14;
    MYR_TRY(myr_check_value(&device->env, "first_binding", device->first_binding, 0,
                            get_count(device, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS) -
                                MYR_HOST_BINDINGS));
    return myr_check_value(&device->env, "first_location", device->first_location, 0, 14);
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
    return myr_device_compile(device, 1u << MYR_PROGRAM_PATCH |
                                          1u << (MYR_PROGRAM_CLASSIFY | MYR_PROGRAM_LEAN) |
                                          1u << (MYR_PROGRAM_SCATTER | MYR_PROGRAM_LEAN));
}

void myr_device_delete_programs(const myr_device *device, const GLuint *programs, size_t count) {
    for (size_t i = 0; !device->lost && i < count; i++)
        device->gl.DeleteProgram(programs[i]);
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
    device->gl.DeleteSamplers(1, &device->depth_sampler);
}

static void attach(const GladGLContext *gl, GLuint program, GLenum stage,
                   const char *const *sources) {
    GLsizei count = 0;
    while (sources[count])
        count++;
    const GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, count, sources, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

/* It asks the driver nothing, which lets that work on several programs at once. */
static GLuint start_linking(const GladGLContext *gl, const char *const *first,
                            const char *const *fragment) {
    const GLuint program = gl->CreateProgram();
    attach(gl, program, fragment ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER, first);
    if (fragment)
        attach(gl, program, GL_FRAGMENT_SHADER, fragment);
    gl->LinkProgram(program);
    return program;
}

static myr_result finish_linking(myr_device *device, const char *label, GLuint *program) {
    const GladGLContext *gl = &device->gl;
    GLint linked = GL_FALSE;
    gl->GetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (linked) {
        gl->ObjectLabel(GL_PROGRAM, *program, -1, label);
        return MYR_OK;
    }
    char log[384] = "";
    GLuint shaders[2];
    GLsizei count = 0;
    gl->GetProgramInfoLog(*program, sizeof log, NULL, log);
    gl->GetAttachedShaders(*program, MYR_COUNT_OF(shaders), &count, shaders);
    while (count-- > 0) {
        GLint compiled = GL_FALSE;
        gl->GetShaderiv(shaders[count], GL_COMPILE_STATUS, &compiled);
        if (!compiled)
            gl->GetShaderInfoLog(shaders[count], sizeof log, NULL, log);
    }
    gl->DeleteProgram(*program);
    *program = 0;
    return MYR_FAIL(&device->env, MYR_ERROR_SHADER,
                    "The driver refused `%s`; update it, and report this: %s", label, log);
}

myr_result myr_device_link(myr_device *device, const char *label, const char *const *first,
                           const char *const *fragment, GLuint *program) {
    *program = start_linking(&device->gl, first, fragment);
    return finish_linking(device, label, program);
}

myr_result myr_device_compile(myr_device *device, uint32_t wanted) {
    static const struct {
        const char *label, *source, *other;
    } passes[] = {
        {"myriad patch", myr_patch_comp, ""},
        {"myriad classify", myr_classify_comp, "#define LATE\n"},
        {"myriad scatter", myr_scatter_comp, "#define ATTRIBUTES\n"},
        {"myriad pyramid", myr_pyramid_comp, "#define MULTISAMPLED\n"},
        {"myriad brush", myr_brush_comp, ""},
    };
    uint32_t started = 0;
    for (; wanted; wanted &= wanted - 1) {
        const myr_program program = myr_lowest_bit(wanted);
        if (device->programs[program])
            continue;
        started |= 1u << program;
        device->programs[program] =
            start_linking(&device->gl,
                          MYR_SOURCES(program & MYR_PROGRAM_LEAN ? "#define LEAN\n" : "",
                                      program & MYR_PROGRAM_OTHER ? passes[program / 4].other : "",
                                      passes[program / 4].source),
                          NULL);
    }
    myr_result result = MYR_OK;
    for (; started; started &= started - 1) {
        const myr_program program = myr_lowest_bit(started);
        if (finish_linking(device, passes[program / 4].label, &device->programs[program]) != MYR_OK)
            result = MYR_ERROR_SHADER;
    }
    return result;
}

myr_result myr_device_glsl(myr_device *device, myr_glsl_kind kind, const char **text) {
    static const char *const sources[] = {myr_vertex_glsl, myr_fragment_glsl, myr_compute_glsl};
    if ((size_t)kind >= MYR_COUNT_OF(sources))
        return MYR_FAIL(&device->env, MYR_ERROR_ARGUMENT, "`kind` must be a myr_glsl_kind.");
    if (kind == MYR_GLSL_VERTEX && device->limits.vertex_blocks < MYR_HOST_BINDINGS)
        return MYR_FAIL(&device->env, MYR_ERROR_VERTEX_STORAGE,
                        "The driver gives a vertex shader %u storage blocks and the GLSL needs %u: "
                        "use attribute mode, with myr_view_desc.attributes.",
                        device->limits.vertex_blocks, MYR_HOST_BINDINGS);
    if (!device->glsl[kind]) {
        const size_t size = strlen(sources[kind]) + 512;
        const uint32_t binding = device->first_binding, location = device->first_location;
        device->glsl[kind] = myr_alloc(&device->env, size, 1);
        if (!device->glsl[kind])
            return MYR_ERROR_MEMORY;
        (void)snprintf(device->glsl[kind], size,
                       "\n#define MYR_RECORDS_BINDING %u\n#define MYR_PAGES_BINDING %u\n"
                       "#define MYR_SETS_BINDING %u\n#define MYR_RESULTS_BINDING %u\n"
                       "#define MYR_FIRST_LOCATION %u\n#define MYR_SECOND_LOCATION %u\n%s#line 1\n",
                       binding, binding + 1, binding + 2, binding + 3, location, location + 1,
                       sources[kind]);
    }
    *text = device->glsl[kind];
    return MYR_OK;
}

void myr_device_dispatch(myr_device *device, myr_program program, const myr_gpu_pass *pass,
                         uint32_t groups_x, uint32_t groups_y) {
    GLuint words[MYR_PASS_WORDS];
    _Static_assert(sizeof words == sizeof *pass, "MYR_PASS_WORDS counts the fields");
    memcpy(words, pass, sizeof words);
    device->gl.UseProgram(device->programs[program]);
    device->gl.Uniform1uiv(0, MYR_PASS_WORDS, words);
    device->gl.DispatchCompute(groups_x, groups_y, 1);
    device->dispatches++;
}
