/* The game: it gives the renderer a mesh, and moves instances. The integration is in renderer/. */
#include "common/demo.h"
#include "common/mesh.h"
#include "engine/renderer/renderer.h"

#include <inttypes.h>

enum { MOST_HOPPING = 2000 };

static myr_model add_cube(renderer *drawing) {
    mesh cube = mesh_cube();
    float vertices[24][6];
    for (size_t v = 0; v < COUNT_OF(vertices); v++) {
        glm_vec3_copy(cube.vertices[v].position, vertices[v]);
        glm_vec3_copy(cube.vertices[v].normal, vertices[v] + 3);
    }
    const myr_model model = renderer_add_mesh(
        drawing, (const float(*)[6])vertices, cube.vertex_count, cube.indices, cube.index_count,
        &(myr_bounds){{-0.5f, -0.5f, -0.5f}, {0.5f, 0.5f, 0.5f}});
    mesh_free(&cube);
    return model;
}

/* In a spiral, so that the first ones are the nearest. */
static thing *place_crates(const demo *app) {
    thing *crates = allocate(app->count, sizeof *crates);
    rng random = {app->seed};
    for (size_t i = 0; i < app->count; i++) {
        const double out = 3 * sqrt((double)i + 4), turn = 2.399963 * (double)i;
        crates[i] = (thing){{(float)(out * cos(turn)), 0.7f, (float)(out * sin(turn))},
                            .scale = random_between(&random, 0.8f, 1.6f)};
        random_rotation(&random, crates[i].rotation);
        random_color(&random, crates[i].color);
    }
    return crates;
}

int main(int argc, char **argv) {
    demo app;
    demo_open(
        &app,
        &(demo_desc){"engine", "Myriad inside a deferred renderer with reversed depth and TAA.",
                     "Escape closes", .count = 100000, 1 << 24, 1000, 10, .tracks_state = true},
        argc, argv);
    if (app.samples > 0)
        die("The engine has TAA in place of --samples.");
    app.eye[1] = 4;
    app.pitch = -0.25f;
    myr_grass *grass = NULL;
    myr_grass_create(
        app.myr,
        &(myr_grass_desc){
            .distance = 80,
            .endless = true,
            .rules = {.density = 15, .width = 0.04f, .height = 0.6f, .size_variation = 0.3f}},
        &grass);
    renderer *drawing =
        renderer_create(app.window ? glfwGetProcAddress : headless_get_proc, app.myr, grass);
    if (!drawing)
        die("The engine's shaders did not link.");

    thing *crates = place_crates(&app);
    myr_instances instances = things_as_instances(crates, app.count);
    myr_set set;
    myr_set_create(app.myr, &(myr_set_desc){add_cube(drawing), {.keep_previous = true}}, &set);
    myr_set_add(app.myr, set, &instances, NULL);
    instances =
        (myr_instances){app.count < MOST_HOPPING ? app.count : MOST_HOPPING, instances.positions};

    myr_view_counters seen = {0};
    while (demo_next_frame(&app)) {
        for (size_t i = 0; i < instances.count; i++)
            crates[i].position[1] = 0.7f + 1.5f * fabsf(sinf(2 * (float)app.time + (float)i));
        myr_set_update(app.myr, set, NULL, &instances);
        renderer_draw(drawing, &(renderer_frame){app.view[0],
                                                 {app.eye[0], app.eye[1], app.eye[2]},
                                                 app.time,
                                                 app.step,
                                                 app.surface.width,
                                                 app.surface.height,
                                                 app.surface.framebuffer,
                                                 app.surface.depth,
                                                 app.no_cull});
        myr_view_stats(app.myr, renderer_view(drawing), &seen);
        overlay_print(&app.hud, "drawn %" PRIu64 ", triangles %" PRIu64, seen.drawn,
                      seen.triangles);
    }
    (void)fputs(app.hud.text, stdout);
    renderer_destroy(drawing);
    myr_grass_destroy(grass);
    free(crates);
    return demo_close(&app);
}
