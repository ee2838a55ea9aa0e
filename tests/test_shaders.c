/* What the host's vertex shader receives, and where geometry may come from. */
#include "groups.h"
#include "support/rig.h"

static void assert_vector(const float *found, const float *expected, int size, double tolerance) {
    for (int k = 0; k < size; k++)
        assert_near(found[k], expected[k], tolerance);
}

static void assert_transformed(const sighting *seen, mat4 matrix, double tolerance) {
    mat4 inverse;
    vec3 expected;
    glm_mat4_mulv3(matrix, (vec3){1, 2, 3}, 1, expected);
    assert_vector(seen->position, expected, 3, 20 * tolerance);
    glm_mat4_inv(matrix, inverse);
    glm_mat4_transpose(inverse);
    glm_mat4_mulv3(inverse, (vec3){1, 1, 0}, 0, expected);
    glm_vec3_normalize(expected);
    assert_vector(seen->normal, expected, 3, tolerance);
    glm_mat4_mulv3(matrix, (vec3){1, -1, 0}, 0, expected);
    glm_vec3_normalize(expected);
    assert_vector(seen->tangent, expected, 3, tolerance);
    assert_near(seen->mirror, glm_signf(glm_mat4_det(matrix)), 0);
    assert_near(seen->tangent[3], seen->mirror, 0);
}

TEST(every_format_delivers_its_transform_colour_and_numbers) {
    enum { COUNT = 300 };
    static mat4 matrices[COUNT];
    const myr_attribute position = {0, 3, (const float[]){1, 2, 3, 0, 0, 0, 1, 0, 0}};
    const myr_lod lod = {&(myr_part){.index_count = 3, .number = 77}, 1};
    myr_model model;
    OK(myr_model_create(rig.myr, &(myr_model_desc){{&position, 1, 3}, &lod, 1}, &model));
    thing *things = random_things(&(rng){1}, COUNT, 30);
    eye from = standard_eye();
    from.camera.no_culling = true;
    for (int variant = 0; variant < 8; variant++) {
        const myr_format format = (myr_format)(variant % 4);
        const bool has_parent = variant >= 4;
        for (int i = 0; i < COUNT; i++) {
            const float *q = things[i].rotation, size = things[i].scale;
            glm_quat_mat4((versor){q[0], q[1], q[2], q[3]}, matrices[i]);
            glm_scale(matrices[i],
                      (vec3){i % 3 ? size : -size, size, format == MYR_FORMAT_COMPACT ? size : 1});
            glm_vec3_muladds(matrices[i][0], format == MYR_FORMAT_AFFINE ? 0.5f : 0,
                             matrices[i][1]);
            glm_vec3_copy(things[i].position, matrices[i][3]);
        }
        myr_set set;
        OK(myr_set_create(rig.myr, &(myr_set_desc){model, {format}, {.number = 42}}, &set));
        OK(myr_set_add(rig.myr, set,
                       &(myr_instances){COUNT, .matrices = {matrices},
                                        .colors = {things->color, sizeof *things}},
                       NULL));
        const double parent[16] = {0, 0, 1, 0, 0.5, 1, 0, 0, 1, 0, 0, 0, 3, 2, 1, 1};
        mat4 placed = GLM_MAT4_IDENTITY_INIT;
        for (int i = 0; has_parent && i < 16; i++)
            placed[i / 4][i % 4] = (float)parent[i];
        for (int i = 0; i < COUNT; i++)
            glm_mat4_mul(placed, matrices[i], matrices[i]);
        OK(myr_set_parent(rig.myr, set, has_parent ? parent : NULL, false));
        assert_int_equal(see(&from), COUNT);
        for (const sighting *seen = rig.seen; seen < rig.seen + COUNT; seen++) {
            assert_transformed(seen, matrices[seen->id],
                               format == MYR_FORMAT_COMPACT ? 6e-3 : 2e-5);
            for (int k = 0; k < 4; k++)
                assert_near(seen->color[k] * 255, things[seen->id].color[k], 1e-3);
            assert_true(seen->set_number == 42 && seen->part_number == 77 && seen->fade == 1);
        }
        OK(myr_set_destroy(rig.myr, set));
    }
    free(things);
}

