#include "space/input.h"

#include <stdio.h>

/* Matrices built from floats are perpendicular and even only to within rounding. */
#define SHEAR_TOLERANCE 1e-4f
#define EVEN_TOLERANCE 1e-4f
#define COMPACT_LEAST_SCALE 0x1p-15f
#define COMPACT_MOST_SCALE 65000.0f
#define COMPACT_MOST_STEPS 0x1p38

static const void *element(const myr_array *array, size_t index) {
    return (const uint8_t *)array->data + index * array->stride;
}

static void read_element(const myr_array *array, size_t index, void *out, size_t size) {
    memcpy(out, element(array, index), size);
}

static myr_result refuse_value(myr_env *env, const char *array, size_t index, double value,
                               double most) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s[%llu]", array, (unsigned long long)index);
    return myr_check_value(env, name, value, -most, most);
}

static inline myr_result check_floats(myr_env *env, const char *name, const myr_array *array,
                                      size_t count, size_t components, float most) {
    for (size_t i = 0; array->data && i < count; i++) {
        const uint8_t *bytes = element(array, i);
        for (size_t k = 0; k < components; k++) {
            float value = 0;
            memcpy(&value, bytes + k * sizeof value, sizeof value);
            if (!(fabsf(value) <= most))
                return refuse_value(env, name, i, value, most);
        }
    }
    return MYR_OK;
}

static myr_result check_precise(myr_env *env, const myr_instances *input, double most) {
    for (size_t i = 0; input->precise_positions.data && i < input->count; i++) {
        double position[3];
        read_element(&input->precise_positions, i, position, sizeof position);
        for (int k = 0; k < 3; k++)
            if (!(fabs(position[k]) <= most))
                return refuse_value(env, "precise_positions", i, position[k], most);
    }
    return MYR_OK;
}

static myr_result check_rotations(myr_env *env, const myr_instances *input) {
    for (size_t i = 0; input->rotations.data && i < input->count; i++) {
        float q[4];
        read_element(&input->rotations, i, q, sizeof q);
        const float squared = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
        if (squared >= 1e-24f && squared <= 1e25f)
            continue;
        MYR_TRY(check_floats(env, "rotations", &input->rotations, i + 1, 4, MYR_MAX_MAGNITUDE));
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "`rotations[%llu]` has no length: the identity is {0, 0, 0, 1}.",
                        (unsigned long long)i);
    }
    return MYR_OK;
}

static void read_scale(const myr_instances *input, size_t index, float scale[3]) {
    if (input->scales.data) {
        read_element(&input->scales, index, scale, 3 * sizeof *scale);
    } else if (input->uniform_scales.data) {
        read_element(&input->uniform_scales, index, scale, sizeof *scale);
        scale[1] = scale[2] = scale[0];
    } else {
        scale[0] = scale[1] = scale[2] = 1;
    }
}

static void read_basis(const myr_instances *input, size_t index, float basis[9]) {
    const uint8_t *matrix = element(&input->matrices, index);
    for (size_t c = 0; c < 3; c++)
        memcpy(basis + 3 * c, matrix + 4 * c * sizeof *basis, 3 * sizeof *basis);
}

static myr_result check_compact_scale(myr_env *env, size_t index, const float scale[3]) {
    const float size = fabsf(scale[0]);
    const float unevenness = fabsf(fabsf(scale[1]) - size) + fabsf(fabsf(scale[2]) - size);
    if (unevenness <= size * EVEN_TOLERANCE &&
        (size == 0 || (size >= COMPACT_LEAST_SCALE && size <= COMPACT_MOST_SCALE)))
        return MYR_OK;
    return MYR_FAIL(env, MYR_ERROR_FORMAT,
                    "Instance %llu has scale (%g, %g, %g), but a compact set holds one size from "
                    "2^-15 to 65000: use MYR_FORMAT_FULL.",
                    (unsigned long long)index, (double)scale[0], (double)scale[1],
                    (double)scale[2]);
}

