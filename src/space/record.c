#include "space/record.h"

#include "space/affine.h"

#include <cglm/cglm.h>

enum { FULL_TURN = (1 << 19) - 1, COMPACT_ZERO = 511, STAMP = 15 };

_Static_assert(MYR_FULL == MYR_FORMAT_FULL && MYR_COMPACT == MYR_FORMAT_COMPACT &&
                   MYR_AFFINE == MYR_FORMAT_AFFINE && MYR_PLAIN == MYR_FORMAT_PLAIN,
               "layout.h numbers the formats as myr_format does");

static int64_t nearest_integer(double value) {
    return (int64_t)(value + copysign(0.5, value));
}

static int32_t sign_extend(uint32_t value, unsigned bits) {
    const uint32_t sign = 1u << (bits - 1);
    return (int32_t)((value & (2 * sign - 1)) ^ sign) - (int32_t)sign;
}

static void set_low_half(myr_word *word, uint32_t half) {
    word->bits = (word->bits & 0xffff0000u) | (half & 0xffffu);
}

static void set_high_half(myr_word *word, uint32_t half) {
    word->bits = (word->bits & 0xffffu) | half << 16;
}

/* Three 16-bit values live in one word and the low half of another. */
typedef struct triple {
    myr_word *xy, *z;
} triple;

static triple position_bits(myr_record record) {
    if (record.format == MYR_FORMAT_COMPACT)
        return (triple){&record.place[0], &record.place[1]};
    if (record.format == MYR_FORMAT_AFFINE)
        return (triple){&record.details[7], &record.details[11]};
    return (triple){&record.details[4], &record.details[5]};
}

/* As myr_write does in compute.glsl. Adding 1 rounds the stretch up. */
static void sum_up_plain(myr_record record) {
    bool mirrored = false;
    const myr_word stretch = {.real = myr_scale_stretch(record.details, &mirrored)};
    record.place[3].bits = (record.place[3].bits & MYR_HIDDEN) | (mirrored ? MYR_MIRRORED : 0) |
                           ((stretch.bits >> MYR_STRETCH_SHIFT) + 1);
}