/* The figures of docs/scenes.md. */
TEST(stored_values_are_within_their_documented_error) {
    enum { COUNT = 20000 };
    static myr_instance_state states[COUNT];
    static const double position_error[] = {0, 1.0 / 512}, degrees[] = {0.0005, 0.28},
                        scale_error[] = {0, 0.002};
    thing *things = random_things(&(rng){2}, COUNT, 3000);
    for (myr_format format = MYR_FORMAT_FULL; format <= MYR_FORMAT_COMPACT; format++) {
        const myr_set set = set_of(marker_model(unit_box), format);
        add_things(set, things, COUNT);
        OK(myr_frame_begin(rig.myr, NULL));
        OK(myr_set_read(rig.myr, set, NULL, COUNT, states, NULL));
        for (int i = 0; i < COUNT; i++) {
            double apart[2] = {0};
            for (int k = 0; k < 4; k++) {
                apart[0] = hypot(apart[0], (double)states[i].rotation[k] - things[i].rotation[k]);
                apart[1] = hypot(apart[1], (double)states[i].rotation[k] + things[i].rotation[k]);
                assert_near(states[i].position[k % 3], things[i].position[k % 3],
                            position_error[format]);
            }
            assert_near(2 * fmin(apart[0], apart[1]) * 180 / GLM_PI, 0, degrees[format]);
            assert_near(states[i].scale[1] / things[i].scale, 1, scale_error[format]);
        }
    }
    free(things);
}

/* Quarter and half turns zero some of a quaternion, and a tiny scale hides an axis. */
TEST(a_matrix_reads_back_however_it_turns_mirrors_or_flattens) {
    enum { COUNT = 6000 };
    static mat4 matrices[COUNT];
    static myr_instance_state states[COUNT];
    static const float parts[] = {0, 0, 1, -1, 1e-4f, 0.3f},
                       scales[] = {1, 1, -2, 1e-6f, 3e5f, 0, 1e-15f, 1e-21f, 3e-23f};
    rng random = {9};
    for (size_t i = 0; i < COUNT; i++) {
        versor turn;
        vec3 scale;
        for (size_t k = 0; k < 4; k++)
            turn[k] = k == i % 4 ? 1 : parts[random_bits(&random) % COUNT_OF(parts)];
        for (size_t k = 0; k < 3; k++)
            scale[k] = scales[random_bits(&random) % COUNT_OF(scales)];
        glm_quat_normalize(turn);
        glm_quat_mat4(turn, matrices[i]);
        glm_scale(matrices[i], scale);
    }
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format += format ? 1u : 2u) {
        const myr_set set = set_of(marker_model(unit_box), format);
        OK(myr_set_add(rig.myr, set, &(myr_instances){COUNT, .matrices = {matrices}}, NULL));
        OK(myr_set_read(rig.myr, set, NULL, COUNT, states, NULL));
        for (size_t i = 0; i < COUNT; i++) {
            mat4 composed;
            glm_quat_mat4(memcpy((versor){0}, states[i].rotation, sizeof(versor)), composed);
            glm_scale(composed, states[i].scale);
            for (size_t c = 0; c < 3; c++) {
                const double tolerance = 1e-5 * glm_vec3_norm(matrices[i][c]) + 1e-16;
                assert_vector(states[i].basis + 3 * c, matrices[i][c], 3, tolerance);
                assert_vector(composed[c], matrices[i][c], 3, tolerance);
            }
        }
    }
}

static void assert_two_parts_of_a_strip(const myr_model_desc *desc) {
    myr_model model;
    OK(myr_model_create(rig.myr, desc, &model));
    const myr_set set = set_of(model, MYR_FORMAT_FULL);
    for (int i = 0; i < 300; i++)
        add_at(set, 0, (float)i / 64, -50);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 600);
    for (const sighting *seen = rig.seen; seen < rig.seen + 600; seen++) {
        assert_int_equal(seen->vertex, seen->part_number);
        assert_near(seen->position[0], seen->part_number, 0);
        assert_near(seen->position[1], seen->id / 64.0, 0);
        assert_int_equal(times_seen(seen->id), 2);
    }
    OK(myr_set_destroy(rig.myr, set));
}

/* Vertex v is at x = v. The second part's base vertex is negative. */
TEST(parts_keep_their_ranges_in_arrays_and_in_host_buffers) {
    const float strip[8][4] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
    const uint16_t indices[] = {0, 0, 0, 1, 0, 2, 9, 8, 10};
    const myr_part parts[] = {{3, 3, 2, .number = 3}, {6, 3, -3, .number = 6}};
    const myr_lod lod = {parts, 2};
    const myr_attribute copied = {0, 3, strip, sizeof *strip};
    assert_two_parts_of_a_strip(
        &(myr_model_desc){{&copied, 1, 8, indices, 9, .short_indices = true}, &lod, 1});

    const GLuint buffers[] = {buffer_create(sizeof strip, strip),
                              buffer_create(sizeof indices, indices)};
    const myr_attribute theirs = {0, 3, .stride = sizeof *strip, .buffer = buffers[0]};
    assert_two_parts_of_a_strip(
        &(myr_model_desc){{&theirs, 1, .index_buffer = buffers[1], .short_indices = true},
                          &lod,
                          1,
                          .bounds = &(myr_bounds){{0}, {7, 0, 0}}});
    glDeleteBuffers(2, buffers);
}

