#include "common/meadow.h"

#include <stb/stb_perlin.h>

enum { HILL_SAMPLES = 129 };

/* Noise that tiles with the map: `waves` across it, a power of two. */
static float tiling_noise(float u, float v, int waves, uint64_t seed) {
    return stb_perlin_noise3_seed(u * (float)waves, 0.5f, v * (float)waves, waves, 0, waves,
                                  (int)(seed % 256));
}

static void paint_colors(meadow *field, uint64_t seed) {
    uint8_t(*texels)[4] = field->colors.texels =
        allocate((size_t)MEADOW_MAP_SIZE * MEADOW_MAP_SIZE, 4);
    for (int i = 0; i < MEADOW_MAP_SIZE * MEADOW_MAP_SIZE; i++) {
        const div_t at = div(i, MEADOW_MAP_SIZE);
        const float u = (float)at.rem / MEADOW_MAP_SIZE, v = (float)at.quot / MEADOW_MAP_SIZE;
        const float dry = glm_smoothstep(-0.25f, 0.65f,
                                         tiling_noise(u, v, 8, seed + 1) +
                                             0.5f * tiling_noise(u, v, 32, seed + 2));
        const float light = 1 + 0.12f * tiling_noise(u, v, 128, seed + 3);
        for (int k = 0; k < 4; k++)
            texels[i][k] =
                (uint8_t)(k == 3 ? 255
                                 : light * glm_lerp((const float[]){66, 112, 36}[k],
                                                    (const float[]){122, 130, 50}[k], dry));
    }
}

static void draw_grass(void *user, myr_view view, myr_phase phase, bool shadow_pass,
                       const float *clip) {
    const meadow *field = user;
    const stage *scene = &field->scene;
    const myr_grass_light light = {
        .to_sun = {stage_sun[0], stage_sun[1], stage_sun[2]},
        .sun_color = {1.8f, 1.62f, 1.32f},
        .sky_color = {0.42f, 0.55f, 0.78f},
        .fog_color = {0.6f, 0.78f, 1.1f},
        .fog_distance = scene->fog_distance,
        .exposure = 1.25f,
        .shadow_map = scene->shadows ? scene->shadow_map : 0,
        .cascade_count = scene->cascade_count,
        .cascade_matrices = scene->shadow_matrices[0][0],
        .shadow_bias = 0.06f,
    };
    myr_grass_draw(field->grass,
                   &(myr_grass_draw_desc){view, phase, clip, shadow_pass ? NULL : &light});
}

void meadow_upload_colors(const meadow *field) {
    glBindTexture(GL_TEXTURE_2D, field->scene.ground_texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, MEADOW_MAP_SIZE, MEADOW_MAP_SIZE, GL_RGBA,
                    GL_UNSIGNED_BYTE, field->colors.texels);
    glGenerateMipmap(GL_TEXTURE_2D);
}

void meadow_open(meadow *field, demo *app, float size, bool repeats) {
    const myr_rect area = {{-size / 2, -size / 2}, {size / 2, size / 2}};
    *field = (meadow){
        .land = {allocate((size_t)HILL_SAMPLES * HILL_SAMPLES, sizeof(float)), HILL_SAMPLES, size}};
    const uint32_t side =
        HILL_SAMPLES - repeats; /* a repeating map leaves out the row that is its first again */
    float *heights = allocate((size_t)side * side, sizeof *heights);
    for (uint32_t z = 0; z < HILL_SAMPLES; z++) {
        for (uint32_t x = 0; x < HILL_SAMPLES; x++) {
            const float u = (float)x / (HILL_SAMPLES - 1), v = (float)z / (HILL_SAMPLES - 1);
            heights[z % side * side + x % side] = field->land.heights[z * HILL_SAMPLES + x] =
                size * (0.055f * tiling_noise(u, v, 4, app->seed) +
                        0.012f * tiling_noise(u, v, 8, app->seed + 9));
        }
    }
    field->heights = (myr_map){heights, side, side, area, MYR_TEXEL_FLOAT, repeats};
    field->colors =
        (myr_map){NULL, MEADOW_MAP_SIZE, MEADOW_MAP_SIZE, area, MYR_TEXEL_RGBA8, repeats};
    paint_colors(field, app->seed);

    stage *scene = &field->scene;
    mesh ground = hills_mesh(&field->land);
    stage_open(scene, app);
    scene->ground_texture = texture_create(MEADOW_MAP_SIZE, MEADOW_MAP_SIZE, field->colors.texels);
    scene->ground_period = size;
    stage_set_ground(scene, &ground);
    mesh_free(&ground);
    scene->cascade_count = 2;
    scene->shadow_size = 1024;
    scene->shadow_distance = 22;
    scene->draw_more = draw_grass;
    scene->user = field;
}

myr_grass_desc meadow_grass_desc(const meadow *field, myr_grass_kind kind, double blades) {
    const bool cards = kind != MYR_GRASS_BLADES; /* a card shows many blades */
    const double points = blades / (cards ? 16 : 4) / field->land.size / field->land.size;
    return (myr_grass_desc){
        .kind = kind,
        .dense_distance = cards ? 30 : 14,
        .layers = LAYER_CAMERA,
        .near_layers = LAYER_SHADOW,
        .ground_colors = field->colors,
        .rules = {.seed = (uint32_t)field->scene.app->seed,
                  .density = (float)fmax(points, 1e-9),
                  .align = 0.8f,
                  .width = cards ? 0.9f : 0.036f,
                  .height = cards ? 0.6f : 0.72f,
                  .size_variation = 0.3f,
                  .colors = {{225, 245, 215, 255}, {255, 250, 230, 255}}},
        .heights = field->heights,
        .first_unit = 2,
    };
}

float meadow_height(const meadow *field, float x, float z) {
    return hills_height(&field->land, remainderf(x, field->land.size),
                        remainderf(z, field->land.size));
}

void meadow_draw(meadow *field, const myr_body *bodies, uint32_t body_count) {
    const demo *app = field->scene.app;
    stage_begin(&field->scene);
    myr_grass_update(field->grass, &(myr_grass_frame){app->time,
                                                      app->time - app->step,
                                                      {app->eye[0], app->eye[1], app->eye[2]},
                                                      {{1, 0.3f}, 0.6f},
                                                      bodies,
                                                      body_count});
    stage_draw(&field->scene);
}

int meadow_close(meadow *field) {
    stage_print(&field->scene);
    myr_grass_destroy(field->grass);
    free(field->land.heights);
    free(field->heights.texels);
    free(field->colors.texels);
    return demo_close(field->scene.app);
}