void myr_record_reset(const myr_record *target, uint32_t id, uint32_t frame) {
    const myr_record record = *target;
    const myr_layout *layout = record.layout;
    memset(record.place, 0, 4 * sizeof *record.place);
    *myr_record_tag(record) = id;
    if (layout->format == MYR_FORMAT_COMPACT) {
        record.place[1].bits = (127 - MYR_COMPACT_EXPONENT) << 24;
        record.place[2].bits = 3u << 30 | COMPACT_ZERO << 20 | COMPACT_ZERO << 10 | COMPACT_ZERO;
        if (myr_record_is_adrift(record))
            memset(myr_record_column(record, MYR_COLUMN_POSITION), 0, 3 * sizeof(double));
    } else if (layout->format == MYR_FORMAT_AFFINE) {
        memcpy(record.details, (const float[12]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, 48);
    } else {
        memcpy(record.details, (const float[8]){1, 1, 1, 0, 0, 0, 0, 1}, 32);
        if (layout->format == MYR_FORMAT_PLAIN) {
            sum_up_plain(record);
        } else {
            record.details[5].bits = (FULL_TURN & 15u) << 28;
            record.details[7].bits = (uint32_t)(FULL_TURN >> 4) << 16;
        }
    }
    memset(myr_record_color(record), UINT8_MAX, 4);
    if (layout->has_extras) {
        memset(myr_record_column(record, MYR_COLUMN_CUSTOM), 0, layout->size[MYR_COLUMN_CUSTOM]);
        myr_record_jump(record, frame);
    }
}

static void copy_column(myr_record to, myr_record from, myr_column column) {
    if (to.layout->size[column])
        memcpy(myr_record_column(to, column), myr_record_column(from, column),
               to.layout->size[column]);
}

void myr_record_copy_extras(const myr_record *to, const myr_record *from) {
    copy_column(*to, *from, MYR_COLUMN_CUSTOM);
    copy_column(*to, *from, MYR_COLUMN_PREVIOUS);
}

void myr_record_unpack_position(const myr_record *source, double position[3]) {
    const myr_record record = *source;
    const myr_format format = record.format;
    const myr_word *high = record.place;
    const triple packed = position_bits(record);
    const uint32_t bits[3] = {packed.xy->bits, packed.xy->bits >> 16, packed.z->bits};
    if (format != MYR_FORMAT_COMPACT) {
        for (int k = 0; k < 3; k++)
            position[k] = high[k].real * (1 + sign_extend(bits[k], 16) * MYR_LOW_UNIT);
    } else {
        for (int k = 0; k < 3; k++) {
            const int64_t origin = (int64_t)record.page->cell->window[k] * (1 << MYR_WINDOW_BITS);
            const uint16_t offset = (uint16_t)(bits[k] - (uint32_t)origin);
            position[k] = (double)(origin + offset) * record.layout->step;
        }
    }
}

/* Compact keeps the lattice coordinates modulo 2^16, so a record moves between cells unchanged.
 * The others keep a float, and 16 more bits that count only under MYR_PRECISE. */
void myr_record_set_position(const myr_record *target, const double position[3]) {
    const myr_record record = *target;
    const myr_format format = record.format;
    uint32_t bits[3] = {0};
    if (format == MYR_FORMAT_COMPACT) {
        double snapped[3];
        const double steps_per_unit = 1 / record.layout->step;
        for (int k = 0; k < 3; k++) {
            const int64_t steps = nearest_integer(position[k] * steps_per_unit);
            snapped[k] = (double)steps * record.layout->step;
            bits[k] = (uint32_t)steps;
        }
        if (myr_record_is_adrift(record))
            memcpy(myr_record_column(record, MYR_COLUMN_POSITION), snapped, sizeof snapped);
    } else {
        myr_word *high = record.place;
        for (int k = 0; k < 3; k++) {
            const float rounded = high[k].real = myr_narrow(position[k]);
            if (rounded != position[k] && isnormal(rounded))
                bits[k] = (uint32_t)MYR_MIN(
                    nearest_integer((position[k] / rounded - 1) / MYR_LOW_UNIT), INT16_MAX);
        }
        if (format == MYR_FORMAT_PLAIN)
            return;
        high[3].bits =
            (high[3].bits & ~MYR_PRECISE) | (bits[0] | bits[1] | bits[2] ? MYR_PRECISE : 0);
    }
    const triple packed = position_bits(record);
    packed.xy->bits = (bits[0] & 0xffffu) | bits[1] << 16;
    set_low_half(packed.z, bits[2]);
}

/* The three smallest components in 10 bits each, and which one was left out. */
static uint32_t pack_compact_rotation(const float unit[4]) {
    uint32_t largest = 0;
    for (uint32_t k = 1; k < 4; k++)
        largest = fabsf(unit[k]) > fabsf(unit[largest]) ? k : largest;
    const float scale = copysignf((float)MYR_COMPACT_TURN, unit[largest]);
    uint32_t bits = largest << 30;
    for (uint32_t k = 0; k < 3; k++)
        bits |= (uint32_t)(unit[(largest + 1 + k) % 4] * scale + (COMPACT_ZERO + 0.5f)) << 10 * k;
    return bits;
}

void myr_record_set_rotation(const myr_record *target, const float rotation[4]) {
    const myr_record record = *target;
    versor unit;
    memcpy(unit, rotation, sizeof unit);
    glm_vec4_normalize(unit);
    if (record.format == MYR_FORMAT_COMPACT) {
        record.place[2].bits = pack_compact_rotation(unit);
        return;
    }
    myr_word *row = record.details + 4;
    if (record.format == MYR_FORMAT_PLAIN) {
        memcpy(row, unit, sizeof unit);
        return;
    }
    uint32_t bits[4], high[4], nibbles = 0;
    for (unsigned k = 0; k < 4; k++) /* made positive, so that truncating rounds */
        bits[k] = (uint32_t)(int32_t)(unit[k] * FULL_TURN + (0x1p19f + 0.5f)) - (1u << 19);
    for (unsigned k = 0; k < 4; k++) {
        high[k] = bits[k] >> 4 & 0xffffu;
        nibbles |= (bits[k] & 15u) << 4 * k;
    }
    set_high_half(&row[1], nibbles);
    row[2].bits = high[0] | high[1] << 16;
    row[3].bits = high[2] | high[3] << 16;
}

static void read_rotation(myr_record record, float rotation[4]) {
    versor turn = {0};
    if (record.format == MYR_FORMAT_COMPACT) {
        const uint32_t bits = record.place[2].bits, largest = bits >> 30;
        for (uint32_t k = 0; k < 3; k++)
            turn[(largest + 1 + k) % 4] =
                ((float)(bits >> 10 * k & 1023u) - COMPACT_ZERO) / (float)MYR_COMPACT_TURN;
        turn[largest] = sqrtf(1 - glm_vec4_norm2(turn));
    } else if (record.format == MYR_FORMAT_PLAIN) {
        memcpy(turn, record.details + 4, sizeof turn);
    } else {
        const myr_word *row = record.details + 4;
        for (unsigned k = 0; k < 4; k++) {
            const uint32_t high = row[2 + k / 2].bits >> 16 * (k % 2);
            turn[k] = (float)sign_extend(high << 4 | (row[1].bits >> (16 + 4 * k) & 15u), 20);
        }
        glm_vec4_normalize(turn);
    }
    memcpy(rotation, turn, sizeof turn);
}

/* Compact: a sign for each axis, and one size with 5 bits of exponent and 8 of mantissa. */
void myr_record_set_scale(const myr_record *target, const float scale[3]) {
    const myr_record record = *target;
    if (record.format != MYR_FORMAT_COMPACT) {
        memcpy(record.details, scale, 3 * sizeof *scale);
        if (record.format == MYR_FORMAT_PLAIN)
            sum_up_plain(record);
        return;
    }
    const myr_word size = {.real = fabsf(scale[0])};
    uint32_t bits =
        size.real == 0 ? 0 : ((size.bits + (1u << 14)) >> 15) - (MYR_COMPACT_EXPONENT << 8);
    for (unsigned k = 0; k < 3; k++)
        bits |= (uint32_t)(scale[k] < 0) << (13 + k);
    set_high_half(&record.place[1], bits);
}

static float compact_size(uint32_t bits) {
    const uint32_t size = bits & 0x1fffu;
    return ((myr_word){size ? (size + (MYR_COMPACT_EXPONENT << 8)) << 15 : 0}).real;
}

static void read_scale(myr_record record, float scale[3]) {
    if (record.format != MYR_FORMAT_COMPACT) {
        memcpy(scale, record.details, 3 * sizeof *scale);
        return;
    }
    const uint32_t bits = record.place[1].bits >> 16;
    for (unsigned k = 0; k < 3; k++)
        scale[k] = bits >> (13 + k) & 1u ? -compact_size(bits) : compact_size(bits);
}

void myr_record_set_basis(myr_record record, const float basis[9]) {
    for (size_t c = 0; c < 3; c++)
        memcpy(record.details + 4 * c, basis + 3 * c, 3 * sizeof *basis);
}

void myr_record_basis(myr_record record, float basis[9]) {
    if (record.format == MYR_FORMAT_AFFINE) {
        for (size_t c = 0; c < 3; c++)
            memcpy(basis + 3 * c, record.details + 4 * c, 3 * sizeof *basis);
        return;
    }
    float rotation[4], scale[3];
    read_rotation(record, rotation);
    read_scale(record, scale);
    myr_basis_compose(rotation, scale, basis);
}

float myr_record_unpack_stretch(const myr_record *source, bool *mirrored) {
    const myr_record record = *source;
    if (record.format == MYR_FORMAT_AFFINE) {
        float basis[9];
        myr_record_basis(record, basis);
        const myr_affine map = myr_affine_from_basis(basis);
        *mirrored = myr_affine_determinant(&map) < 0;
        return (float)myr_affine_stretch(&map);
    }
    const uint32_t bits = record.place[1].bits >> 16;
    *mirrored = (bits >> 13 ^ bits >> 14 ^ bits >> 15) & 1u;
    return compact_size(bits);
}

void myr_record_read(myr_record record, myr_instance_state *state) {
    myr_record_position(record, state->position);
    myr_record_basis(record, state->basis);
    if (record.format == MYR_FORMAT_AFFINE) {
        myr_basis_decompose(state->basis, state->rotation, state->scale);
    } else {
        read_rotation(record, state->rotation);
        read_scale(record, state->scale);
    }
    memcpy(state->color, myr_record_color(record), sizeof state->color);
    state->hidden = myr_record_hidden(record);
}

/* Three rows of a basis column and a high coordinate, then the low coordinates and the frame.
 * On any other frame the shader takes the present transform, so standing still uploads nothing. */
void myr_record_remember(myr_record record, uint32_t frame) {
    if (record.layout->size[MYR_COLUMN_PREVIOUS] == 0)
        return;
    myr_word *words = myr_record_column(record, MYR_COLUMN_PREVIOUS);
    if (words[STAMP].bits == frame || words[STAMP].bits == ~frame)
        return;
    double position[3];
    float basis[9];
    myr_record_position(record, position);
    myr_record_basis(record, basis);
    for (size_t c = 0; c < 3; c++) {
        memcpy(words + 4 * c, basis + 3 * c, 3 * sizeof *basis);
        words[4 * c + 3].real = myr_narrow(position[c]);
        words[12 + c].real = (float)(position[c] - words[4 * c + 3].real);
    }
    words[STAMP].bits = frame;
}

void myr_record_jump(myr_record record, uint32_t frame) {
    const myr_word words[STAMP + 1] = {[STAMP] = {~frame}};
    if (record.layout->size[MYR_COLUMN_PREVIOUS])
        memcpy(myr_record_column(record, MYR_COLUMN_PREVIOUS), words, sizeof words);
}

void myr_basis_compose(const float rotation[4], const float scale[3], float basis[9]) {
    versor turn;
    mat3 columns;
    memcpy(turn, rotation, sizeof turn);
    glm_vec4_normalize(turn);
    glm_quat_mat3(turn, columns);
    for (int i = 0; i < 9; i++)
        basis[i] = columns[i / 3][i % 3] * scale[i / 3];
}

/* A column of no length has no direction: any that completes the frame will do. */
static void complete_frame(mat3 axes, const float scale[3]) {
    for (int c = 0; c < 3; c++) {
        float *next = axes[(c + 1) % 3], *last = axes[(c + 2) % 3];
        if (scale[c] != 0)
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
        glm_vec3_normalize(axes[c]);
    }
}

float myr_basis_decompose(const float basis[9], float rotation[4], float scale[3]) {
    mat3 axes;
    memcpy(axes, basis, sizeof axes);
    float shear = 0;
    for (int c = 0; c < 3; c++) {
        scale[c] = glm_vec3_norm(axes[c]);
        glm_vec3_normalize(axes[c]);
    }
    for (int c = 0; c < 3; c++)
        shear = fmaxf(shear, fabsf(glm_vec3_dot(axes[c], axes[(c + 1) % 3])));
    complete_frame(axes, scale);
    if (glm_mat3_det(axes) < 0) {
        scale[0] = -scale[0];
        glm_vec3_negate(axes[0]);
    }
    versor turn;
    glm_mat3_quat(axes, turn);
    glm_quat_normalize(turn);
    memcpy(rotation, turn, sizeof turn);
    return shear;
}
