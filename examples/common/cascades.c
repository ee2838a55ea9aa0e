#include "common/cascades.h"

/* Each cascade holds a sphere around its slice and moves by whole texels, so shadows do not
 * shimmer as the camera turns and moves. */
void cascades_fit(const float *view, const float *projection, float distance, const vec3 to_sun,
                  int size, cascade *cascades, uint32_t count) {
    const float spread = powf(projection[0], -2) + powf(projection[5], -2);
    mat4 to_world, to_light;
    memcpy(to_world, view, sizeof to_world);
    glm_inv_tr(to_world);
    glm_look(GLM_VEC3_ZERO, (vec3){-to_sun[0], -to_sun[1], -to_sun[2]}, GLM_YUP, to_light);
    float from = 0;
    for (uint32_t c = 0; c < count; c++) {
        const float to =
            distance * powf(3, (float)(c + 1 - (int64_t)count) * fminf(1, 3 / ((float)count - 1)));
        const float along = fminf((from + to) / 2 * (1 + spread), to);
        const float radius = sqrtf((to - along) * (to - along) + to * to * spread);
        const float texel = 2 * radius / (float)size;
        vec3 center;
        glm_mat4_mulv3(to_world, (vec3){0, 0, -along}, 1, center);
        glm_mat4_mulv3(to_light, center, 1, center);
        glm_mat4_copy(to_light, cascades[c].view);
        for (int k = 0; k < 3; k++)
            cascades[c].view[3][k] = -roundf(center[k] / texel) * texel;
        glm_ortho(-radius, radius, -radius, radius, -radius, radius, cascades[c].projection);
        cascades[c].radius = radius;
        from = to;
    }
}

myr_camera cascade_camera(const cascade *fitted, myr_view view, myr_view eye) {
    return (myr_camera){.view = view,
                        .view_matrix = fitted->view[0],
                        .projection = fitted->projection[0],
                        .depth_clamp = true,
                        .layers = LAYER_SHADOW,
                        .lod_view = eye};
}
