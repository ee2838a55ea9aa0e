/* Living in someone else's GL context. */
#include "groups.h"
#include "support/rig.h"

#include <myriad/grass.h>

typedef struct snapshot {
    GLint64 values[160];
} snapshot;

static snapshot take_snapshot(void) {
    static const GLenum plain[] = {GL_CURRENT_PROGRAM,
                                   GL_VERTEX_ARRAY_BINDING,
                                   GL_ARRAY_BUFFER_BINDING,
                                   GL_ELEMENT_ARRAY_BUFFER_BINDING,
                                   GL_COPY_READ_BUFFER_BINDING,
                                   GL_COPY_WRITE_BUFFER_BINDING,
                                   GL_DRAW_INDIRECT_BUFFER_BINDING,
                                   GL_DISPATCH_INDIRECT_BUFFER_BINDING,
                                   GL_SHADER_STORAGE_BUFFER_BINDING,
                                   GL_UNIFORM_BUFFER_BINDING,
                                   GL_PIXEL_PACK_BUFFER_BINDING,
                                   GL_PIXEL_UNPACK_BUFFER_BINDING,
                                   GL_ACTIVE_TEXTURE,
                                   GL_FRONT_FACE,
                                   GL_PRIMITIVE_RESTART,
                                   GL_UNPACK_ALIGNMENT,
                                   GL_UNPACK_ROW_LENGTH,
                                   GL_DRAW_FRAMEBUFFER_BINDING,
                                   GL_READ_FRAMEBUFFER_BINDING,
                                   GL_DEBUG_GROUP_STACK_DEPTH,
                                   GL_CULL_FACE,
                                   GL_DEPTH_TEST};
    static const GLenum indexed[] = {
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
        GL_SHADER_STORAGE_BUFFER_SIZE,    GL_UNIFORM_BUFFER_BINDING,
        GL_UNIFORM_BUFFER_START,          GL_UNIFORM_BUFFER_SIZE};
    static const GLenum by_unit[] = {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
                                     GL_SAMPLER_BINDING};
    snapshot taken = {{0}};
    GLint64 *next = taken.values;
    GLint unit = 0;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        glGetInteger64v(plain[i], next++);
    for (GLuint i = 0; i < 8 * COUNT_OF(indexed); i++)
        glGetInteger64i_v(indexed[i / 8], i % 8, next++);
    if (GLAD_GL_ARB_query_buffer_object)
        glGetInteger64v(GL_QUERY_BUFFER_BINDING, next++);
    glGetIntegerv(GL_ACTIVE_TEXTURE, &unit);
    for (GLuint i = 0; i < 4 * COUNT_OF(by_unit); i++) {
        glActiveTexture(GL_TEXTURE0 + i % 4);
        glGetInteger64v(by_unit[i / 4], next++);
    }
    glActiveTexture((GLenum)unit);
    return taken;
}

typedef struct oddities {
    GLuint buffer, array, sampler, texture;
} oddities;

static void bind_everywhere(GLuint buffer) {
    static const GLenum targets[] = {
        GL_ARRAY_BUFFER,         GL_COPY_READ_BUFFER,         GL_COPY_WRITE_BUFFER,
        GL_DRAW_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER, GL_PIXEL_PACK_BUFFER,
        GL_PIXEL_UNPACK_BUFFER,  GL_ELEMENT_ARRAY_BUFFER};
    for (GLuint i = 0; i < 8; i++) {
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, i, buffer, (GLintptr)256 * i, 64);
        glBindBufferRange(GL_UNIFORM_BUFFER, i, buffer, 256, 32);
    }
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, buffer);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, 0);
    glBindBuffer(GL_UNIFORM_BUFFER, 0);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        glBindBuffer(targets[i], buffer);
    if (GLAD_GL_ARB_query_buffer_object)
        glBindBuffer(GL_QUERY_BUFFER, buffer);
}