static myr_result check_matrix(myr_env *env, myr_format format, const myr_instances *input,
                               size_t index, float most) {
    float m[16], basis[9], rotation[4], scale[3];
    read_element(&input->matrices, index, m, sizeof m);
    if (fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) + fabsf(m[15] - 1) > SHEAR_TOLERANCE)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "`matrices[%llu]` is not affine: give column-major matrices whose last "
                        "row is 0, 0, 0, 1.",
                        (unsigned long long)index);
    for (int k = 12; k < 15; k++)
        if (fabsf(m[k]) > most)
            return refuse_value(env, "matrices", index, m[k], most);
    if (format == MYR_FORMAT_AFFINE)
        return MYR_OK;
    read_basis(input, index, basis);
    if (myr_basis_decompose(basis, rotation, scale) > SHEAR_TOLERANCE)
        return MYR_FAIL(env, MYR_ERROR_FORMAT, "`matrices[%llu]` shears: use MYR_FORMAT_AFFINE.",
                        (unsigned long long)index);
    return format == MYR_FORMAT_COMPACT ? check_compact_scale(env, index, scale) : MYR_OK;
}

static bool has_scales(const myr_instances *input) {
    return input->scales.data || input->uniform_scales.data;
}

static myr_result check_values(myr_env *env, const myr_layout *layout, const myr_instances *input) {
    const bool compact = layout->format == MYR_FORMAT_COMPACT;
    const float any = MYR_MAX_MAGNITUDE;
    const float far = compact ? fminf((float)(layout->step * COMPACT_MOST_STEPS), any) : any;
    const size_t count = input->count;
    MYR_TRY(check_floats(env, "positions", &input->positions, count, 3, far));
    MYR_TRY(check_precise(env, input, far));
    MYR_TRY(check_rotations(env, input));
    MYR_TRY(check_floats(env, "scales", &input->scales, count, 3, any));
    MYR_TRY(check_floats(env, "uniform_scales", &input->uniform_scales, count, 1, any));
    MYR_TRY(check_floats(env, "matrices", &input->matrices, count, 16, any));
    for (size_t i = 0; input->matrices.data && i < count; i++)
        MYR_TRY(check_matrix(env, layout->format, input, i, far));
    for (size_t i = 0; compact && has_scales(input) && i < count; i++) {
        float scale[3];
        read_scale(input, i, scale);
        MYR_TRY(check_compact_scale(env, i, scale));
    }
    return MYR_OK;
}

static const char *contradiction(const myr_layout *layout, const myr_instances *input,
                                 bool adding) {
    const bool turns = input->rotations.data != NULL;
    if (input->positions.data && input->precise_positions.data)
        return "Give `positions` or `precise_positions`, not both.";
    if (input->scales.data && input->uniform_scales.data)
        return "Give `scales` or `uniform_scales`, not both.";
    if (input->matrices.data && (input->positions.data || turns || has_scales(input)))
        return "Give `matrices`, or positions, rotations and scales, not both.";
    if (input->custom.data && layout->size[MYR_COLUMN_CUSTOM] == 0)
        return "The set has no custom data: give it a `custom_size`.";
    if (!adding && layout->format == MYR_FORMAT_AFFINE && turns != has_scales(input))
        return "An affine set stores rotation and scale as one: update both, or give `matrices`.";
    return NULL;
}

static myr_result settle_stride(myr_env *env, const char *name, myr_array *array, size_t size,
                                size_t count) {
    if (array->stride == 0)
        array->stride = size;
    if (array->data && array->stride < size)
        return MYR_FAIL(env, MYR_ERROR_RANGE, "The stride of `%s` is in bytes: give at least %u.",
                        name, (unsigned)size);
    if (array->data && count > PTRDIFF_MAX / array->stride)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "`%s` overflows memory: check its stride.", name);
    return MYR_OK;
}

myr_result myr_input_check(myr_env *env, const myr_layout *layout, const myr_instances *given,
                           bool adding, myr_instances *checked) {
    const char *problem = contradiction(layout, given, adding);
    if (problem)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "%s", problem);
    *checked = *given;
