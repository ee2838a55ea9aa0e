/* Double-precision affine maps, which cglm does not have. */
#ifndef MYR_SPACE_AFFINE_H
#define MYR_SPACE_AFFINE_H

#include <math.h>
#include <stdbool.h>

typedef struct myr_affine {
    double columns[4][3]; /* the last is the translation */
} myr_affine;

static inline double myr_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double myr_length(const double a[3]) {
    return sqrt(myr_dot(a, a));
}

static inline bool myr_points_agree(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static inline void myr_cross(const double a[3], const double b[3], double out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

myr_affine myr_affine_identity(void);
myr_affine myr_affine_from_matrix(const double matrix[16]);
myr_affine myr_affine_from_basis(const float basis[9]);
double myr_affine_determinant(const myr_affine *map);
bool myr_affine_invert(const myr_affine *map, myr_affine *inverse);
void myr_affine_vector(const myr_affine *map, const double vector[3], double out[3]);
void myr_affine_point(const myr_affine *map, const double point[3], double out[3]);

/* At least the most that the map lengthens a vector; exact if its columns are perpendicular. */
double myr_affine_stretch(const myr_affine *map);

#endif