TEST(a_model_may_be_only_a_vertex_count) {
    myr_model model;
    OK(myr_model_create(rig.myr, &(myr_model_desc){{.vertex_count = 9}, .bounds = &unit_box},
                        &model));
    const myr_set set = set_of(model, MYR_FORMAT_FULL);
    for (int i = 0; i < 100; i++)
        add_at(set, 0, 0, -10);
    const eye from = standard_eye();
    assert_int_equal(see(&from), 300);
    for (uint32_t i = 0; i < 300; i++)
        assert_int_equal(rig.seen[i].vertex, i % 3 * 3);
}

/* Runs a program whose one output is a vec4 and returns each triangle's first. */
static myr_result capture_colors(GLuint program, myr_view view, size_t count, vec4 *colors) {
    const GLuint buffer = buffer_create(3 * count * sizeof(vec4), NULL);
    glUseProgram(program);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBeginTransformFeedback(GL_TRIANGLES);
    const myr_result result = myr_draw(rig.myr, &(myr_draw_desc){view});
    glEndTransformFeedback();
    for (size_t i = 0; i < count; i++)
        glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, (GLintptr)(3 * i * sizeof(vec4)),
                           sizeof(vec4), colors[i]);
    glDeleteBuffers(1, &buffer);
    return result;
}

static GLuint custom_reader(const char *members) {
    return program_create(
        SOURCES(glsl_of(rig.myr, MYR_GLSL_VERTEX), "struct Mine {", members,
                "};\nMYR_DECLARE_CUSTOM(Mine);\nout vec4 value;\n"
                "void main() { MyrInstance i = myr_instance();\n"
                "  value = vec4(myr_custom(i).a, myr_custom(i).b[0], myr_custom(i).b[2], i.id); }"),
        NULL, SOURCES("value"));
}

TEST(custom_data_follows_its_instance_and_its_stride_is_checked) {
    enum { COUNT = 700 };
    static float custom[COUNT][5];
    static vec4 values[4 * COUNT];
    thing *things = random_things(&(rng){3}, COUNT, 30);
    myr_instances instances = things_as_instances(things, COUNT);
    instances.custom.data = custom;
    for (int i = 0; i < COUNT * 5; i++)
        custom[i / 5][i % 5] = (float)i;
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        myr_set set;
        OK(myr_set_create(
            rig.myr,
            &(myr_set_desc){marker_model(unit_box), {format, .custom_size = sizeof *custom}},
            &set));
        OK(myr_set_add(rig.myr, set, &instances, NULL));
    }
    free(things);
    eye from = standard_eye();
    from.camera.no_culling = true;
    see(&from);
    const GLuint right = custom_reader("float a; float b[4];"),
                 wrong = custom_reader("float a; vec4 b;");
    OK(capture_colors(right, rig.view, COUNT_OF(values), values));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_vector(values[i],
                      (vec3){5 * values[i][3], 5 * values[i][3] + 1, 5 * values[i][3] + 3}, 3, 0);
    FAILS(CUSTOM_STRIDE, capture_colors(wrong, rig.view, 1, values));
    assert_non_null(strstr(myr_last_error(rig.myr), "32"));
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, 0);
    see(&from);
    FAILS(CUSTOM_STRIDE, capture_colors(right, rig.view, 1, values));
    glDeleteProgram(right);
    glDeleteProgram(wrong);
}

static void assert_motion(double origin, float previous, float present) {
    eye from = standard_eye();
    from.camera.no_culling = true;
    const myr_camera camera = camera_of(&from);
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){{origin}}));
    OK(myr_cull(rig.myr, &camera, 1));
    assert_int_equal(capture((myr_draw_desc){rig.view}), 1);
    assert_near(rig.seen[0].previous[0], previous, 0);
    assert_near(rig.seen[0].position[0], present, 0);
}

TEST(previous_transforms_follow_moves_parents_and_the_origin) {
    double parent[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100, 0, 0, 1};
    for (myr_format format = 0; format <= MYR_FORMAT_PLAIN; format++) {
        myr_set set;
        OK(myr_frame_begin(rig.myr, NULL));
        OK(myr_set_create(rig.myr,
                          &(myr_set_desc){marker_model(unit_box), {format, .keep_previous = true}},
                          &set));
        const myr_instance instance = add_at(set, 0, 0, 0);
        move_to(set, instance, 1, 0, 0);
        assert_motion(0, 1, 1);
        move_to(set, instance, 5, 0, 0);
        move_to(set, instance, 700, 0, 0);
        assert_motion(0, 1, 700);
        assert_motion(0, 700, 700);
        OK(myr_set_update(rig.myr, set, &instance,
                          &(myr_instances){1, {(vec3){3, 0, 0}}, .teleport = true}));
        assert_motion(0, 3, 3);
        assert_motion(10, 3, -7);
        assert_motion(10, -7, -7);
        parent[12] = 100;
        OK(myr_set_parent(rig.myr, set, parent, false));
        assert_motion(10, -7, 93);
        assert_motion(10, 93, 93);
        parent[12] = 200;
        OK(myr_set_parent(rig.myr, set, parent, true));
        assert_motion(0, 193, 203);
        OK(myr_set_destroy(rig.myr, set));
    }
}

