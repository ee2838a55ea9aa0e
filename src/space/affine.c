#include "space/affine.h"

myr_affine myr_affine_identity(void) {
    return (myr_affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
}

myr_affine myr_affine_from_matrix(const double matrix[16]) {
    myr_affine map;
    for (int c = 0; c < 4; c++)
        for (int k = 0; k < 3; k++)
            map.columns[c][k] = matrix[4 * c + k];
    return map;
}

myr_affine myr_affine_from_basis(const float basis[9]) {
    return (myr_affine){{{basis[0], basis[1], basis[2]},
                         {basis[3], basis[4], basis[5]},
                         {basis[6], basis[7], basis[8]}}};
}

double myr_affine_determinant(const myr_affine *map) {
    double normal[3];
    myr_cross(map->columns[0], map->columns[1], normal);
    return myr_dot(normal, map->columns[2]);
}

bool myr_affine_invert(const myr_affine *map, myr_affine *inverse) {
    const double scale = 1 / myr_affine_determinant(map);
    if (!isfinite(scale))
        return false;
    for (int k = 0; k < 3; k++) {
        double row[3];
        myr_cross(map->columns[(k + 1) % 3], map->columns[(k + 2) % 3], row);
        for (int c = 0; c < 3; c++)
            inverse->columns[c][k] = row[c] * scale;
        inverse->columns[3][k] = -myr_dot(row, map->columns[3]) * scale;
    }
    return true;
}

void myr_affine_vector(const myr_affine *map, const double vector[3], double out[3]) {
    const double x = vector[0], y = vector[1], z = vector[2];
    for (int k = 0; k < 3; k++)
        out[k] = map->columns[0][k] * x + map->columns[1][k] * y + map->columns[2][k] * z;
}

void myr_affine_point(const myr_affine *map, const double point[3], double out[3]) {
    myr_affine_vector(map, point, out);
    for (int k = 0; k < 3; k++)
        out[k] += map->columns[3][k];
}

/* Gershgorin's bound on the largest eigenvalue of the Gram matrix. */
double myr_affine_stretch(const myr_affine *map) {
    double most = 0;
    for (int a = 0; a < 3; a++) {
        double sum = 0;
        for (int b = 0; b < 3; b++)
            sum += fabs(myr_dot(map->columns[a], map->columns[b]));
        most = sum > most ? sum : most;
    }
    return sqrt(most);
}
