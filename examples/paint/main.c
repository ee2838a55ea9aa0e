/* A brush for grass. */
#include "paint/canvas.h"

#define FIELD_SIZE 128.0f

typedef struct tool {
    const char *name;
    int map;
    float value[4];
} tool;

static const tool tools[] = {
    {"add", MAP_DENSITY, {1}},
    {"erase", MAP_DENSITY, {0}},
    {"straw", MAP_COLOR, {0.72f, 0.6f, 0.25f, 1}},
    {"green", MAP_COLOR, {0.24f, 0.45f, 0.14f, 1}},
    {"taller", MAP_SIZE, {1}},
    {"shorter", MAP_SIZE, {0.15f}},
};

typedef struct painter {
    meadow field;
    canvas maps;
    const tool *held;
    float radius;
    bool stroking, unsaved;
} painter;

/* Marches the cursor's ray until it is under the hills. */
static bool ground_under_cursor(const meadow *field, vec3 point) {
    demo *app = field->scene.app;
    int width = 0, height = 0;
    mat4 clip;
    vec3 direction;
    glfwGetWindowSize(app->window, &width, &height);
    glm_mat4_mul(app->projection, app->view, clip);
    glm_unproject((vec3){(float)app->cursor[0], (float)(height - app->cursor[1]), 0.9f}, clip,
                  (vec4){0, 0, (float)width, (float)height}, direction);
    glm_vec3_sub(direction, app->eye, direction);
    glm_vec3_normalize(direction);
    glm_vec3_copy(app->eye, point);
    for (int step = 0; step < 6000; step++) {
        glm_vec3_muladds(direction, 0.05f, point);
        if (point[1] < meadow_height(field, point[0], point[2]))
            return fmaxf(fabsf(point[0]), fabsf(point[2])) < FIELD_SIZE / 2;
    }
    return false;
}

static void outline_brush(painter *self, const vec3 center) {
    enum { SIDES = 48 };
    vec3 ends[2];
    for (int i = 0; i < 2 * SIDES; i++) {
        const int side = (i + 1) / 2;
        const float turn = 2 * GLM_PIf * (float)side / SIDES,
                    x = center[0] + self->radius * cosf(turn),
                    z = center[2] + self->radius * sinf(turn);
        glm_vec3_copy((vec3){x, meadow_height(&self->field, x, z) + 0.8f, z}, ends[i % 2]);
        if (i % 2)
            overlay_line(&self->field.scene.app->hud, ends[0], ends[1],
                         (const uint8_t[]){255, 255, 255, 255});
    }
}

static void show_change(painter *self, myr_rect changed, bool colors) {
    myr_grass_refresh(self->field.grass, changed);
    if (colors)
        meadow_upload_colors(&self->field);
    self->unsaved = true;
}

static void use_mouse(painter *self) {
    const demo *app = self->field.scene.app;
    const bool down = glfwGetMouseButton(app->window, GLFW_MOUSE_BUTTON_LEFT);
    vec3 point;
    self->stroking &= down;
    if (!ground_under_cursor(&self->field, point))
        return;
    outline_brush(self, point);
    if (!down)
        return;
    if (!self->stroking)
        canvas_begin_stroke(&self->maps, self->held->map);
    self->stroking = true;
    myr_brush brush = {
        {point[0], point[2]}, self->radius, glm_clamp((float)app->frame_seconds * 15, 0.2f, 1)};
    myr_rect changed;
    memcpy(brush.value, self->held->value, sizeof brush.value);
    myr_map_brush(app->myr, &self->maps.maps[self->held->map], &brush, &changed);
    show_change(self, changed, self->held->map == MAP_COLOR);
}

static void use_keys(painter *self) {
    demo *app = self->field.scene.app;
    for (size_t t = 0; t < COUNT_OF(tools); t++)
        if (app->pressed[GLFW_KEY_1 + t] && !self->stroking)
            self->held = &tools[t];
    self->radius = glm_clamp(self->radius * (app->pressed[GLFW_KEY_EQUAL]   ? 1.4f
                                             : app->pressed[GLFW_KEY_MINUS] ? 0.7f
                                                                            : 1),
                             0.4f, 20);
    if (app->pressed[GLFW_KEY_Z] && !self->stroking && canvas_undo(&self->maps))
        show_change(self, self->field.colors.area, true);
    if (app->pressed[GLFW_KEY_ENTER])
        self->unsaved = !canvas_save(&self->maps);
    overlay_print(&app->hud, "brush: %s, %.1f m%s", self->held->name, (double)self->radius,
                  self->unsaved ? "; not saved" : "");
}

int main(int argc, char **argv) {
    static painter self = {.maps = {.folder = "grass-maps"}, .held = &tools[1], .radius = 3};
    const option options[] = {{"--maps", "FOLDER",
                               "of density.png, size.png and color.png (grass-maps)",
                               .text = &self.maps.folder},
                              {0}};
    demo app;
    demo_open(&app,
              &(demo_desc){
                  "paint",
                  "Paint grass with the left mouse button. It saves on Enter and when it closes.",
                  "1 add, 2 erase, 3 straw, 4 green, 5 taller, 6 shorter; - = brush size; Z "
                  "undoes; Enter saves",
                  options, 1600000, 16000000, 300, 10},
              argc, argv);
    meadow_open(&self.field, &app, FIELD_SIZE, false);
    self.maps.maps[MAP_COLOR] = self.field.colors;
    for (int map = MAP_DENSITY; map <= MAP_SIZE; map++) {
        const size_t size = (size_t)MEADOW_MAP_SIZE * MEADOW_MAP_SIZE;
        uint8_t *texels = allocate(size, 1);
        for (size_t row = 1; row + 1 < MEADOW_MAP_SIZE; row++) /* the bare edge goes on for ever */
            memset(texels + row * MEADOW_MAP_SIZE + 1, map == MAP_DENSITY ? 255 : 128,
                   MEADOW_MAP_SIZE - 2);
        self.maps.maps[map] = (myr_map){texels, MEADOW_MAP_SIZE, MEADOW_MAP_SIZE,
                                        self.field.colors.area, MYR_TEXEL_UINT8};
    }
    canvas_load(&self.maps);
    meadow_upload_colors(&self.field);

    myr_grass_desc desc = meadow_grass_desc(&self.field, MYR_GRASS_BLADES, (double)app.count);
    desc.endless = true;
    desc.dense_distance = 20;
    desc.rules.density_map = self.maps.maps[MAP_DENSITY];
    desc.rules.size_map = self.maps.maps[MAP_SIZE];
    desc.rules.height *= 2;
    desc.rules.width *= 2.5f;
    myr_grass_create(app.myr, &desc, &self.field.grass);
    app.eye[1] = meadow_height(&self.field, 0, 0) + 7;
    app.pitch = -0.6f;

    while (demo_next_frame(&app)) {
        use_keys(&self);
        if (app.window)
            use_mouse(&self);
        meadow_draw(&self.field, NULL, 0);
    }
    const bool lost = self.unsaved && !canvas_save(&self.maps);
    return meadow_close(&self.field) + lost;
}
