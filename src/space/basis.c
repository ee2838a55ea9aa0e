/* cglm's conversions branch on the rotation and take one at a time, which is several times slower.
 */
#include "space/basis.h"

#include "space/unit.h"

#include <float.h>

/* Matrices built from floats are perpendicular only to within rounding. This is a cosine. */
#define SHEAR_TOLERANCE 1e-4

/* A column whose square is less has lost its direction to underflow, and counts as zero. */
#define LEAST_SQUARE 1e-32f

/* As myr_compose does in records.glsl. */
void myr_basis_compose(const float rotation[4], const float scale[3], float basis[9]) {
    const float *q = rotation;
    const float twice = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int c = 0; c < 3; c++) {
        const int next = (c + 1) % 3, last = (c + 2) % 3;
        basis[3 * c + c] = (1 - twice * (q[next] * q[next] + q[last] * q[last])) * scale[c];
        basis[3 * c + next] = twice * (q[c] * q[next] + q[3] * q[last]) * scale[c];
        basis[3 * c + last] = twice * (q[c] * q[last] - q[3] * q[next]) * scale[c];
    }
}

void myr_basis_lengths(const float basis[9], float lengths[3]) {
    for (size_t c = 0; c < 3; c++)
        lengths[c] = glm_vec3_norm((float *)basis + 3 * c);
}

bool myr_basis_shears(const float basis[9]) {
    bool shears = false;
    for (size_t c = 0; c < 3; c++) {
        float *column = (float *)basis + 3 * c, *next = (float *)basis + 3 * ((c + 1) % 3);
        const double along = glm_vec3_dot(column, next) / SHEAR_TOLERANCE;
        const float a = glm_vec3_norm2(column), b = glm_vec3_norm2(next);
        shears |= along * along > (double)a * b && a >= LEAST_SQUARE && b >= LEAST_SQUARE;
    }
    return shears;
}

/* A column of no length has no direction: any that completes the frame will do. */
static void complete_frame(myr_bases *bases, size_t i) {
    vec3 axes[3];
    for (size_t k = 0; k < 9; k++)
        axes[k / 3][k % 3] = bases->scales[k / 3][i] == 0 ? 0 : bases->given[k][i];
    for (int c = 0; c < 3; c++) {
        float *next = axes[(c + 1) % 3], *last = axes[(c + 2) % 3];
        if (bases->scales[c][i] != 0)
            continue;
        glm_vec3_cross(next, last, axes[c]);
        if (glm_vec3_norm2(axes[c]) == 0) {
            vec3 known, other = {0};
            glm_vec3_copy(glm_vec3_norm2(next) > 0 ? next : last, known);
            if (glm_vec3_norm2(known) == 0)
                known[(c + 1) % 3] = 1;
            other[fabsf(known[(c + 2) % 3]) < 0.9f ? (c + 2) % 3 : c] = 1;
            glm_vec3_cross(known, other, axes[c]);
        }
        myr_normalize3(axes[c]);
    }
    for (size_t k = 0; k < 9; k++)
        bases->given[k][i] = axes[k / 3][k % 3];
}

static void take_out_scales(myr_bases *bases, size_t c) {
    float *x = bases->given[3 * c], *y = bases->given[3 * c + 1], *z = bases->given[3 * c + 2];
    for (size_t i = 0; i < bases->count; i++) {
        const float squared = x[i] * x[i] + y[i] * y[i] + z[i] * z[i];
        const float counts = 0.5f + copysignf(0.5f, squared - LEAST_SQUARE); /* with no branch */
        const float length = sqrtf(squared) * counts;
        const float shrink = 1 / (length + FLT_MIN);
        bases->scales[c][i] = length;
        x[i] *= shrink;
        y[i] *= shrink;
        z[i] *= shrink;
    }
}

/* A mirror goes into the first scale. Each row is the quaternion times four of one of its
 * components. Some may vanish, but never their sum once they all point the same way. */
static void find_rotations(myr_bases *bases) {
    for (size_t i = 0; i < bases->count; i++) {
        vec3 m[3], normal;
        for (size_t k = 0; k < 9; k++)
            m[k / 3][k % 3] = bases->given[k][i];
        glm_vec3_cross(m[1], m[2], normal);
        const float sense = copysignf(1, glm_vec3_dot(m[0], normal));
        bases->scales[0][i] *= sense;
        glm_vec3_scale(m[0], sense, m[0]);
        const float xy = m[0][1] + m[1][0], yz = m[1][2] + m[2][1], zx = m[2][0] + m[0][2];
        const float wx = m[1][2] - m[2][1], wy = m[2][0] - m[0][2], wz = m[0][1] - m[1][0];
        const float rows[4][4] = {{1 + m[0][0] - m[1][1] - m[2][2], xy, zx, wx},
                                  {xy, 1 - m[0][0] + m[1][1] - m[2][2], yz, wy},
                                  {zx, yz, 1 - m[0][0] - m[1][1] + m[2][2], wz},
                                  {wx, wy, wz, 1 + m[0][0] + m[1][1] + m[2][2]}};
        float sum[4] = {rows[3][0], rows[3][1], rows[3][2], rows[3][3]};
        for (size_t r = 0; r < 3; r++) {
            const float way = copysignf(1, sum[r]);
            for (size_t k = 0; k < 4; k++)
                sum[k] += way * rows[r][k];
        }
        for (size_t k = 0; k < 4; k++)
            bases->rotations[k][i] = sum[k];
    }
}

void myr_bases_decompose(myr_bases *bases) {
    for (size_t c = 0; c < 3; c++)
        take_out_scales(bases, c);
    for (size_t i = 0; i < bases->count; i++)
        if (bases->scales[0][i] == 0 || bases->scales[1][i] == 0 || bases->scales[2][i] == 0)
            complete_frame(bases, i);
    find_rotations(bases);
}
