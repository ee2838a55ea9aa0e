/* Shadow cascades for a sun. */
#ifndef EXAMPLES_CASCADES_H
#define EXAMPLES_CASCADES_H

#include "common/base.h"

enum { LAYER_CAMERA = 1, LAYER_SHADOW = 2 };

typedef struct cascade {
    mat4 view, projection;
    float radius;
} cascade;

/* Covers a perspective camera's view out to `distance`, with maps of `size` texels across. */
void cascades_fit(const float *view, const float *projection, float distance, const vec3 to_sun,
                  int size, cascade *cascades, uint32_t count);

/* Draw it with GL_DEPTH_CLAMP, which flattens casters that lie sunward of the box onto it. */
myr_camera cascade_camera(const cascade *fitted, myr_view view, myr_view eye);

#endif
