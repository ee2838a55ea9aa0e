/* Scatters a model from a file, with its parts and textures. */
#include "common/landscape.h"
#include "common/simplify.h"
#include "import/import.h"

#define SPACING 8.0f

static void scatter(stage *scene, myr_model model) {
    demo *app = scene->app;
    const float size = fmaxf(sqrtf((float)app->count), 1) * SPACING;
    const hills land = hills_create(257, size, fminf(size / 30, 25), 300, app->seed);
    mesh ground = hills_mesh(&land);
    thing *things = allocate(app->count, sizeof *things);
    hills_scatter(&land, &(rng){app->seed}, things, app->count);
    const myr_instances instances = things_as_instances(things, app->count);
    myr_set_create(app->myr, &(myr_set_desc){model}, &scene->shown);
    myr_set_add(app->myr, scene->shown, &instances, NULL);
    stage_set_ground(scene, &ground);
    app->eye[2] = fminf(size / 2 + 12, 60);
    app->eye[1] = hills_height(&land, 0, app->eye[2]) + 14;
    app->pitch = -0.3f;
    mesh_free(&ground);
    free(things);
    free(land.heights);
}

int main(int argc, char **argv) {
    const char *path = NULL;
    bool lods = false;
    const option options[] = {
        {"--model", "FILE", "a glTF or OBJ file (required)", .text = &path},
        {"--lod", NULL, "make LODs for it", .flag = &lods},
        {0},
    };
    demo app;
    stage scene;
    demo_open(&app,
              &(demo_desc){"viewer", "Scatters copies of a model over hills.",
                           "C colours by LOD; " STAGE_KEYS, options, 20000, 1 << 26, 600, 20},
              argc, argv);
    if (!path)
        die("viewer needs --model FILE.");
    stage_open(&scene, &app);
    imported model = import_model(path);
    if (lods)
        mesh_add_lods(&model.shape);
    printf("%u parts, %u vertices; triangles by LOD:", model.shape.lods[0].part_count,
           model.shape.vertex_count);
    for (uint32_t lod = 0; lod < model.shape.lod_count; lod++)
        printf(" %u", mesh_lod_indices(&model.shape, lod) / 3);
    putchar('\n');
    scatter(&scene, mesh_model(app.myr, &model.shape, (myr_model_desc){0}));

    const look looks[2] = {look_create(app.myr, "#define TEXTURED\n", NULL),
                           look_create(app.myr, "#define CUT_OUT\n", NULL)};
    material *materials = allocate(model.material_count, sizeof *materials);
    for (uint32_t m = 0; m < model.material_count; m++)
        materials[m] = (material){&looks[model.materials[m].cut_out], model.materials[m].texture,
                                  model.materials[m].two_sided};
    scene.materials = materials;
    scene.material_count = model.material_count;
    mesh_free(&model.shape);
    free(model.materials);

    while (demo_next_frame(&app)) {
        demo_toggle(&app, GLFW_KEY_C, &scene.lod_colors);
        stage_begin(&scene);
        stage_draw(&scene);
    }
    free(materials);
    return stage_close(&scene);
}
