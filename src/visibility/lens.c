#include "visibility/lens.h"

static const float identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

bool myr_camera_has_viewport(const myr_camera *camera) {
    return camera->viewport[2] > 0 && camera->viewport[3] > 0;
}

myr_result myr_camera_check(myr_env *env, const myr_camera *camera) {
    MYR_REQUIRE(env, camera->projection);
    MYR_TRY(myr_check_floats(env, "projection", camera->projection, 16));
    if (camera->view_matrix)
        MYR_TRY(myr_check_floats(env, "view_matrix", camera->view_matrix, 16));
    if (camera->plane_count > MYR_MAX_EXTRA_PLANES)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "A camera has at most %u extra planes.",
                        MYR_MAX_EXTRA_PLANES);
    if (camera->plane_count > 0)
        MYR_REQUIRE(env, camera->planes);
    MYR_TRY(myr_check_floats(env, "planes", camera->planes, 4 * (size_t)camera->plane_count));
    for (int k = 0; k < 4; k++)
        MYR_TRY(myr_check_value(env, "viewport", camera->viewport[k],
                                k < 2 && !camera->occlusion ? INT32_MIN : 0, 1 << 16));
    MYR_TRY(myr_check_value(env, "jitter", camera->jitter, 0, 1024));
    MYR_TRY(myr_check_value(env, "lod_pixels", camera->lod_pixels,
                            camera->lod_pixels == 0 ? 0 : 1e-6, 1e6));
    MYR_TRY(myr_check_value(env, "lod_bias", camera->lod_bias, -32, 32));
    MYR_TRY(
        myr_check_value(env, "lod_hysteresis", camera->lod_hysteresis, -MYR_MAX_MAGNITUDE, 0.5));
    MYR_TRY(myr_check_value(env, "min_pixels", camera->min_pixels, 0, 1e6));
    const bool measures = camera->min_pixels > 0 && camera->lod_view.index == 0;
    if ((camera->occlusion || camera->jitter > 0 || measures) && !myr_camera_has_viewport(camera))
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Occlusion, `jitter` and `min_pixels` need the camera's `viewport`.");
    return MYR_OK;
}

static void multiply(const float *projection, const float *view, double rows[4][4]) {
    memset(rows, 0, 16 * sizeof(double));
    for (int r = 0; r < 4; r++)
        for (int c = 0; c < 4; c++)
            for (int k = 0; k < 4; k++)
                rows[r][c] += (double)projection[4 * k + r] * view[4 * c + k];
}

static void add_planes(const myr_camera *camera, double clip[4][4], myr_frustum *frustum) {
    static const double nothing[4] = {0};
    for (int axis = 0; axis < 2; axis++) {
        const double widening =
            camera->jitter > 0 ? 2.0 * camera->jitter / camera->viewport[2 + axis] : 0;
        double w[4];
        for (int k = 0; k < 4; k++)
            w[k] = clip[3][k] * (1 + widening);
        myr_frustum_add(frustum, w, 1, clip[axis]);
        myr_frustum_add(frustum, w, -1, clip[axis]);
    }
    if (!camera->depth_clamp) {
        myr_frustum_add(frustum, camera->zero_to_one ? nothing : clip[3], 1, clip[2]);
        myr_frustum_add(frustum, clip[3], -1, clip[2]);
    }
    for (size_t p = 0; p < camera->plane_count; p++) {
        const float *given = camera->planes + 4 * p;
        myr_frustum_add(frustum, (const double[]){given[0], given[1], given[2], given[3]}, 0,
                        nothing);
    }
}

/* The point where three rows are all zero. */
static bool meeting_point(const double *a, const double *b, const double *c, double point[3]) {
    myr_affine map, inverse;
    for (int k = 0; k < 4; k++)
        memcpy(map.columns[k], (const double[]){a[k], b[k], c[k]}, sizeof map.columns[k]);
    if (!myr_affine_invert(&map, &inverse))
        return false;
    for (int k = 0; k < 3; k++)
        point[k] = fmax(-1e15, fmin(inverse.columns[3][k], 1e15));
    return true;
}

