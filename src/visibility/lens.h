/* What culling derives from a camera. No GL. */
#ifndef MYR_VISIBILITY_LENS_H
#define MYR_VISIBILITY_LENS_H

#include "space/frustum.h"

typedef struct myr_lens {
    myr_frustum frustum;
    double to_pixels[4][4]; /* rows */
    double eye[3];
    double pixels;   /* across one unit: at distance 1, unless the projection is parallel */
    double farthest; /* roughly, for sorting */
    bool parallel;
} myr_lens;

/* For each octave of distance, an eye in world space that trails the camera. */
typedef struct myr_trail {
    double eyes[MYR_LOD_OCTAVES][3];
} myr_trail;

myr_result myr_camera_check(myr_env *env, const myr_camera *camera);
void myr_lens_make(const myr_camera *camera, myr_lens *lens);
bool myr_camera_has_viewport(const myr_camera *camera);
uint32_t myr_camera_layers(const myr_camera *camera);
float myr_camera_hysteresis(const myr_camera *camera);

/* With no `before`, every eye starts at the camera. */
void myr_trail_follow(const myr_trail *before, const double eye[3], double hysteresis,
                      myr_trail *trail);

#endif
