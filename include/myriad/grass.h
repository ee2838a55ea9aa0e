/* Grass, with wind and trampling. The rules at the top of myriad.h hold here too.
 *
 * Grass is ordinary sets of the context, so myr_cull culls it with everything else. Each frame:
 * myr_frame_begin, myr_grass_update, myr_cull, then myr_grass_draw beside each myr_draw, which
 * leaves the grass out. */
#ifndef MYRIAD_GRASS_H
#define MYRIAD_GRASS_H

#include <myriad/scatter.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MYR_MAX_BODIES 4096u
#define MYR_MAX_CASCADES 4u

typedef struct myr_grass myr_grass;

typedef enum myr_grass_kind {
    MYR_GRASS_BLADES,    /* curved blades, with fewer segments at a distance */
    MYR_GRASS_CROSSES,   /* three crossed cards, then two, then one */
    MYR_GRASS_BILLBOARDS /* one card that turns to the camera */
} myr_grass_kind;

/* The grass keeps the maps' descriptions and copies arrays to textures of its own. */
typedef struct myr_grass_desc {
    myr_grass_kind kind;
    uint32_t blades;       /* at each point, up to 16; 0: 4 */
    uint32_t segments;     /* in a near blade, up to 16; 0: 4 */
    uint32_t card_texture; /* the host's, for cards: alpha cuts the shape; 0: a built-in one */

    float distance;       /* it has faded away by here; 0: 150 */
    float dense_distance; /* it thins beyond here; 0: a tenth of `distance` */
    uint32_t layers;      /* of the views that see it; 0: all */
    uint32_t near_layers; /* with `layers`, of views that see it only nearby: shadow cascades */

    myr_map ground_colors; /* the terrain from above, for the roots; absent: `ground_color` */
    float ground_color[3]; /* linear; all 0: a green */
    float tip_tint[3];     /* the tips' colour over the roots'; all 0: lighter and warmer */
    float recovery;        /* seconds until a trail is gone; 0: 6 */
    float trail_distance;  /* from the eye, within which bodies act; 0: 32 */

    /* With `endless`, the GPU places points around the eye by `rules` on `heights`, and memory
     * follows `distance`. Otherwise only `rules.up` is read, and points come from myr_grass_add. */
    bool endless;
    myr_scatter_rules rules;
    myr_map heights;
    float height_scale; /* 0: 1 */

    /* The grass's GLSL uses this uniform binding, and four texture units from this one. */
    uint32_t uniform_binding, first_unit;
} myr_grass_desc;

/* Destroy it before its context. Fails with MYR_ERROR_RANGE, MYR_ERROR_NOT_FINITE,
 * MYR_ERROR_LIMIT, MYR_ERROR_VERTEX_STORAGE and MYR_ERROR_SHADER. */
myr_result myr_grass_create(myr_context *context, const myr_grass_desc *desc, myr_grass **grass);
void myr_grass_destroy(myr_grass *grass);

/* The same without any GL call, before myr_context_abandon. */
void myr_grass_abandon(myr_grass *grass);

/* A point is a tuft: `height` tall, of blades or cards `width` wide, up to twice the height. Its
 * colour multiplies the tips'. Fails as myr_set_add does. */
myr_result myr_grass_add(myr_grass *grass, const myr_point *points, size_t count,
                         myr_instance *handles);

/* The set that holds the added points, to remove or hide them. Null for endless grass. */
myr_set myr_grass_set(const myr_grass *grass);

/* Says that the maps changed in `region`, as myr_map_brush reports it. Array maps are read again
 * there, so they must still be alive, and endless grass regrows there at the next update. */
myr_result myr_grass_refresh(myr_grass *grass, myr_rect region);

typedef struct myr_wind {
    float direction[2]; /* along u and v; both 0: along u */
    float strength;     /* about how far it bends a blade, in radians; 0: calm */
    float speed;        /* of its waves, in units a second; 0: 4 */
    float wavelength;   /* 0: 12 */
} myr_wind;

/* A sphere that has moved in a line since the last update. */
typedef struct myr_body {
    float from[3], to[3], radius;
} myr_body;

typedef struct myr_grass_frame {
    double time,
        previous_time; /* seconds; wind depends on nothing else, so they may run backwards */
    float eye[3];      /* in world space, like the bodies */
    myr_wind wind;
    const myr_body *bodies;
    uint32_t body_count;
} myr_grass_frame;

/* Once a frame, between myr_frame_begin and myr_cull. Fails with MYR_ERROR_ORDER. */
myr_result myr_grass_update(myr_grass *grass, const myr_grass_frame *frame);

/* For the supplied shading. Colours are linear, and positions are from the frame's origin. */
typedef struct myr_grass_light {
    float to_sun[3], sun_color[3], sky_color[3];
    float fog_color[3], fog_distance; /* the fog is total there; 0: none */
    float exposure; /* above 0, the output is sqrt(1 - exp(-exposure * color)); 0: linear */

    /* A GL_TEXTURE_2D_ARRAY of depth, with any filter and compare mode, and each layer's
     * orthographic view-projection, nearest first: to -1..1, with nearer depths less. */
    uint32_t shadow_map, cascade_count;
    const float *cascade_matrices;
    float shadow_bias; /* in world units, doubled for each further cascade; try 0.1 */
} myr_grass_light;

typedef struct myr_grass_draw_desc {
    myr_view view;
    myr_phase phase;
    /* The view-projection for the supplied shaders. Null: draw with the current program. */
    const float *clip_matrix;
    const myr_grass_light *light; /* null: depth only, as for a shadow */
} myr_grass_draw_desc;

/* Draws both sides of every blade. Fails as myr_draw does. */
myr_result myr_grass_draw(myr_grass *grass, const myr_grass_draw_desc *desc);

/* For the host's own vertex shader, in place of MYR_GLSL_VERTEX, which it includes: gives
 * myr_blade(); see docs/grass.md. The text lives as long as the grass. */
const char *myr_grass_glsl(const myr_grass *grass);

#ifdef __cplusplus
}
#endif

#endif
