#include "support/spy.h"

#include "common/headless.h"

enum { LEAST_BLOCK = 1 << 24, LEAST_GROUPS = 65535, MOST_NAMES = 1 << 16 };

spy_state spy;

/* For each buffer, the barrier bits not issued since a shader last wrote it. */
static GLbitfield unordered[MOST_NAMES];
static GLuint highest_written;

void spy_reset(void) {
    spy = (spy_state){.fail_after = -1};
    memset(unordered, 0, sizeof unordered);
}

static bool allocation_fails(void) {
    spy.allocations++;
    return spy.fail_after >= 0 && spy.fail_after-- == 0;
}

void *spy_reallocate(void *user, void *memory, size_t size) {
    (void)user;
    if (size == 0) {
        spy.live_blocks--;
        free(memory);
        return NULL;
    }
    if (allocation_fails())
        return NULL;
    spy.live_blocks += memory == NULL;
    return realloc(memory, size);
}

static void require(bool holds, const char *rule) {
    if (!holds && !spy.violation)
        spy.violation = rule;
}

static GLuint bound(GLenum binding) {
    GLint name = 0;
    glGetIntegerv(binding, &name);
    return (GLuint)name;
}

static GLuint bound_at(GLenum binding, GLuint index) {
    GLint name = 0;
    glGetIntegeri_v(binding, index, &name);
    return (GLuint)name;
}

static void require_ordered(GLuint buffer, GLbitfield bit, const char *rule) {
    require(!(unordered[buffer % MOST_NAMES] & bit), rule);
}

static void require_storage_ordered(void) {
    for (GLuint binding = 0; binding < 8; binding++)
        require_ordered(bound_at(GL_SHADER_STORAGE_BUFFER_BINDING, binding),
                        GL_SHADER_STORAGE_BARRIER_BIT, "a shader read with no storage barrier");
}

static void require_update_ordered(GLenum target) {
    require_ordered(bound(target), GL_BUFFER_UPDATE_BARRIER_BIT,
                    "an update with no update barrier");
}

/* The bindings that the current program writes, known by its debug label. */
static unsigned written_bindings(void) {
    char label[64] = "";
    glGetObjectLabel(GL_PROGRAM, bound(GL_CURRENT_PROGRAM), sizeof label, NULL, label);
    if (strstr(label, "trample") || strstr(label, "brush"))
        return 0;
    if (strstr(label, "patch"))
        return 0x01;
    if (strstr(label, "anchor"))
        return 0x04;
    if (strstr(label, "classify"))
        return 0x70;
    if (strstr(label, "scatter"))
        return 0xa0;
    return strstr(label, "pyramid") ? 0x80 : 0x30;
}

static void require_blocks_backed(void) {
    const GLuint program = bound(GL_CURRENT_PROGRAM);
    GLint count = 0, binding = 0;
    if (program)
        glGetProgramInterfaceiv(program, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &count);
    for (GLuint block = 0; block < (GLuint)count; block++) {
        glGetProgramResourceiv(program, GL_SHADER_STORAGE_BLOCK, block, 1,
                               &(const GLenum){GL_BUFFER_BINDING}, 1, NULL, &binding);
        require(bound_at(GL_SHADER_STORAGE_BUFFER_BINDING, (GLuint)binding) != 0,
                "a storage block with no buffer");
    }
}

static void require_samplers_backed(void) {
    const GLuint program = bound(GL_CURRENT_PROGRAM), active = bound(GL_ACTIVE_TEXTURE);
    GLint count = 0, unit = 0, facts[2];
    if (program)
        glGetProgramInterfaceiv(program, GL_UNIFORM, GL_ACTIVE_RESOURCES, &count);
    for (GLuint uniform = 0; uniform < (GLuint)count; uniform++) {
        glGetProgramResourceiv(program, GL_UNIFORM, uniform, 2,
                               (const GLenum[]){GL_TYPE, GL_LOCATION}, 2, NULL, facts);
        if (facts[0] != GL_SAMPLER_2D)
            continue;
        glGetUniformiv(program, facts[1], &unit);
        glActiveTexture(GL_TEXTURE0 + (GLuint)unit);
        require(bound(GL_TEXTURE_BINDING_2D) != 0, "a sampler with no texture");
        glActiveTexture(active);
    }
}

static void GLAD_API_PTR dispatch(GLuint x, GLuint y, GLuint z) {
    spy.dispatches++;
    require(x <= LEAST_GROUPS && y <= LEAST_GROUPS, "a dispatch past the guaranteed size");
    require_blocks_backed();
    require_samplers_backed();
    require_storage_ordered();
    for (GLuint binding = 0, written = written_bindings(); binding < 8; binding++) {
        const GLuint name = bound_at(GL_SHADER_STORAGE_BUFFER_BINDING, binding) % MOST_NAMES;
        if (name && written >> binding & 1u)
            unordered[name] = GL_ALL_BARRIER_BITS;
        highest_written = name > highest_written ? name : highest_written;
    }
    glDispatchCompute(x, y, z);
}