/* From the projection alone, so that turning the camera cannot change it by a bit. */
static double pixels_per_unit(const myr_camera *camera, bool parallel) {
    const float *p = camera->projection;
    const double w[3] = {p[3], p[7], p[11]};
    double most = 0;
    for (int axis = 0; axis < 2; axis++) {
        double row[3] = {p[axis], p[4 + axis], p[8 + axis]}, across[3];
        myr_cross(row, w, across);
        const double scale = parallel ? myr_length(row) : myr_length(across) / myr_dot(w, w);
        most = fmax(most, scale * camera->viewport[2 + axis] / 2);
    }
    return most;
}

static void map_to_pixels(const myr_camera *camera, double clip[4][4], double rows[4][4]) {
    const double sense = camera->reversed_depth ? -1 : 1, up = camera->upper_left ? -1 : 1;
    for (int k = 0; k < 4; k++) {
        const double w = rows[3][k] = clip[3][k];
        rows[0][k] = (clip[0][k] + w) * camera->viewport[2] / 2;
        rows[1][k] = (up * clip[1][k] + w) * camera->viewport[3] / 2;
        rows[2][k] = sense * (camera->zero_to_one ? clip[2][k] : (clip[2][k] + w) / 2);
    }
}

void myr_lens_make(const myr_camera *camera, myr_lens *lens) {
    const float *view = camera->view_matrix ? camera->view_matrix : identity;
    double clip[4][4], eye_space[4][4];
    multiply(camera->projection, view, clip);
    *lens = (myr_lens){.farthest = 1};
    lens->parallel = !meeting_point(clip[0], clip[1], clip[3], lens->eye);
    lens->pixels = pixels_per_unit(camera, lens->parallel);
    if (lens->parallel) {
        multiply(identity, view, eye_space);
        meeting_point(eye_space[0], eye_space[1], eye_space[2], lens->eye);
        lens->pixels *= (float)(round(myr_length(eye_space[1]) * 65536) / 65536);
    }
    map_to_pixels(camera, clip, lens->to_pixels);
    add_planes(camera, clip, &lens->frustum);
    for (uint32_t p = 0; p < lens->frustum.count; p++) {
        double height = lens->frustum.offsets[p];
        for (int k = 0; k < 3; k++)
            height += lens->frustum.normals[k][p] * lens->eye[k];
        lens->farthest = MYR_MAX(lens->farthest, height);
    }
    lens->farthest = lens->farthest > 1 ? 2 * lens->farthest : 1e4;
    if (camera->no_culling)
        lens->frustum = (myr_frustum){0};
}

uint32_t myr_camera_layers(const myr_camera *camera) {
    return camera->layers ? camera->layers : UINT32_MAX;
}

float myr_camera_hysteresis(const myr_camera *camera) {
    return camera->lod_hysteresis == 0 ? 0.05f : fmaxf(camera->lod_hysteresis, 0);
}

/* Each eye is dragged on a leash. The first has none: it serves every distance below the rest. */
void myr_trail_follow(const myr_trail *before, const double eye[3], double hysteresis,
                      myr_trail *trail) {
    for (uint32_t octave = 0; octave < MYR_LOD_OCTAVES; octave++) {
        const double leash = hysteresis * (1u << octave) / (1 << -MYR_LOD_FIRST_OCTAVE);
        const double *old = before && octave > 0 ? before->eyes[octave] : eye;
        const double behind[3] = {old[0] - eye[0], old[1] - eye[1], old[2] - eye[2]};
        const double length = myr_length(behind);
        for (int k = 0; k < 3; k++)
            trail->eyes[octave][k] =
                length <= leash ? old[k] : eye[k] + behind[k] * (leash / length);
    }
}
