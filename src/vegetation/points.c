/* Turns points into instances. */
#include "scene/scene.h"
#include "space/unit.h"
#include "vegetation/rules.h"

#include <cglm/cglm.h>

typedef struct pose {
    float rotation[4], scale[3];
    uint8_t color[4];
} pose;

static void stand(const myr_point *point, int up, float rotation[4]) {
    vec3 axis = {0}, direction;
    versor tilt = GLM_QUAT_IDENTITY_INIT, turn = {[3] = cosf(point->turn / 2)};
    axis[up] = 1;
    turn[up] = sinf(point->turn / 2);
    memcpy(direction, point->normal, sizeof direction);
    myr_normalize3(direction);
    glm_vec3_cross(axis, direction, tilt);
    tilt[3] = 1 + direction[up];
    if (tilt[3] < 1e-6f)
        tilt[(up + 1) % 3] = 1;
    versor both;
    glm_quat_mul(tilt, turn, both);
    memcpy(rotation, both, sizeof both);
}

myr_result myr_points_store(myr_context *context, myr_set set, const myr_point *points,
                            size_t count, myr_axis model_up, bool tufts, myr_instance *handles) {
    myr_env *env = &myr_scene_of(context)->device.env;
    if (count > 0)
        MYR_REQUIRE(env, points);
    MYR_TRY(myr_check_value(env, "model_up", model_up, MYR_Y_UP, MYR_X_UP));
    if (count == 0 || count > MYR_MAX_INSTANCES)
        return myr_set_add(context, set, &(myr_instances){.count = count}, NULL);
    pose *poses = myr_alloc(env, count, sizeof *poses);
    if (!poses)
        return MYR_ERROR_MEMORY;
    const int up = myr_axes_of(model_up)[2];
    myr_result result = MYR_OK;
    for (size_t i = 0; result == MYR_OK && i < count; i++) {
        const myr_point *point = &points[i];
        stand(point, up, poses[i].rotation);
        for (int k = 0; k < 3; k++)
            poses[i].scale[k] = tufts || k == up ? point->height : point->width;
        memcpy(poses[i].color, point->color, sizeof point->color);
        if (tufts && !(point->width >= 0 && point->height > 0))
            result =
                MYR_FAIL(env, MYR_ERROR_RANGE, "Point %llu needs a width, and a height above 0.",
                         (unsigned long long)i);
        else if (tufts)
            poses[i].color[3] =
                (uint8_t)lrintf(UINT8_MAX * myr_width_code(point->width, point->height));
    }
    if (result == MYR_OK)
        result = myr_set_add(context, set,
                             &(myr_instances){count,
                                              {points->position, sizeof *points},
                                              .rotations = {poses->rotation, sizeof *poses},
                                              .scales = {poses->scale, sizeof *poses},
                                              .colors = {poses->color, sizeof *poses}},
                             handles);
    myr_free(env, poses);
    return result;
}

myr_result myr_points_add(myr_context *context, myr_set set, const myr_point *points, size_t count,
                          myr_axis model_up, myr_instance *handles) {
    return context ? myr_points_store(context, set, points, count, model_up, false, handles)
                   : MYR_ERROR_ARGUMENT;
}
