/* The host's strided arrays: checked whole before anything changes, and then read. */
#ifndef MYR_RECORDS_INPUT_H
#define MYR_RECORDS_INPUT_H

#include "records/record.h"

/* Each array, with the bytes in an element. */
#define MYR_INPUT_ARRAYS(ARRAY, layout)                                                            \
    ARRAY(positions, 3 * sizeof(float))                                                            \
    ARRAY(precise_positions, 3 * sizeof(double))                                                   \
    ARRAY(rotations, 4 * sizeof(float))                                                            \
    ARRAY(scales, 3 * sizeof(float))                                                               \
    ARRAY(uniform_scales, sizeof(float))                                                           \
    ARRAY(matrices, 16 * sizeof(float))                                                            \
    ARRAY(colors, 4 * sizeof(uint8_t))                                                             \
    ARRAY(custom, (layout)->size[MYR_COLUMN_CUSTOM])

/* Fills in `checked`, whose strides are never zero. The rest here is for such input. */
myr_result myr_input_check(myr_env *env, const myr_layout *layout, const myr_instances *given,
                           bool adding, myr_instances *checked);

static inline const void *myr_element(const myr_array *array, size_t index) {
    return (const uint8_t *)array->data + index * array->stride;
}

static inline void myr_read_element(const myr_array *array, size_t index, void *out, size_t size) {
    memcpy(out, myr_element(array, index), size);
}

static inline bool myr_input_has_positions(const myr_instances *input) {
    return input->positions.data || input->precise_positions.data || input->matrices.data;
}

static inline bool myr_input_has_scales(const myr_instances *input) {
    return input->scales.data || input->uniform_scales.data;
}

/* Whether it can change how far an instance reaches, or mirror it. */
static inline bool myr_input_reshapes(const myr_instances *input) {
    return myr_input_has_scales(input) || input->matrices.data;
}

static inline bool myr_input_moves(const myr_instances *input) {
    return myr_input_has_positions(input) || input->rotations.data || myr_input_has_scales(input);
}

/* Where its positions are, as floats. Precise ones replace them. */
static inline myr_array myr_input_float_positions(const myr_instances *input) {
    if (!input->matrices.data)
        return input->positions;
    return (myr_array){(const uint8_t *)input->matrices.data + 12 * sizeof(float),
                       input->matrices.stride};
}

static inline void myr_input_position(const myr_instances *input, size_t index,
                                      double position[3]) {
    const myr_array floats = myr_input_float_positions(input);
    if (input->precise_positions.data) {
        myr_read_element(&input->precise_positions, index, position, 3 * sizeof *position);
        return;
    }
    for (size_t k = 0; k < 3; k++) {
        float given = 0;
        if (floats.data)
            memcpy(&given, (const uint8_t *)myr_element(&floats, index) + k * sizeof given,
                   sizeof given);
        position[k] = given;
    }
}

static inline void myr_input_scale(const myr_instances *input, size_t index, float scale[3]) {
    if (input->scales.data) {
        myr_read_element(&input->scales, index, scale, 3 * sizeof *scale);
    } else if (input->uniform_scales.data) {
        myr_read_element(&input->uniform_scales, index, scale, sizeof *scale);
        scale[1] = scale[2] = scale[0];
    } else {
        scale[0] = scale[1] = scale[2] = 1;
    }
}

static inline void myr_input_basis(const myr_instances *input, size_t index, float basis[9]) {
    const uint8_t *matrix = myr_element(&input->matrices, index);
    for (size_t c = 0; c < 3; c++)
        memcpy(basis + 3 * c, matrix + 4 * c * sizeof *basis, 3 * sizeof *basis);
}

#endif
