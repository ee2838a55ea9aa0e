/* A school of fish that two compute passes steer. */
#include "common/stage.h"

#include "boids_shaders.h"

#define TAIL_SWAY 0.14f

enum { CELL_BYTES = 7 * sizeof(int32_t) };

/* A diamond of a body, dark above and pale below, and a tail fin; one unit long, facing +Z. */
static mesh fish_mesh(void) {
    static const vertex corners[] = {
        {{0, 0, 0.5f}, .normal = {0, 0, 1}, .color = {200, 210, 220}},
        {{0, 0, -0.3f}, .normal = {0, 1, 0}, .color = {130, 160, 190}},
        {{0.07f, 0, 0.2f}, .normal = {1, 0, 0}, .color = {235, 240, 245}},
        {{0, 0.15f, 0.18f}, .normal = {0, 1, 0}, .color = {40, 90, 150}},
        {{-0.07f, 0, 0.2f}, .normal = {-1, 0, 0}, .color = {235, 240, 245}},
        {{0, -0.13f, 0.18f}, .normal = {0, -1, 0}, .color = {255, 255, 255}},
        {{0, 0.15f, -0.5f}, .normal = {0, 1, 0}, .color = {255, 200, 60}},
        {{0, -0.15f, -0.5f}, .normal = {0, 1, 0}, .color = {255, 200, 60}},
    };
    mesh fish = {0};
    for (size_t v = 0; v < COUNT_OF(corners); v++)
        mesh_add_vertex(&fish, corners[v]);
    for (uint32_t side = 0; side < 4; side++) {
        mesh_add_triangle(&fish, 0, 2 + side, 2 + (side + 1) % 4);
        mesh_add_triangle(&fish, 1, 2 + (side + 1) % 4, 2 + side);
    }
    mesh_add_triangle(&fish, 1, 6, 7);
    mesh_add_triangle(&fish, 1, 7, 6);
    mesh_end_part(&fish, 0, 0, 0);
    return fish;
}

/* They start as a ring that already turns. */
static myr_set spawn(const demo *app, float radius) {
    mesh fish = fish_mesh();
    myr_set school;
    myr_set_create(
        app->myr,
        &(myr_set_desc){
            mesh_model(app->myr, &fish, (myr_model_desc){.margin = TAIL_SWAY}),
            {.custom_size = sizeof(vec4), .gpu_capacity = app->count ? (uint32_t)app->count : 1}},
        &school);
    mesh_free(&fish);
    vec3 *positions = allocate(app->count, sizeof *positions);
    vec4 *states = allocate(app->count, sizeof *states);
    rng random = {app->seed};
    for (size_t i = 0; i < app->count; i++) {
        versor scatter;
        random_rotation(&random, scatter);
        const float turn = random_between(&random, 0, 2 * GLM_PIf),
                    out = radius * (1 + 0.5f * scatter[0]);
        glm_vec3_copy((vec3){out * cosf(turn), radius * 0.45f * scatter[1], out * sinf(turn)},
                      positions[i]);
        glm_vec4_copy((vec4){6 * sinf(turn), scatter[2], -6 * cosf(turn), 3.14f * scatter[3]},
                      states[i]);
    }
    myr_set_add(app->myr, school, &(myr_instances){app->count, {positions}, .custom = {states}},
                NULL);
    free(positions);
    free(states);
    return school;
}

int main(int argc, char **argv) {
    demo app;
    stage scene;
    demo_open(&app,
              &(demo_desc){"boids",
                           "A school of fish: alignment, cohesion, separation and a moving target.",
                           STAGE_KEYS, .count = 1 << 18, 16000000, 700, 30},
              argc, argv);
    stage_open(&scene, &app);
    const float radius = 1.1f * cbrtf((float)app.count) + 3;
    const myr_set school = spawn(&app, radius);
    const uint32_t groups = (uint32_t)(app.count + 255) / 256;
    glm_vec3_copy((vec3){0, 0.52f * radius, 1.5f * radius}, app.eye);
    app.pitch = -0.42f;

    const char *library = glsl_of(app.myr, MYR_GLSL_COMPUTE);
    const GLuint neighbours = compute_create(SOURCES(library, neighbours_comp)),
                 move = compute_create(SOURCES(library, move_comp));
    const GLuint grid = buffer_create((2 * app.count + 1) * CELL_BYTES, NULL);
    char defines[128];
    (void)snprintf(defines, sizeof defines,
                   "#define METALLIC 0.6\n#define SMOOTHNESS 0.6\n#define TAIL_SWAY %f\n",
                   TAIL_SWAY);
    const look scales = look_create(app.myr, defines, fish_vert);
    scene.materials = &(const material){&scales};
    scene.material_count = 1;

    while (demo_next_frame(&app)) {
        const float time = (float)app.time;
        stage_begin(&scene);
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, grid);
        glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32I, GL_RED_INTEGER, GL_INT, NULL);
        glUseProgram(neighbours);
        myr_set_dispatch(app.myr, school, groups, 1, 1);
        glUseProgram(move);
        glUniform4f(0, radius * 0.6f * sinf(time * 0.11f), radius * 0.3f * sinf(time * 0.23f),
                    radius * 0.6f * sinf(time * 0.07f), radius);
        glUniform1f(1, (float)app.step);
        myr_set_dispatch(app.myr, school, groups, 1, 1);
        stage_draw(&scene);
    }
    return stage_close(&scene);
}
