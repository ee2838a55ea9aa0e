/* Ten million blades in the wind, and a ball that rolls a trail through them. */
#include "common/meadow.h"

#define FIELD_SIZE 320.0f
#define BALL_RADIUS 0.75f

static myr_grass_kind parse_kind(const char *name) {
    static const char *const names[] = {"blade", "cross", "billboard"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        if (strcmp(name, names[kind]) == 0)
            return (myr_grass_kind)kind;
    die("--kind takes blade, cross or billboard, not \"%s\".", name);
}

static void plant(meadow *field, myr_grass_kind kind, bool endless) {
    const demo *app = field->scene.app;
    myr_grass_desc desc = meadow_grass_desc(field, kind, (double)app->count);
    desc.endless = endless;
    myr_grass_create(app->myr, &desc, &field->grass);
    if (endless)
        return;
    myr_points points;
    myr_scatter(
        &(myr_scatter_desc){{field->heights}, desc.rules, .hooks = {.on_error = die_on_error}},
        field->heights.area, &points);
    myr_grass_add(field->grass, points.items, points.count, NULL);
    myr_points_free(&points);
}

static void place_ball(const meadow *field, const vec3 start, double time, float position[3]) {
    position[0] = start[0] + 2.5f + 4.5f * (float)sin(0.55 * time - 0.6);
    position[2] = start[2] - 8.5f + 3 * (float)cos(0.55 * time - 0.6);
    position[1] = meadow_height(field, position[0], position[2]) + BALL_RADIUS;
}

int main(int argc, char **argv) {
    const char *kind = "blade";
    bool endless = false;
    const option options[] = {
        {"--kind", "KIND", "blade (the default), cross or billboard", .text = &kind},
        {"--endless", NULL, "let the GPU grow the grass around the camera, for ever",
         .flag = &endless},
        {0},
    };
    demo app;
    meadow field;
    demo_open(&app,
              &(demo_desc){"grass", "Grass on hills. --count is the blades on 320 by 320 metres.",
                           STAGE_KEYS, options, 10000000, 100000000, 480, 6},
              argc, argv);
    meadow_open(&field, &app, FIELD_SIZE, endless);
    plant(&field, parse_kind(kind), endless);

    vec3 start;
    hills_summit(&field.land, 40, start);
    glm_vec3_add(start, (vec3){0, 1.9f, 0}, app.eye);
    app.pitch = -0.2f;

    mesh sphere = mesh_sphere(20);
    myr_set balls;
    myr_instance ball;
    myr_set_create(app.myr, &(myr_set_desc){mesh_model(app.myr, &sphere, (myr_model_desc){0})},
                   &balls);
    myr_set_add(app.myr, balls,
                &(myr_instances){1, .uniform_scales = {&(float){BALL_RADIUS}},
                                 .colors = {(uint8_t[]){225, 60, 40, 255}}},
                &ball);
    mesh_free(&sphere);
    const look glossy = look_create(app.myr, "#define SMOOTHNESS 0.65\n", NULL);
    field.scene.materials = &(const material){&glossy};
    field.scene.material_count = 1;

    while (demo_next_frame(&app)) {
        myr_body body = {.radius = BALL_RADIUS};
        place_ball(&field, start, app.time - app.step, body.from);
        place_ball(&field, start, app.time, body.to);
        myr_set_update(app.myr, balls, &ball, &(myr_instances){1, {body.to}});
        app.eye[1] = fmaxf(app.eye[1], meadow_height(&field, app.eye[0], app.eye[2]) + 0.6f);
        meadow_draw(&field, &body, 1);
    }
    return meadow_close(&field);
}
