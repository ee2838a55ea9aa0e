#include "records/input.h"

#include "base/jobs.h"
#include "space/basis.h"

#include <stdio.h>

/* Matrices built from floats are affine and even only to within rounding. */
#define TOLERANCE 1e-4f
#define COMPACT_LEAST_SCALE 0x1p-15f
#define COMPACT_MOST_SCALE 65000.0f
#define COMPACT_MOST_STEPS 0x1p38

/* Instances are checked a few at a time, so that interleaved arrays are fetched once. */
typedef struct span {
    size_t first, end;
} span;

enum { SPAN = 256 };

static myr_result refuse_value(myr_env *env, const char *array, size_t index, double value,
                               double most) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s[%llu]", array, (unsigned long long)index);
    return myr_check_value(env, name, value, -most, most);
}

/* With no early exit, it vectorises. */
static bool all_within(const uint8_t *floats, size_t count, float most) {
    int beyond = 0;
    for (size_t k = 0; k < count; k++) {
        float value = 0;
        memcpy(&value, floats + k * sizeof value, sizeof value);
        beyond |= !(fabsf(value) <= most);
    }
    return !beyond;
}

static inline myr_result check_floats(myr_env *env, const char *name, const myr_array *array,
                                      span some, size_t components, float most) {
    if (array->data && array->stride == components * sizeof(float) &&
        all_within(myr_element(array, some.first), (some.end - some.first) * components, most))
        return MYR_OK;
    for (size_t i = some.first; array->data && i < some.end; i++) {
        const uint8_t *bytes = myr_element(array, i);
        for (size_t k = 0; k < components; k++) {
            float value = 0;
            memcpy(&value, bytes + k * sizeof value, sizeof value);
            if (!(fabsf(value) <= most))
                return refuse_value(env, name, i, value, most);
        }
    }
    return MYR_OK;
}

static myr_result check_precise(myr_env *env, const myr_instances *input, span some, double most) {
    for (size_t i = some.first; input->precise_positions.data && i < some.end; i++) {
        double position[3];
        myr_read_element(&input->precise_positions, i, position, sizeof position);
        for (int k = 0; k < 3; k++)
            if (!(fabs(position[k]) <= most))
                return refuse_value(env, "precise_positions", i, position[k], most);
    }
    return MYR_OK;
}

static myr_result check_rotations(myr_env *env, const myr_instances *input, span some) {
    for (size_t i = some.first; input->rotations.data && i < some.end; i++) {
        float q[4];
        myr_read_element(&input->rotations, i, q, sizeof q);
        const float squared = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
        if (squared >= 1e-24f && squared <= 1e25f)
            continue;
        MYR_TRY(check_floats(env, "rotations", &input->rotations, (span){i, i + 1}, 4,
                             MYR_MAX_MAGNITUDE));
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "`rotations[%llu]` has no length: the identity is {0, 0, 0, 1}.",
                        (unsigned long long)i);
    }
    return MYR_OK;
}

static myr_result check_compact_scale(myr_env *env, size_t index, const float scale[3]) {
    const float size = fabsf(scale[0]);
    const float unevenness = fabsf(fabsf(scale[1]) - size) + fabsf(fabsf(scale[2]) - size);
    if (unevenness <= size * TOLERANCE &&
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
    float m[16], basis[9], scale[3];
    myr_read_element(&input->matrices, index, m, sizeof m);
    if (fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) + fabsf(m[15] - 1) > TOLERANCE)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "`matrices[%llu]` is not affine: give column-major matrices whose last "
                        "row is 0, 0, 0, 1.",
                        (unsigned long long)index);
    for (int k = 12; k < 15; k++)
        if (fabsf(m[k]) > most)
            return refuse_value(env, "matrices", index, m[k], most);
    if (format == MYR_FORMAT_AFFINE)
        return MYR_OK;
    myr_input_basis(input, index, basis);
    if (myr_basis_shears(basis))
        return MYR_FAIL(env, MYR_ERROR_FORMAT, "`matrices[%llu]` shears: use MYR_FORMAT_AFFINE.",
                        (unsigned long long)index);
    if (format != MYR_FORMAT_COMPACT)
        return MYR_OK;
    myr_basis_lengths(basis, scale);
    return check_compact_scale(env, index, scale);
}

static myr_result check_values(myr_env *env, const myr_layout *layout, const myr_instances *input,
                               span some) {
    const bool compact = layout->format == MYR_FORMAT_COMPACT;
    const float any = MYR_MAX_MAGNITUDE;
    const float far = compact ? MYR_MIN((float)(layout->step * COMPACT_MOST_STEPS), any) : any;
    MYR_TRY(check_floats(env, "positions", &input->positions, some, 3, far));
    MYR_TRY(check_precise(env, input, some, far));
    MYR_TRY(check_rotations(env, input, some));
    MYR_TRY(check_floats(env, "scales", &input->scales, some, 3, any));
    MYR_TRY(check_floats(env, "uniform_scales", &input->uniform_scales, some, 1, any));
    MYR_TRY(check_floats(env, "matrices", &input->matrices, some, 16, any));
    for (size_t i = some.first; input->matrices.data && i < some.end; i++)
        MYR_TRY(check_matrix(env, layout->format, input, i, far));
    for (size_t i = some.first; compact && myr_input_has_scales(input) && i < some.end; i++) {
        float scale[3];
        myr_input_scale(input, i, scale);
        MYR_TRY(check_compact_scale(env, i, scale));
    }
    return MYR_OK;
}

typedef struct checking {
    const myr_layout *layout;
    const myr_instances *input;
} checking;

static myr_result check_share(myr_env *env, void *data, uint32_t job) {
    const checking *work = data;
    const size_t count = work->input->count,
                 end = myr_job_start(count, myr_job_count(count), job + 1);
    for (size_t first = myr_job_start(count, myr_job_count(count), job); first < end; first += SPAN)
        MYR_TRY(check_values(env, work->layout, work->input,
                             (span){first, MYR_MIN(first + SPAN, end)}));
    return MYR_OK;
}

static const char *contradiction(const myr_layout *layout, const myr_instances *input,
                                 bool adding) {
    const bool turns = input->rotations.data != NULL;
    if (input->positions.data && input->precise_positions.data)
        return "Give `positions` or `precise_positions`, not both.";
    if (input->scales.data && input->uniform_scales.data)
        return "Give `scales` or `uniform_scales`, not both.";
    if (input->matrices.data && (input->positions.data || turns || myr_input_has_scales(input)))
        return "Give `matrices`, or positions, rotations and scales, not both.";
    if (input->custom.data && layout->size[MYR_COLUMN_CUSTOM] == 0)
        return "The set has no custom data: give it a `custom_size`.";
    if (!adding && layout->format == MYR_FORMAT_AFFINE && turns != myr_input_has_scales(input))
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
#define SETTLE(field, size)                                                                        \
    MYR_TRY(settle_stride(env, #field, &checked->field, size, given->count));
    MYR_INPUT_ARRAYS(SETTLE, layout)
#undef SETTLE
    return myr_run_jobs(env, check_share, &(checking){layout, checked},
                        myr_job_count(given->count));
}