static oddities make_state_odd(void) {
    oddities odd = {buffer_create(4096, NULL)};
    glGenVertexArrays(1, &odd.array);
    glBindVertexArray(odd.array);
    bind_everywhere(odd.buffer);
    glGenSamplers(1, &odd.sampler);
    glSamplerParameteri(odd.sampler, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindSampler(0, odd.sampler);
    glBindTexture(GL_TEXTURE_2D, rig.surface.depth);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenTextures(1, &odd.texture);
    glBindTexture(GL_TEXTURE_2D, odd.texture);
    glActiveTexture(GL_TEXTURE3);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 17);
    glEnable(GL_PRIMITIVE_RESTART);
    glPrimitiveRestartIndex(1);
    glFrontFace(GL_CW);
    glCullFace(GL_FRONT);
    return odd;
}

static void make_state_plain(const oddities *odd) {
    glDeleteBuffers(1, &odd->buffer);
    glDeleteVertexArrays(1, &odd->array);
    glDeleteSamplers(1, &odd->sampler);
    glDeleteTextures(1, &odd->texture);
    glActiveTexture(GL_TEXTURE0);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glDisable(GL_PRIMITIVE_RESTART);
    glFrontFace(GL_CCW);
    glCullFace(GL_BACK);
}

#define UNNOTICED(call)                                                                            \
    do {                                                                                           \
        const snapshot before = take_snapshot();                                                   \
        call;                                                                                      \
        const snapshot after = take_snapshot();                                                    \
        assert_memory_equal(&before, &after, sizeof before);                                       \
    } while (0)

static void draw_frames_unnoticed(void) {
    eye from = standard_eye();
    from.camera.occlusion = true;
    const myr_camera camera = camera_of(&from);
    glUseProgram(rig.solid);
    glUniformMatrix4fv(0, 1, GL_FALSE, camera.view_matrix);
    glUniformMatrix4fv(1, 1, GL_FALSE, camera.projection);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    for (int frame = 0; frame < 3; frame++) {
        target_begin(&rig.surface, (const float[4]){0}, 1);
        UNNOTICED(OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true})));
        UNNOTICED(OK(myr_cull(rig.myr, &camera, 1)));
        UNNOTICED(OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view, 0, MYR_PHASE_EARLY})));
        UNNOTICED(OK(myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth})));
        UNNOTICED(OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view, 0, MYR_PHASE_LATE})));
        UNNOTICED(OK(myr_draw_calls(rig.myr, &(myr_draw_desc){rig.view}, NULL, 0, &(size_t){0})));
    }
}

static void grow_grass_unnoticed(void) {
    uint8_t texels[3][3] = {{255, 255, 255}, {255, 99, 255}, {255, 255, 255}};
    const myr_map map = {texels, 3, 3, {{-9, -9}, {9, 9}}, MYR_TEXEL_UINT8};
    const myr_grass_desc desc = {MYR_GRASS_CROSSES, .distance = 20, .dense_distance = 9,
                                 .endless = true, .rules = {.density = 1, .density_map = map}};
    eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    myr_grass *grass = NULL;
    UNNOTICED(OK(myr_grass_create(rig.myr, &desc, &grass)));
    UNNOTICED(OK(myr_grass_refresh(grass, map.area)));
    OK(myr_frame_begin(rig.myr, NULL));
    UNNOTICED(OK(myr_grass_update(grass, &(myr_grass_frame){0})));
    OK(myr_cull(rig.myr, &camera, 1));
    UNNOTICED(OK(
        myr_grass_draw(grass, &(myr_grass_draw_desc){rig.view, 0, camera.projection,
                                                     &(myr_grass_light){.sky_color = {1, 1, 1}}})));
    UNNOTICED(myr_grass_destroy(grass));
}

/* Returns how many were drawn in the last frame. */
static uint64_t live_unnoticed(void) {
    thing *things = random_things(&(rng){1}, 3000, 12);
    myr_model model;
    myr_view_counters counters;
    for (int i = 0; i < 3000; i += 2)
        things[i].scale *= -1;
    UNNOTICED(rig_reopen((myr_context_desc){0}));
    UNNOTICED(model = box_model(0.3f, 0.3f, 0.3f));
    UNNOTICED(add_things(set_of(model, MYR_FORMAT_FULL), things, 3000));
    free(things);
    draw_frames_unnoticed();
    UNNOTICED(counters = counters_of(rig.view));
    grow_grass_unnoticed();
    UNNOTICED(rig_reopen((myr_context_desc){0}));
    return counters.drawn;
}

