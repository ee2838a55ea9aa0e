/* Placing instances of any model over a surface. The rules at the top of myriad.h hold here too.
 *
 * Places on the ground are (u, v): the two coordinates that are not up, in the order x, y, z. */
#ifndef MYRIAD_SCATTER_H
#define MYRIAD_SCATTER_H

#include <myriad/myriad.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MYR_MAX_MAP_SIZE 16384u      /* texels a side */
#define MYR_MAX_SCATTERED (1u << 28) /* candidates in one call */

typedef enum myr_axis { MYR_Y_UP, MYR_Z_UP, MYR_X_UP } myr_axis;

typedef struct myr_rect {
    float min[2], max[2];
} myr_rect;

/* The integer kinds read as 0 to 1. Colours are in sRGB. */
typedef enum myr_texel {
    MYR_TEXEL_FLOAT,
    MYR_TEXEL_UINT8,
    MYR_TEXEL_UINT16,
    MYR_TEXEL_RGBA8
} myr_texel;

/* Values over a rectangle of ground, filtered linearly. The first texel is on its least corner and
 * the last on its greatest, and outside it the edge goes on. With `repeats` it tiles the ground,
 * and the first texel comes again on its greatest corner. A map with neither texels nor a texture
 * is absent. */
typedef struct myr_map {
    void *texels; /* rows along u, tightly packed; only a brush writes them */
    uint32_t width, height;
    myr_rect area;
    myr_texel type;
    bool repeats;
    uint32_t texture; /* the host's GL_TEXTURE_2D of that size, in place of `texels` */
} myr_map;

typedef struct myr_point {
    float position[3];
    float normal[3]; /* the direction that it stands in */
    float width, height;
    float turn; /* radians about the normal */
    uint8_t color[4];
} myr_point;

/* Which places get a point, and what it looks like. */
typedef struct myr_scatter_rules {
    uint32_t seed;
    myr_axis up;
    float density; /* points a square unit: of ground, or of a mesh's surface */
    myr_map density_map;
    float noise_size, noise_threshold; /* keeps where noise of that grain, 0 to 1, is above this */
    float min_slope, max_slope;        /* radians from level; a maximum of 0: any */
    float min_height, max_height;      /* both 0: any */
    float align;                       /* 0: stands upright; 1: along the surface's normal */
    float width, height;               /* 0: 1 */
    float size_variation;              /* both are scaled by up to this much either way, 0 to 1 */
    myr_map size_map;                  /* and by this */
    bool no_turn;
    uint8_t colors[2][4]; /* each point has a random blend of the two; all 0: white */
} myr_scatter_rules;

/* One of the three; with none, level ground at height 0. */
typedef struct myr_surface {
    myr_map heights;
    float height_scale; /* on the map's values; 0: 1 */

    float (*height_at)(void *user, float u, float v);
    void *user;

    myr_array vertices;      /* float[3] */
    const uint32_t *indices; /* counter-clockwise triangles */
    uint32_t vertex_count, index_count;
} myr_surface;

typedef struct myr_scatter_desc {
    myr_surface surface;
    myr_scatter_rules rules;
    float spacing;     /* no two points are closer; it leaves at most 1 / (pi * spacing^2) a unit */
    myr_map color_map; /* multiplies the points' colours */
    myr_hooks hooks;
} myr_scatter_desc;

typedef struct myr_points {
    myr_point *items;
    size_t count;
    myr_hooks hooks;
} myr_points;

/* The points of the field that lie in `region`, its greatest edges left out. The field depends on
 * the descriptor alone, so regions of any size and order join without a seam. Any thread, with no
 * GL context, so maps must be arrays. Fails with MYR_ERROR_NOT_FINITE, MYR_ERROR_RANGE and
 * MYR_ERROR_LIMIT. */
myr_result myr_scatter(const myr_scatter_desc *desc, myr_rect region, myr_points *points);
void myr_points_free(myr_points *points);

/* Adds scattered points, or the host's own, to a set whose model stands along `model_up` and is
 * one unit wide and high. Fails as myr_set_add does. */
myr_result myr_points_add(myr_context *context, myr_set set, const myr_point *points, size_t count,
                          myr_axis model_up, myr_instance *handles);

/* Replaces the instances of a set with no parent that stand in `region` by a new scatter there,
 * after a brush for instance. Its cost follows the region. */
myr_result myr_scatter_again(myr_context *context, myr_set set, const myr_scatter_desc *desc,
                             myr_rect region);

/* Copies a map's texture to its `texels`, which have room. It waits for the GPU. */
myr_result myr_map_download(myr_context *context, const myr_map *map);

/* Moves the map's values towards `value`: by `strength` at the centre, falling to 0 at `radius`. */
typedef struct myr_brush {
    float center[2], radius;
    float strength; /* 0 to 1 */
    float value[4]; /* as the map reads; only a colour map uses all four */
} myr_brush;

/* `changed` receives the ground on which the map now reads differently, which has no end where an
 * edge texel or a repeating map has changed. An array needs no context, and may be brushed on any
 * thread; a texture must be R32F, R8, R16 or RGBA8, as its `type` says. A repeating map is brushed
 * only within its own rectangle. */
myr_result myr_map_brush(myr_context *context, const myr_map *map, const myr_brush *brush,
                         myr_rect *changed);

#ifdef __cplusplus
}
#endif

#endif
