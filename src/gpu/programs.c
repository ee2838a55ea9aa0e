/* Compiles and runs the library's programs, and hands out its GLSL. */
#include "gpu/device.h"

#include "myr_shaders.h"

#include <stdio.h>

enum { FORMAT_TRAITS = (1u << (MYR_FORMAT_MASK + 1)) - 1, PARENT_TRAIT = FORMAT_TRAITS + 1 };

static const struct {
    const char *label, *source, *always, *other;
} passes[] = {
    {"myriad patch", myr_patch_comp, "", ""},
    {"myriad pyramid", myr_pyramid_comp, "", "#define MULTISAMPLED\n"},
    {"myriad anchor", myr_anchor_comp, "", ""},
    {"myriad brush", myr_brush_comp, "", ""},
    {"myriad classify", myr_classify_comp, "", "#define LATE\n"},
    {"myriad classify", myr_classify_comp, "#define ONE_VIEW\n", "#define LATE\n"},
    {"myriad scatter", myr_scatter_comp, "", "#define ATTRIBUTES\n"},
};

void myr_device_delete_programs(const myr_device *device, const GLuint *programs, size_t count) {
    for (size_t i = 0; !device->lost && i < count; i++)
        device->gl.DeleteProgram(programs[i]);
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

void myr_device_admit(myr_device *device, uint32_t set_flags) {
    const uint32_t traits =
        1u << (set_flags & MYR_FORMAT_MASK) | (set_flags & MYR_SET_PARENT ? PARENT_TRAIT : 0);
    if (!(traits & ~device->traits))
        return;
    device->traits |= traits;
    for (myr_program program = MYR_PROGRAM_CLASSIFY; program < MYR_PROGRAMS; program++) {
        if (!device->programs[program])
            continue;
        myr_device_delete_programs(device, &device->programs[program], 1);
        device->programs[program] = 0;
        device->traits = FORMAT_TRAITS | PARENT_TRAIT;
    }
}

static GLuint start_program(const myr_device *device, myr_program program) {
    const uint32_t formats = device->traits & FORMAT_TRAITS;
    const bool culls = program >= MYR_PROGRAM_CLASSIFY;
    char format[32] = "";
    if (culls && formats && !(formats & (formats - 1)))
        (void)snprintf(format, sizeof format, "#define MYR_ONLY_FORMAT %uu\n",
                       myr_lowest_bit(formats));
    return start_linking(
        &device->gl,
        MYR_SOURCES(program & MYR_PROGRAM_LEAN ? "#define LEAN\n" : "",
                    program & MYR_PROGRAM_OTHER ? passes[program / 4].other : "",
                    passes[program / 4].always, format,
                    culls && !(device->traits & PARENT_TRAIT) ? "#define MYR_NO_PARENTS\n" : "",
                    passes[program / 4].source),
        NULL);
}

myr_result myr_device_compile(myr_device *device, uint32_t wanted) {
    uint32_t started = 0;
    for (; wanted; wanted &= wanted - 1) {
        const myr_program program = myr_lowest_bit(wanted);
        if (!device->programs[program]) {
            started |= 1u << program;
            device->programs[program] = start_program(device, program);
        }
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
        const uint32_t binding = device->first_binding;
        device->glsl[kind] = myr_alloc(&device->env, size, 1);
        if (!device->glsl[kind])
            return MYR_ERROR_MEMORY;
        (void)snprintf(device->glsl[kind], size,
                       "\n#define MYR_RECORDS_BINDING %u\n#define MYR_PAGES_BINDING %u\n"
                       "#define MYR_SETS_BINDING %u\n#define MYR_RESULTS_BINDING %u\n"
                       "#define MYR_LOCATION %u\n%s#line 1\n",
                       binding, binding + 1, binding + 2, binding + 3, device->location,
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
