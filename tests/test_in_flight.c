/* Nothing waits for the GPU here, so on a real one many frames' uploads and draws are in flight. */
#include "groups.h"
#include "support/rig.h"

enum { FRAMES = 120, COUNT = 40 };

/* Records each frame's vertices, behind enough other work to keep the GPU from catching up. */
typedef struct recorder {
    GLuint program, delay, buffer, sink;
    vec3 found[FRAMES][COUNT][3];
} recorder;

static recorder tape;

static void start_recording(void) {
    tape.program =
        program_create(SOURCES(glsl_of(rig.myr, MYR_GLSL_VERTEX),
                               "layout(location = 0) in vec3 local; out vec3 value;"
                               "void main() { value = myr_position(myr_instance(), local); }"),
                       NULL, SOURCES("value"));
    tape.delay = compute_create(SOURCES(
        "layout(local_size_x = 1) in; layout(std430, binding = 0) buffer Sink { float sink; };"
        "void main() { float x = sink; for (int i = 0; i < 30000; i++) x = sin(x) + 1.0; sink = x; "
        "}"));
    tape.sink = buffer_create(sizeof(float), &(float){0});
    tape.buffer = buffer_create(sizeof tape.found, NULL);
}

static void record(int frame) {
    eye from = standard_eye();
    glm_ortho(-3, 3, -3, 3, -1, COUNT, from.projection);
    from.view[3][0] = -(float)frame;
    const myr_camera camera = camera_of(&from);
    OK(myr_frame_begin(rig.myr, &(myr_frame_desc){{0, frame % 2, 0}}));
    OK(myr_cull(rig.myr, &camera, 1));
    glUseProgram(tape.program);
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, tape.buffer,
                      (GLintptr)sizeof *tape.found * frame, sizeof *tape.found);
    glBeginTransformFeedback(GL_TRIANGLES);
    OK(myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    glEndTransformFeedback();
    glUseProgram(tape.delay);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, tape.sink);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

/* `lift` is how far the model's first vertex rose in each frame. */
static void check_recording(float lift) {
    assert_int_equal(spy.waits + spy.read_backs, 0);
    glBindBuffer(GL_COPY_READ_BUFFER, tape.buffer);
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof tape.found, tape.found);
    glDeleteBuffers(2, (const GLuint[]){tape.buffer, tape.sink});
    glDeleteProgram(tape.program);
    glDeleteProgram(tape.delay);
    for (int i = 0; i < FRAMES * COUNT; i++) {
        const int frame = i / COUNT;
        const float *position = tape.found[frame][i % COUNT][0];
        assert_near(position[0], position[2] == 0 ? frame : frame - frame % 2, 0);
        assert_near(position[1], lift * (float)frame - (float)(frame % 2), 0);
    }
}

static myr_set add_markers(myr_model model, myr_instance handles[COUNT]) {
    const myr_set set = set_of(model, MYR_FORMAT_FULL);
    for (int i = 0; i < COUNT; i++)
        handles[i] = add_at(set, (float)(i % 2) * FRAMES, 0, -(float)i);
    return set;
}

static void move_markers(myr_set set, const myr_instance handles[COUNT], int frame) {
    for (int i = 0; i < (frame % 2 ? 1 : COUNT); i++) /* one direct upload, or many patches */
        move_to(set, handles[i], (float)frame, 0, -(float)i);
}

TEST(each_frame_draws_its_own_edits) {
    myr_instance handles[COUNT];
    const myr_set set = add_markers(marker_model(unit_box), handles);
    start_recording();
    for (int frame = 0; frame < FRAMES; frame++) {
        move_markers(set, handles, frame);
        record(frame);
    }
    check_recording(0);
}

/* Each buffer grows many times, from a few bytes to megabytes, and is written where the copy was.
 */
TEST(growing_buffers_lose_no_edit) {
    enum { MOST = 8000 };
    static vec3 vertices[MOST];
    const myr_attribute position = {0, 3, vertices};
    const myr_model model = marker_model(unit_box), ballast = marker_model(unit_box);
    myr_instance handles[COUNT];
    const myr_set set = add_markers(model, handles);
    thing *things = random_things(&(rng){1}, MOST, 10);
    start_recording();
    for (int frame = 0; frame < FRAMES; frame++) {
        const uint32_t size = (uint32_t)pow(MOST, (frame + 1.0) / (FRAMES + 1));
        const myr_set hidden = set_of(ballast, (myr_format)(frame % 4));
        add_things(hidden, things, size);
        OK(myr_set_show(rig.myr, hidden, false));
        OK(myr_model_create(rig.myr, &(myr_model_desc){{&position, 1, size / 3 * 3 + 3}},
                            &(myr_model){0}));
        vertices[0][1] = (float)frame / 256;
        OK(myr_model_replace(rig.myr, model, &(myr_model_desc){{&position, 1, 3}}));
        move_markers(set, handles, frame);
        record(frame);
    }
    free(things);
    check_recording(1.0f / 256);
}

int test_in_flight(void) {
    const struct CMUnitTest in_flight[] = {
        RIGGED(each_frame_draws_its_own_edits),
        RIGGED(growing_buffers_lose_no_edit),
    };
    return cmocka_run_group_tests(in_flight, NULL, NULL);
}