#define SETTLE(field, size) MYR_TRY(settle_stride(env, #field, &checked->field, size, given->count))
    SETTLE(positions, 3 * sizeof(float));
    SETTLE(precise_positions, 3 * sizeof(double));
    SETTLE(rotations, 4 * sizeof(float));
    SETTLE(scales, 3 * sizeof(float));
    SETTLE(uniform_scales, sizeof(float));
    SETTLE(matrices, 16 * sizeof(float));
    SETTLE(colors, 4 * sizeof(uint8_t));
    SETTLE(custom, layout->size[MYR_COLUMN_CUSTOM]);
#undef SETTLE
    return check_values(env, layout, checked);
}

static bool has_positions(const myr_instances *input) {
    return input->positions.data || input->precise_positions.data || input->matrices.data;
}

bool myr_input_moves(const myr_instances *input) {
    return has_positions(input) || input->rotations.data || has_scales(input);
}

uint32_t myr_input_columns(const myr_instances *input) {
    const bool matrices = input->matrices.data != NULL;
    return (uint32_t)(input->custom.data != NULL) << MYR_COLUMN_CUSTOM |
           (uint32_t)(has_positions(input) || input->colors.data) << MYR_COLUMN_TRANSFORM |
           (uint32_t)(has_scales(input) || matrices) << MYR_COLUMN_SCALE |
           (uint32_t)(input->rotations.data || matrices) << MYR_COLUMN_ROTATION |
           (uint32_t)(myr_input_moves(input) || input->teleport) << MYR_COLUMN_PREVIOUS;
}

/* From matrices, or into an affine record. */
static void write_basis(const myr_instances *input, size_t index, myr_record record) {
    const bool matrices = input->matrices.data != NULL;
    float basis[9], rotation[4] = {0, 0, 0, 1}, scale[3];
    read_scale(input, index, scale);
    if (input->rotations.data)
        read_element(&input->rotations, index, rotation, sizeof rotation);
    if (matrices)
        read_basis(input, index, basis);
    if (record.format == MYR_FORMAT_AFFINE) {
        if (!matrices)
            myr_basis_compose(rotation, scale, basis);
        myr_record_set_basis(record, basis);
        return;
    }
    myr_basis_decompose(basis, rotation, scale);
    myr_record_set_rotation(&record, rotation);
    myr_record_set_scale(&record, scale);
}

#define FOR_EACH_RECORD(array, statement)                                                          \
    for (size_t i = 0; (array).data && i < count; i++) {                                           \
        const myr_record record = myr_record_at(layout, page, indices[i]);                         \
        const uint8_t *given = element(&(array), first + i);                                       \
        statement;                                                                                 \
    }

/* A field at a time, which keeps each loop short and its branches predictable. */
void myr_input_write(const myr_instances *restrict input, size_t first,
                     const myr_layout *restrict layout, myr_page *restrict page,
                     const uint32_t *indices, size_t count) {
    double position[3];
    float floats[4];
    FOR_EACH_RECORD(input->positions, myr_record_set_float_position(record, given))
    FOR_EACH_RECORD(input->matrices,
                    myr_record_set_float_position(record, given + 12 * sizeof(float)))
    FOR_EACH_RECORD(input->precise_positions,
                    myr_record_set_position(&record, memcpy(position, given, sizeof position)))
    FOR_EACH_RECORD(input->colors, memcpy(myr_record_color(record), given, 4))
    FOR_EACH_RECORD(input->custom, memcpy(myr_record_column(record, MYR_COLUMN_CUSTOM), given,
                                          layout->size[MYR_COLUMN_CUSTOM]))
    if (input->matrices.data || layout->format == MYR_FORMAT_AFFINE) {
        for (size_t i = 0;
             (input->matrices.data || input->rotations.data || has_scales(input)) && i < count; i++)
            write_basis(input, first + i, myr_record_at(layout, page, indices[i]));
        return;
    }
    FOR_EACH_RECORD(input->rotations,
                    myr_record_set_rotation(&record, memcpy(floats, given, sizeof floats)))
    for (size_t i = 0; has_scales(input) && i < count; i++) {
        const myr_record record = myr_record_at(layout, page, indices[i]);
        read_scale(input, first + i, floats);
        myr_record_set_scale(&record, floats);
    }
}
