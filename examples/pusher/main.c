/* A compute shader moves a million instances, and nothing is read back. */
#include "common/stage.h"

#include "pusher_shaders.h"

#define BALL_RADIUS 7.0f

int main(int argc, char **argv) {
    demo app;
    stage scene;
    demo_open(&app,
              &(demo_desc){"pusher", "A ball ploughs through cubes that a compute shader moves.",
                           STAGE_KEYS, .count = 1 << 20, 16000000, 300, 30},
              argc, argv);
    stage_open(&scene, &app);
    glm_vec3_copy((vec3){0, 38, 72}, app.eye);
    app.pitch = -0.55f;

    mesh cube = mesh_cube(), sphere = mesh_sphere(24);
    const uint32_t count = app.count ? (uint32_t)app.count : 1;
    myr_set cubes, balls;
    myr_instance ball;
    sphere.parts->material = 1;
    myr_set_create(app.myr,
                   &(myr_set_desc){mesh_model(app.myr, &cube, (myr_model_desc){0}),
                                   {.custom_size = sizeof(vec4), .gpu_capacity = count}},
                   &cubes);
    myr_set_create(app.myr, &(myr_set_desc){mesh_model(app.myr, &sphere, (myr_model_desc){0})},
                   &balls);
    myr_set_add(app.myr, balls, &(myr_instances){1, .uniform_scales = {&(float){BALL_RADIUS}}},
                &ball);
    mesh_free(&cube);
    mesh_free(&sphere);

    const GLuint push = compute_create(SOURCES(glsl_of(app.myr, MYR_GLSL_COMPUTE), push_comp));
    const look matte = look_create(app.myr, "", NULL);
    const look chrome =
        look_create(app.myr, "#define METALLIC 0.9\n#define SMOOTHNESS 0.7\n", NULL);
    scene.materials = (const material[]){{&matte}, {&chrome}};
    scene.material_count = 2;

    while (demo_next_frame(&app)) {
        const float angle = (float)app.time * 0.6f + (float)(app.seed % 100) - 2;
        const vec3 center = {42 * sinf(angle), BALL_RADIUS * 0.4f, 20 * sinf(2 * angle)};
        myr_set_update(app.myr, balls, &ball, &(myr_instances){1, {center}});
        stage_begin(&scene);
        glUseProgram(push);
        glUniform4f(0, center[0], center[1], center[2], BALL_RADIUS);
        glUniform1f(1, (float)app.step);
        glUniform1ui(2, (GLuint)ceil(sqrt(count)));
        myr_set_dispatch(app.myr, cubes, app.count ? (count + 255) / 256 : 0, 1, 1);
        stage_draw(&scene);
    }
    return stage_close(&scene);
}
