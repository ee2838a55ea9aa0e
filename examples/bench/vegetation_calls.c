/* The calls of scatter.h and grass.h, on ground whose area follows the size of the input. */
#include "bench/trial.h"

#include <myriad/grass.h>

#define DENSITY 16.0f

typedef struct field {
    hills land;
    float half;
    myr_rect area;
    myr_scatter_desc desc;
} field;

static field field_create(const trial *self, const scene *world) {
    const float half = sqrtf((float)world->count / DENSITY) / 2;
    field made = {hills_create((uint32_t)(8 * half) + 2, 2 * half, 3, 100, self->run->options.seed),
                  half,
                  {{-half, -half}, {half, half}}};
    made.desc = (myr_scatter_desc){{{made.land.heights, made.land.side, made.land.side, made.area}},
                                   {.density = DENSITY, .width = 0.04f, .height = 0.7f},
                                   .hooks.on_error = die_on_error};
    return made;
}

static void time_scatter(trial *self, const char *name, const myr_scatter_desc *desc,
                         myr_rect area) {
    myr_points points;
    TIME(name, myr_scatter(desc, area, &points));
    myr_points_free(&points);
}

static void time_brushes(trial *self, const field *ground) {
    const myr_brush brush = {.radius = ground->half, .strength = 0.01f};
    myr_map map = ground->desc.surface.heights;
    myr_rect changed;
    TIME("myr_map_brush over all of an array", myr_map_brush(self->myr, &map, &brush, &changed));
    glGenTextures(1, &map.texture);
    glBindTexture(GL_TEXTURE_2D, map.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32F, (GLsizei)map.width, (GLsizei)map.height);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)map.width, (GLsizei)map.height, GL_RED,
                    GL_FLOAT, map.texels);
    map.texels = NULL;
    myr_map_brush(self->myr, &map, &brush, &changed);
    glFinish();
    TIME("the same on a texture", myr_map_brush(self->myr, &map, &brush, &changed));
    map.texels = ground->land.heights;
    TIME("myr_map_download", myr_map_download(self->myr, &map));
    glDeleteTextures(1, &map.texture);
}

void many_points(trial *self, const scene *world) {
    myr_context *myr = self->myr;
    const field ground = field_create(self, world);
    const float half = ground.half,
                corners[] = {-half, 0, -half, -half, 0, half, half, 0, half, half, 0, -half};
    myr_scatter_desc spaced = ground.desc, meshed = ground.desc;
    spaced.spacing = 0.15f;
    meshed.surface =
        (myr_surface){.vertices = {corners}, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 4, 6};
    myr_points points;
    myr_set set;
    TIME("myr_scatter on a height map", myr_scatter(&ground.desc, ground.area, &points));
    time_scatter(self, "the same with spacing", &spaced, ground.area);
    time_scatter(self, "the same on a mesh", &meshed, ground.area);
    myr_set_create(myr, &(myr_set_desc){mesh_model(myr, world->meshes, (myr_model_desc){0})}, &set);
    TIME("myr_points_add, and a frame",
         myr_points_add(myr, set, points.items, points.count, MYR_Y_UP, NULL);
         myr_frame_begin(myr, NULL));
    TIME("myr_scatter_again of a quarter, and a frame",
         myr_scatter_again(myr, set, &ground.desc, (myr_rect){{0, 0}, {half, half}});
         myr_frame_begin(myr, NULL));
    time_brushes(self, &ground);
    myr_points_free(&points);
    free(ground.land.heights);
}

void many_tufts(trial *self, const scene *world) {
    myr_context *myr = self->myr;
    const field ground = field_create(self, world);
    const uint32_t body_count = (uint32_t)fmin((double)world->count / 256, MYR_MAX_BODIES);
    myr_body *bodies = allocate(body_count + 1, sizeof *bodies);
    for (uint32_t i = 0; i < body_count; i++)
        bodies[i] = (myr_body){
            .to = {world->things[i].position[0] / 32, 0, world->things[i].position[2] / 32}, 0.5f};
    const myr_grass_frame frame = {.bodies = bodies, body_count};
    const myr_grass_desc sown = {.distance = ground.half + 1,
                                 .endless = true,
                                 ground.desc.rules,
                                 ground.desc.surface.heights};
    myr_grass *added = NULL, *endless = NULL;
    myr_points points;
    camera eye;
    const myr_camera looking = trial_camera(
        self, &(scene){.eye = {0, 5, 0}, .forward = {0, -0.2f, -1}, .far = 1000}, &eye);
    myr_scatter(&ground.desc, ground.area, &points);
    myr_grass_create(myr, &(myr_grass_desc){.distance = sown.distance}, &added);
    TIME("myr_grass_create, endless, and a frame", myr_grass_create(myr, &sown, &endless);
         myr_frame_begin(myr, NULL));
    TIME("its first myr_grass_update", myr_grass_update(endless, &(myr_grass_frame){0}));
    TIME("myr_grass_refresh of it all, and an update", myr_grass_refresh(endless, ground.area);
         myr_grass_update(endless, &(myr_grass_frame){0}));
    TIME("myr_grass_destroy", myr_grass_destroy(endless));
    TIME("myr_grass_add, and a frame", myr_grass_add(added, points.items, points.count, NULL);
         myr_frame_begin(myr, NULL));
    SECOND_TIME {
        myr_frame_begin(myr, NULL);
        TIME("myr_grass_update, with a body for each 256", myr_grass_update(added, &frame));
        TIME("myr_cull", myr_cull(myr, &looking, 1));
        TIME("myr_grass_draw",
             myr_grass_draw(added, &(myr_grass_draw_desc){self->view, .clip_matrix = eye.clip[0]}));
    }
    myr_grass_destroy(added);
    myr_points_free(&points);
    free(bodies);
    free(ground.land.heights);
}
