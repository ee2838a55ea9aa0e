/* Maps over the ground, and the ground's coordinates. */
#ifndef MYR_VEGETATION_MAP_H
#define MYR_VEGETATION_MAP_H

#include "gpu/textures.h"

static inline bool myr_map_present(const myr_map *map) {
    return map->texels || map->texture;
}

/* Which of x, y and z are u, v and up. */
static inline const uint8_t *myr_axes_of(myr_axis up) {
    static const uint8_t axes[3][3] = {{0, 2, 1}, {0, 1, 2}, {1, 2, 0}};
    return axes[up];
}

myr_result myr_map_check(myr_env *env, const char *name, const myr_map *map);
myr_result myr_rect_check(myr_env *env, myr_rect rect);

/* A map made ready for many readings. */
typedef struct myr_map_reader {
    const myr_map *map; /* null if it is absent */
    float scales[2];    /* texels a unit */
} myr_map_reader;

myr_map_reader myr_map_reader_make(const myr_map *map);

/* Places are read a run at a time, in arrays, so that the loops vectorise. */
#define MYR_RUN 64u
typedef float myr_run_floats[MYR_RUN];

/* One channel at (us[i], vs[i]), and unless `slopes` is null, how it changes along u and v. */
void myr_map_read(const myr_map_reader *reader, uint32_t channel, size_t count, const float *us,
                  const float *vs, float *restrict values, myr_run_floats *restrict slopes);

/* The texels that any reading within `region` uses. */
myr_span2 myr_map_span(const myr_map *map, myr_rect region);

/* For ground coordinates that are measured from `origin`. */
myr_gpu_map myr_map_describe(const myr_map *map, const double origin[2]);

#endif
