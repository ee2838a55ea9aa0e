/* A million trees and rocks, with LODs, cascades and occlusion. */
#include "common/landscape.h"
#include "common/stage.h"

#include "forest_shaders.h"

#define SWAY 0.3f

enum { TREE_KINDS = 8, KINDS = 11, LEAF_SIZE = 128 };

typedef struct forest {
    mesh meshes[KINDS];
    myr_model models[KINDS];
    myr_set sets[KINDS];
    bool lods, fades, thins, drops_small;
} forest;

/* Broad leaves in the left half and needles in the right, each a scatter of ellipses. */
static GLuint leaf_texture(void) {
    static uint8_t pixels[LEAF_SIZE][2 * LEAF_SIZE][4];
    rng random = {4};
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i / 8 / LEAF_SIZE][i / 4 % ((size_t)2 * LEAF_SIZE)][i % 4] = i % 4 == 3 ? 0 : 220;
    for (int leaf = 0; leaf < 130; leaf++) {
        const bool needle = leaf >= 40;
        const float turn = random_between(&random, 0, 2 * GLM_PIf),
                    out = sqrtf(random_between(&random, 0, 1)) * 46;
        const float lean = turn + random_between(&random, -0.6f, 0.6f), length = needle ? 16 : 11,
                    width = needle ? 1.6f : 5.5f;
        const uint8_t light = (uint8_t)random_between(&random, 190, 255);
        for (int i = 0; i < LEAF_SIZE * LEAF_SIZE; i++) {
            const int x = i % LEAF_SIZE, y = i / LEAF_SIZE;
            const float u = (float)x - LEAF_SIZE / 2.0f - out * cosf(turn),
                        v = (float)y - LEAF_SIZE / 2.0f - out * sinf(turn);
            if (hypotf((u * cosf(lean) + v * sinf(lean)) / length,
                       (v * cosf(lean) - u * sinf(lean)) / width) < 1)
                memcpy(pixels[y][x + needle * LEAF_SIZE],
                       (const uint8_t[]){light, light, light, 255}, 4);
        }
    }
    return texture_create(2 * LEAF_SIZE, LEAF_SIZE, pixels[0][0]);
}

static void apply_options(myr_context *myr, const forest *woods) {
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        const bool tree = kind < TREE_KINDS;
        const myr_thinning thinning = {.start = tree ? 300.0f : 60.0f,
                                       .growth = {0.4f, 0.1f, 0.4f}};
        myr_set_configure(
            myr, woods->sets[kind],
            &(myr_set_options){.number = tree,
                               .margin = tree ? SWAY : 0,
                               .thinning = woods->thins ? thinning : (myr_thinning){0}});
        mesh_replace_model(myr, woods->models[kind], &woods->meshes[kind],
                           (myr_model_desc){.cross_fade = woods->fades ? 0.12f : 0});
    }
}

/* The trees leave a glade on the hilltop where the camera starts. */
static void plant(stage *scene, forest *woods) {
    demo *app = scene->app;
    const float size = fmaxf(sqrtf((float)app->count) * 5.5f, 400);
    const hills land = hills_create(257, size, 110, 700, app->seed);
    mesh ground = hills_mesh(&land);
    rng random = {app->seed};
    stage_set_ground(scene, &ground);
    hills_summit(&land, size / 8, app->eye);
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        const size_t count = app->count * (kind + 1) / KINDS - app->count * kind / KINDS;
        thing *things = allocate(count, sizeof *things);
        for (thing *next = things; next < things + count;) {
            hills_scatter(&land, &random, next, 1);
            next += kind >= TREE_KINDS ||
                    glm_vec3_distance(next->position, app->eye) > random_between(&random, 16, 45);
        }
        const myr_instances instances = things_as_instances(things, count);
        woods->meshes[kind] =
            kind < TREE_KINDS ? tree_create(kind, true) : rock_create(kind - TREE_KINDS);
        woods->models[kind] = mesh_model(app->myr, &woods->meshes[kind], (myr_model_desc){0});
        myr_set_create(app->myr,
                       &(myr_set_desc){woods->models[kind], {MYR_FORMAT_COMPACT, 1.0f / 32}},
                       &woods->sets[kind]);
        myr_set_add(app->myr, woods->sets[kind], &instances, NULL);
        free(things);
    }
    app->eye[1] += 19;
    app->pitch = -0.2f;
    mesh_free(&ground);
    free(land.heights);
}

int main(int argc, char **argv) {
    demo app;
    stage scene;
    forest woods = {.lods = true, .fades = true};
    demo_open(
        &app,
        &(demo_desc){
            "forest", "Trees and rocks on hills.",
            "L LODs, X cross-fades, C colours by LOD, T thinning, M drops the small; " STAGE_KEYS,
            .count = 1000000, 1 << 26, 1200, 20},
        argc, argv);
    stage_open(&scene, &app);
    plant(&scene, &woods);
    apply_options(app.myr, &woods);
    const look solid = look_create(app.myr, "#define FADES\n", tree_vert);
    const look leaves =
        look_create(app.myr, "#define FADES\n#define CUT_OUT\n#define TRANSLUCENT\n", tree_vert);
    const material materials[] = {
        [MATERIAL_SOLID] = {&solid}, [MATERIAL_LEAVES] = {&leaves, leaf_texture(), true}};
    scene.materials = materials;
    scene.material_count = COUNT_OF(materials);
    scene.shown = woods.sets[0];

    while (demo_next_frame(&app)) {
        demo_toggle(&app, GLFW_KEY_L, &woods.lods);
        demo_toggle(&app, GLFW_KEY_C, &scene.lod_colors);
        demo_toggle(&app, GLFW_KEY_M, &woods.drops_small);
        if (demo_toggle(&app, GLFW_KEY_X, &woods.fades) +
                demo_toggle(&app, GLFW_KEY_T, &woods.thins) >
            0)
            apply_options(app.myr, &woods);
        scene.frame.lod_bias = woods.lods ? 0 : -32;
        scene.camera.min_pixels = woods.drops_small ? 6 : 0;
        stage_begin(&scene);
        stage_draw(&scene);
    }
    for (int kind = 0; kind < KINDS; kind++)
        mesh_free(&woods.meshes[kind]);
    return stage_close(&scene);
}