TEST(odd_state_changes_nothing_and_is_left_alone) {
    const uint64_t drawn = live_unnoticed();
    uint8_t *expected = target_read_color(&rig.surface);
    const oddities odd = make_state_odd();
    const uint64_t drawn_oddly = live_unnoticed();
    make_state_plain(&odd);
    uint8_t *found = target_read_color(&rig.surface);
    assert_in_range(drawn, 50, 1000);
    assert_int_equal(drawn_oddly, drawn);
    assert_memory_equal(found, expected, (size_t)4 * 64 * 64);
    free(expected);
    free(found);
}

TEST(a_deleted_current_program_raises_no_error) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -10);
    const GLuint doomed =
        program_create(SOURCES("void main() {}"), SOURCES("void main() {}"), NULL);
    glUseProgram(doomed);
    glDeleteProgram(doomed);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

TEST(a_host_that_tracks_state_gets_the_same_picture) {
    size_t covered[2];
    for (int tracks = 0; tracks < 2; tracks++) {
        rig_reopen((myr_context_desc){.host_tracks_state = tracks});
        add_at(set_of(box_model(1, 1, 1), MYR_FORMAT_FULL), 0, 0, -5);
        const eye from = standard_eye();
        covered[tracks] = covered_pixels(&from);
    }
    assert_int_equal(covered[0], 16 * 16);
    assert_int_equal(covered[1], 16 * 16);
}

TEST(two_contexts_side_by_side) {
    const myr_set first_set = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    add_at(first_set, 1, 0, -10);
    const eye first_eye = standard_eye();
    myr_context *first = rig.myr;
    see(&first_eye);
    rig.myr = NULL;
    rig_reopen((myr_context_desc){0});
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_COMPACT), 2, 0, -10);
    FAILS(HANDLE, myr_set_show(rig.myr, first_set, false));
    const eye second_eye = standard_eye();
    assert_int_equal(see(&second_eye), 1);
    assert_near(rig.seen[0].position[0], 2, 0);
    myr_context_destroy(rig.myr);
    rig.myr = first;
    assert_int_equal(capture((myr_draw_desc){first_eye.camera.view}), 1);
    assert_near(rig.seen[0].position[0], 1, 0);
}

/* It is abandoned with another GL context current, where its names mean other things. */
TEST(teardown_after_the_gl_context_is_lost) {
    myr_context *kept = rig.myr;
    const long blocks = spy.live_blocks;
    const headless doomed = headless_open(true);
    rig.myr = NULL;
    rig_reopen((myr_context_desc){0});
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -10);
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    OK(myr_cull(rig.myr, &camera, 1));
    OK(myr_frame_begin(rig.myr, NULL));
    myr_grass *grass = NULL;
    OK(myr_grass_create(rig.myr, &(myr_grass_desc){MYR_GRASS_CROSSES}, &grass));
    headless_close(doomed);
    headless_make_current(rig.gl);
    myr_grass_abandon(grass);
    myr_context_abandon(rig.myr);
    assert_int_equal(spy.live_blocks, blocks);
    rig.myr = kept;
    rig.view = new_view();
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -10);
    const eye again = standard_eye();
    assert_int_equal(see(&again), 1);
}

TEST(objects_carry_debug_labels) {
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -10);
    const eye from = standard_eye();
    myr_draw_call call;
    char label[64];
    see(&from);
    OK(myr_draw_calls(rig.myr, &(myr_draw_desc){rig.view}, &call, 1, &(size_t){0}));
    glGetObjectLabel(GL_BUFFER, call.storage_buffers[0], sizeof label, NULL, label);
    assert_string_equal(label, "myriad records");
    glGetObjectLabel(GL_VERTEX_ARRAY, call.vertex_array, sizeof label, NULL, label);
    assert_string_equal(label, "myriad geometry");
}

int test_host(void) {
    const struct CMUnitTest host[] = {
        RIGGED(odd_state_changes_nothing_and_is_left_alone),
        RIGGED(a_deleted_current_program_raises_no_error),
        RIGGED(a_host_that_tracks_state_gets_the_same_picture),
        RIGGED(two_contexts_side_by_side),
        RIGGED(teardown_after_the_gl_context_is_lost),
        RIGGED(objects_carry_debug_labels),
    };
    return cmocka_run_group_tests(host, NULL, NULL);
}
