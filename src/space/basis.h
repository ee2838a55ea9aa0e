/* A basis is three columns of floats. This turns one into a rotation and a scale, and back. */
#ifndef MYR_SPACE_BASIS_H
#define MYR_SPACE_BASIS_H

#include <stdbool.h>
#include <stddef.h>

/* The rotation may have any length but zero. */
void myr_basis_compose(const float rotation[4], const float scale[3], float basis[9]);

#define MYR_MOST_BASES 64u

/* The arrays run across the bases, so that their long chains of roots and divisions vectorise. */
typedef struct myr_bases {
    size_t count;
    float given[9][MYR_MOST_BASES];
    float rotations[4][MYR_MOST_BASES], scales[3][MYR_MOST_BASES];
} myr_bases;

static inline void myr_bases_push(myr_bases *bases, const float basis[9]) {
    for (size_t k = 0; k < 9; k++)
        bases->given[k][bases->count] = basis[k];
    bases->count++;
}

/* It spoils what was given, and leaves out any shear. A rotation's length is at least 2. */
void myr_bases_decompose(myr_bases *bases);

static inline void myr_bases_get(const myr_bases *bases, size_t i, float rotation[4],
                                 float scale[3]) {
    for (size_t k = 0; k < 4; k++)
        rotation[k] = bases->rotations[k][i];
    for (size_t k = 0; k < 3; k++)
        scale[k] = bases->scales[k][i];
}

void myr_basis_lengths(const float basis[9], float lengths[3]);
bool myr_basis_shears(const float basis[9]);

#endif
