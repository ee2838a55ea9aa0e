/* Instances, a camera and a draw: the core of Myriad. */
#include "common/stage.h"

#include "cubes_shaders.h"

#define ORBIT 0.4f
enum { MOST_CUBES = 1 << 24 };

typedef struct cloud {
    myr_set set;
    myr_instance *handles;
    size_t count;
    rng random;
} cloud;

static void resize(myr_context *myr, cloud *cubes, size_t count) {
    if (count <= cubes->count) {
        myr_set_remove(myr, cubes->set, cubes->handles + count, cubes->count - count);
        cubes->count = count;
        return;
    }
    const size_t added = count - cubes->count;
    thing *things = allocate(added, sizeof *things);
    for (thing *cube = things; cube < things + added; cube++) {
        do {
            for (int k = 0; k < 3; k++)
                cube->position[k] = k == 1 ? random_between(&cubes->random, -22, 8)
                                           : random_between(&cubes->random, -250, 250);
        } while (glm_vec3_norm(cube->position) < 6);
        random_rotation(&cubes->random, cube->rotation);
        random_color(&cubes->random, cube->color);
        cube->scale = random_between(&cubes->random, 0.8f, 1.8f);
    }
    const myr_instances instances = things_as_instances(things, added);
    cubes->handles = reallocate(cubes->handles, count, sizeof *cubes->handles);
    myr_set_add(myr, cubes->set, &instances, cubes->handles + cubes->count);
    cubes->count = count;
    free(things);
}

int main(int argc, char **argv) {
    demo app;
    stage scene;
    demo_open(
        &app,
        &(demo_desc){
            "cubes", "Spinning cubes, lit, shadowed and fogged.",
            "Up and Down double and halve the count, Right and Left add and take 1000; " STAGE_KEYS,
            .count = 100000, MOST_CUBES, 250, 15},
        argc, argv);
    stage_open(&scene, &app);
    app.pitch = -0.2f;

    mesh cube = mesh_cube();
    const myr_bounds spun = {{-0.71f, -0.5f, -0.71f}, {0.71f, 0.5f, 0.71f}, 0.867f};
    cloud cubes = {.random = {app.seed}};
    myr_set_create(app.myr,
                   &(myr_set_desc){mesh_model(app.myr, &cube, (myr_model_desc){.bounds = &spun}),
                                   .options = {.margin = ORBIT * 1.01f}},
                   &cubes.set);
    mesh_free(&cube);
    resize(app.myr, &cubes, app.count);

    char defines[64];
    (void)snprintf(defines, sizeof defines, "#define ORBIT %f\n", ORBIT);
    const look shaders = look_create(app.myr, defines, cube_vert);
    scene.materials = &(const material){&shaders};
    scene.material_count = 1;
    scene.shown = cubes.set;

    while (demo_next_frame(&app)) {
        double wanted =
            (double)cubes.count + 1000 * (app.pressed[GLFW_KEY_RIGHT] - app.pressed[GLFW_KEY_LEFT]);
        wanted = app.pressed[GLFW_KEY_UP]     ? fmax(2 * wanted, 1)
                 : app.pressed[GLFW_KEY_DOWN] ? wanted / 2
                                              : wanted;
        resize(app.myr, &cubes, (size_t)fmin(fmax(wanted, 0), MOST_CUBES));
        stage_begin(&scene);
        stage_draw(&scene);
    }
    free(cubes.handles);
    return stage_close(&scene);
}