static void GLAD_API_PTR barrier(GLbitfield bits) {
    for (GLuint name = 0; name <= highest_written; name++)
        unordered[name] &= ~bits;
    glMemoryBarrier(bits);
}

static void GLAD_API_PTR multi_draw(GLenum mode, GLenum type, const void *at, GLsizei count,
                                    GLsizei stride) {
    spy.multi_draws++;
    require(count > 0, "a multi-draw of nothing");
    require_samplers_backed();
    require_storage_ordered();
    require_ordered(bound(GL_DRAW_INDIRECT_BUFFER_BINDING),
                    GL_COMMAND_BARRIER_BIT | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT,
                    "a draw with no command or attribute barrier");
    glMultiDrawElementsIndirect(mode, type, at, count, stride);
}

static void GLAD_API_PTR buffer_data(GLenum target, GLsizeiptr size, const void *data,
                                     GLenum usage) {
    require(!spy.least_limits || size <= LEAST_BLOCK, "a buffer past the guaranteed block size");
    unordered[bound(target) % MOST_NAMES] = 0;
    if (!allocation_fails())
        glBufferData(target, size, data, usage);
}

static void GLAD_API_PTR sub_data(GLenum target, GLintptr offset, GLsizeiptr size,
                                  const void *data) {
    spy.uploads++;
    if (target != GL_UNIFORM_BUFFER)
        require_update_ordered(target == GL_SHADER_STORAGE_BUFFER ? GL_SHADER_STORAGE_BUFFER_BINDING
                                                                  : target);
    glBufferSubData(target, offset, size, data);
}

static void GLAD_API_PTR copy_data(GLenum from, GLenum to, GLintptr a, GLintptr b,
                                   GLsizeiptr size) {
    require_update_ordered(from);
    require_update_ordered(to);
    glCopyBufferSubData(from, to, a, b, size);
}

static void GLAD_API_PTR clear_data(GLenum target, GLenum internal, GLintptr offset,
                                    GLsizeiptr size, GLenum format, GLenum type, const void *data) {
    require_update_ordered(target);
    glClearBufferSubData(target, internal, offset, size, format, type, data);
}

static void GLAD_API_PTR get_data(GLenum target, GLintptr offset, GLsizeiptr size, void *data) {
    spy.read_backs++;
    require_update_ordered(target);
    glGetBufferSubData(target, offset, size, data);
}

static GLenum GLAD_API_PTR wait_sync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
    spy.waits += timeout > 0;
    return glClientWaitSync(sync, flags, timeout);
}

static void GLAD_API_PTR finish(void) {
    spy.waits++;
    glFinish();
}

static void GLAD_API_PTR link_program(GLuint program) {
    spy.links++;
    if (!spy.refuses_programs)
        glLinkProgram(program);
}

static void GLAD_API_PTR get_integer64(GLenum name, GLint64 *value) {
    glGetInteger64v(name, value);
    if (spy.least_limits && name == GL_MAX_SHADER_STORAGE_BLOCK_SIZE)
        *value = LEAST_BLOCK;
}

static void GLAD_API_PTR get_indexed(GLenum name, GLuint index, GLint *value) {
    glGetIntegeri_v(name, index, value);
    if (spy.least_limits && name == GL_MAX_COMPUTE_WORK_GROUP_COUNT)
        *value = LEAST_GROUPS;
}

static void GLAD_API_PTR get_integer(GLenum name, GLint *value) {
    glGetIntegerv(name, value);
    if (spy.no_vertex_storage && name == GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS)
        *value = 0;
    if (spy.least_limits && name == GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS)
        *value = 8;
}

static const GLubyte *GLAD_API_PTR get_string(GLenum name) {
    return spy.version && name == GL_VERSION ? (const GLubyte *)spy.version : glGetString(name);
}

myr_proc spy_get_proc(const char *name) {
    static const struct {
        const char *name;
        myr_proc function;
    } wrappers[] = {
        {"glDispatchCompute", (myr_proc)dispatch},
        {"glMemoryBarrier", (myr_proc)barrier},
        {"glBufferData", (myr_proc)buffer_data},
        {"glBufferSubData", (myr_proc)sub_data},
        {"glCopyBufferSubData", (myr_proc)copy_data},
        {"glClearBufferSubData", (myr_proc)clear_data},
        {"glGetBufferSubData", (myr_proc)get_data},
        {"glClientWaitSync", (myr_proc)wait_sync},
        {"glFinish", (myr_proc)finish},
        {"glLinkProgram", (myr_proc)link_program},
        {"glGetInteger64v", (myr_proc)get_integer64},
        {"glGetIntegerv", (myr_proc)get_integer},
        {"glGetIntegeri_v", (myr_proc)get_indexed},
        {"glGetString", (myr_proc)get_string},
        {"glMultiDrawElementsIndirect", (myr_proc)multi_draw},
    };
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (strcmp(name, wrappers[i].name) == 0)
            return wrappers[i].function;
    return headless_get_proc(name);
}
