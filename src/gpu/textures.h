/* Textures, and passes that read and write them, for the vegetation. Unlike the core's GL code,
 * each function here puts back whatever state it changes, for every host. */
#ifndef MYR_GPU_TEXTURES_H
#define MYR_GPU_TEXTURES_H

#include "gpu/buffer.h"
#include "gpu/host_state.h"
#include "grass/layout.h"

#include <myriad/scatter.h>

/* myr_texel, and one more. */
#define MYR_TEXEL_VEC4 ((myr_texel)(MYR_TEXEL_RGBA8 + 1))

typedef struct myr_texture {
    GLuint name;
    size_t bytes;
} myr_texture;

/* Texels from `first` to `last`, both included. */
typedef struct myr_span2 {
    int32_t first[2], last[2];
} myr_span2;

/* Of the map's size and type, and holding its texels if it has any. */
myr_result myr_texture_create(myr_device *device, const myr_map *map, bool mipmaps,
                              myr_texture *texture);
void myr_texture_free(myr_device *device, myr_texture *texture);
void myr_texture_write(myr_device *device, GLuint texture, const myr_map *map, myr_span2 span);

/* The map's own texture must be as large as it says; with `exactly`, of its type too. */
myr_result myr_texture_check(myr_device *device, const myr_map *map, bool exactly);
void myr_texture_read(myr_device *device, const myr_map *map);

typedef enum myr_sampling {
    MYR_CLAMPED,
    MYR_REPEATED,
    MYR_MIPMAPPED,
    MYR_COMPARED,
    MYR_SAMPLINGS
} myr_sampling;

typedef struct myr_unit {
    GLuint texture; /* a 2D array if it is compared, or else 2D */
    myr_sampling sampling;
} myr_unit;

typedef struct myr_bindings {
    GLuint program; /* 0: the host's stays */
    const void *uniforms;
    size_t uniform_size;
    uint32_t uniform_binding, first_unit, unit_count;
    myr_unit units[MYR_GRASS_UNITS];
    GLuint image; /* at image unit 0, unless 0 */
    myr_texel image_type;
    bool two_sided;
} myr_bindings;

typedef struct myr_unbinding {
    const myr_bindings *bound;
    GLint program, uniform, unit, textures[MYR_GRASS_UNITS], samplers[MYR_GRASS_UNITS], image[6];
    myr_binding uniform_binding;
    bool culled_faces;
    bool all_bound; /* no texture was dead or of another target */
} myr_unbinding;

/* Makes the samplers, the uniform buffer and the blank texture that binding needs, once. */
myr_result myr_bindings_prepare(myr_device *device);
myr_result myr_bindings_check(myr_device *device, uint32_t uniform_binding, uint32_t first_unit);
void myr_bind(myr_device *device, const myr_bindings *bindings, myr_unbinding *undo);
void myr_unbind(myr_device *device, const myr_unbinding *undo);

/* Runs a compute program of 8 by 8 over an image, and issues the barriers for any later use. */
void myr_run_image_pass(myr_device *device, const myr_bindings *bindings, uint32_t width,
                        uint32_t height);

#endif