TEST(attribute_mode_feeds_an_unchanged_330_shader) {
    static vec4 values[500];
    spy.no_vertex_storage = true;
    rig_reopen((myr_context_desc){0});
    const char *text = NULL;
    FAILS(VERTEX_STORAGE, myr_glsl(rig.myr, MYR_GLSL_VERTEX, &text));
    assert_non_null(strstr(myr_last_error(rig.myr), "attribute mode"));
    const GLuint program = program_create(
        SOURCES("#version 330\nlayout(location = 0) in vec3 position;\nlayout(location = 3) in "
                "mat4 model;\n"
                "layout(location = 7) in vec4 color;\nout vec4 value;\n"
                "void main() { value = vec4((model * vec4(position + 1.0, 1.0)).xyz, color.g); }"),
        NULL, SOURCES("value"));
    const myr_set set = set_of(marker_model(unit_box), MYR_FORMAT_COMPACT);
    for (int i = 0; i < 1000; i++)
        OK(myr_set_add(
            rig.myr, set,
            &(myr_instances){1,
                             {(vec3){(float)(i % 250) / 16, 0, i < 500 ? -30.0f : 30.0f}},
                             .uniform_scales = {&(float){2}},
                             .colors = {(uint8_t[]){0, (uint8_t)(i % 250), 0, 0}}},
            NULL));
    eye from = standard_eye();
    OK(myr_view_create(rig.myr, &(myr_view_desc){"old", true, 3, 7}, &from.camera.view));
    const myr_camera camera = camera_of(&from);
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    OK(myr_cull(rig.myr, &camera, 1));
    OK(capture_colors(program, camera.view, 500, values));
    for (int i = 0; i < 500; i++)
        assert_vector(values[i], (vec3){values[i][3] * 255 / 16 + 2, 2, -28}, 3, 1e-4);
    assert_int_equal(counters_of(camera.view).drawn, 500);
    glDeleteProgram(program);
}

TEST(the_host_chooses_slots_and_issues_the_draw) {
    rig_reopen((myr_context_desc){.choose_slots = true, .first_binding = 1, .location = 5});
    const GLuint program =
        program_create(SOURCES(glsl_of(rig.myr, MYR_GLSL_VERTEX),
                               "out vec3 value; void main() { value = myr_instance().position; }"),
                       NULL, SOURCES("value"));
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 1, 2, -30);
    const eye from = standard_eye();
    const myr_camera camera = camera_of(&from);
    myr_draw_call call;
    size_t count = 0;
    OK(myr_frame_begin(rig.myr, NULL));
    OK(myr_cull(rig.myr, &camera, 1));
    OK(myr_draw_calls(rig.myr, &(myr_draw_desc){rig.view}, &call, 1, &count));
    assert_int_equal(count, 1);

    const GLuint buffer = buffer_create(3 * sizeof(vec3), NULL);
    glUseProgram(program);
    glBindVertexArray(call.vertex_array);
    glBindVertexBuffer(call.instance_binding, call.instance_buffer, 0,
                       (GLsizei)call.instance_stride);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, call.indirect_buffer);
    for (GLuint i = 0; i < 4; i++)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1 + i, call.storage_buffers[i]);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBeginTransformFeedback(GL_TRIANGLES);
    glMultiDrawElementsIndirect(GL_TRIANGLES, call.index_type, (const void *)call.indirect_offset,
                                (GLsizei)call.command_count, (GLsizei)call.command_stride);
    glEndTransformFeedback();
    vec3 position;
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof position, position);
    assert_vector(position, (vec3){1, 2, -30}, 3, 0);
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
}

int test_shaders(void) {
    const struct CMUnitTest shaders[] = {
        RIGGED(every_format_delivers_its_transform_colour_and_numbers),
        RIGGED(stored_values_are_within_their_documented_error),
        RIGGED(a_matrix_reads_back_however_it_turns_mirrors_or_flattens),
        RIGGED(parts_keep_their_ranges_in_arrays_and_in_host_buffers),
        RIGGED(a_model_may_be_only_a_vertex_count),
        RIGGED(custom_data_follows_its_instance_and_its_stride_is_checked),
        RIGGED(previous_transforms_follow_moves_parents_and_the_origin),
        RIGGED(attribute_mode_feeds_an_unchanged_330_shader),
        RIGGED(the_host_chooses_slots_and_issues_the_draw),
    };
    return cmocka_run_group_tests(shaders, NULL, NULL);
}
