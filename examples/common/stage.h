/* A small forward renderer around Myriad: a sun with cascaded shadows, occlusion, sky and fog. */
#ifndef EXAMPLES_STAGE_H
#define EXAMPLES_STAGE_H

#include "common/cascades.h"
#include "common/demo.h"
#include "common/mesh.h"

enum { CASCADES = 4 };

#define STAGE_KEYS "F freezes the culling camera, O occlusion, H shadows"

/* The programs for one vertex shader, by [shadow pass][cross-fading]. */
typedef struct look {
    GLuint programs[2][2];
} look;

typedef struct material {
    const look *shaders;
    GLuint texture;
    bool two_sided;
} material;

typedef struct stage {
    demo *app;
    const material *materials; /* by material number */
    uint32_t material_count;
    float shadow_distance, fog_distance;
    uint32_t cascade_count;
    int shadow_size; /* these two are fixed by the first frame */
    bool occlusion, shadows, frozen, lod_colors;
    myr_camera camera; /* a demo may set its LOD fields */
    myr_frame_desc frame;

    /* Draws what needs more than a material, after the rest of each phase; may be null. */
    void (*draw_more)(void *user, myr_view view, myr_phase phase, bool shadow_pass,
                      const float *clip);
    void *user;

    myr_set shown; /* whose cells are drawn while frozen */
    GLuint ground_array, ground_texture;
    GLsizei ground_indices;
    float ground_period; /* above 0, the ground is a tile this wide that repeats */
    look ground;
    mat4 culled_view, culled_projection;
    cascade cascades[CASCADES];
    mat4 shadow_matrices[CASCADES];
    myr_view shadow_views[CASCADES];
    GLuint shadow_map, shadow_framebuffer, uniforms, sky, no_vertices;
} stage;

extern const vec3 stage_sun;

/* `body` has a main that calls emit(), as in shaders/surface.glsl; null moves nothing. `defines`
 * may name TEXTURED, CUT_OUT, TRANSLUCENT, FADES, METALLIC and SMOOTHNESS. */
look look_create(myr_context *myr, const char *defines, const char *body);

/* A texture with mipmaps. */
GLuint texture_create(int width, int height, const uint8_t *rgba);

void stage_open(stage *scene, demo *app);

/* The host's own geometry, which occludes. */
void stage_set_ground(stage *scene, const mesh *ground);

/* Begins Myriad's frame. Compute shaders go between this and stage_draw. */
void stage_begin(stage *scene);
void stage_draw(stage *scene);

/* Prints the last frame's counters. */
void stage_print(stage *scene);

/* That, and demo_close. */
int stage_close(stage *scene);

#endif
