#ifndef MYR_VEGETATION_GRASS_H
#define MYR_VEGETATION_GRASS_H

#include "vegetation/rules.h"

#include <myriad/grass.h>

#define MYR_GRASS_LAYERS 12

enum { MYR_DEPTH_ONLY, MYR_LIT, MYR_SHADOWED, MYR_SHADINGS };
enum { MYR_MAP_COLORS, MYR_MAP_HEIGHTS, MYR_MAP_DENSITIES, MYR_MAP_SIZES, MYR_GRASS_MAPS };

/* Endless grass is layers of ever fewer points that reach ever further. */
typedef struct myr_grass_layer {
    myr_set set;
    double pitch;
    uint32_t side;
    int32_t first[2];
    bool sown;
} myr_grass_layer;

typedef struct myr_grass_uniforms {
    myr_gpu_grass grass;
    myr_gpu_grass_light light;
} myr_grass_uniforms;

struct myr_grass {
    myr_context *context;
    myr_device *device;
    myr_grass_desc desc; /* with its defaults */
    myr_model model;
    myr_set set;

    char *glsl;
    GLuint programs[MYR_SHADINGS], sow_program, trample_program;
    myr_texture maps[MYR_GRASS_MAPS], card, trail;
    myr_grass_uniforms uniforms;
    uint64_t updated_in; /* frame */

    myr_gpu_sowing sowing;
    myr_grass_layer layers[MYR_GRASS_LAYERS];
    uint32_t layer_count;
    myr_rect stale; /* empty while min is above max */

    myr_buffer bodies;
    MYR_LIST(float) body_words;
    int32_t trail_first[2];
    bool has_trail;
    double epoch; /* trail times are floats, from here */
};

const myr_map *myr_grass_map(const myr_grass *grass, int which);
myr_unit myr_grass_unit(const myr_grass *grass, int which);

/* tufts.c */
myr_result myr_tuft_model_create(myr_context *context, const myr_grass_desc *desc,
                                 myr_model *model);
uint32_t myr_tuft_material(myr_model model);
myr_result myr_card_texture_create(myr_device *device, myr_texture *texture);

/* endless.c */
myr_result myr_endless_create(myr_grass *grass);
myr_result myr_endless_follow(myr_grass *grass, const float eye[2]);

/* motion.c: fill in their parts of the uniforms. `origin` and `eye` are in u, v and height. */
void myr_wind_describe(myr_grass *grass, const myr_grass_frame *frame, const double origin[3]);
myr_result myr_trail_reserve(myr_grass *grass, uint32_t body_count);
void myr_trail_follow_bodies(myr_grass *grass, const myr_grass_frame *frame, const double origin[3],
                             const float eye[2]);

#endif
