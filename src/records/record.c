#include "records/record.h"

#include "space/affine.h"
#include "space/basis.h"
#include "space/unit.h"

enum { STAMP = 15 };

_Static_assert(MYR_FULL == MYR_FORMAT_FULL && MYR_COMPACT == MYR_FORMAT_COMPACT &&
                   MYR_AFFINE == MYR_FORMAT_AFFINE && MYR_PLAIN == MYR_FORMAT_PLAIN,
               "layout.h numbers the formats as myr_format does");

static int32_t sign_extend(uint32_t value, unsigned bits) {
    const uint32_t sign = 1u << (bits - 1);
    return (int32_t)((value & (2 * sign - 1)) ^ sign) - (int32_t)sign;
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

void myr_record_precise_position(const myr_record *source, double position[3]) {
    const myr_triple packed = myr_position_bits(*source);
    const uint32_t bits[3] = {packed.xy->bits, packed.xy->bits >> 16, packed.z->bits};
    for (int k = 0; k < 3; k++)
        position[k] = source->place[k].real * (1 + sign_extend(bits[k], 16) * MYR_LOW_UNIT);
}

/* Of any length. */
static inline void read_rotation(myr_record record, float rotation[4]) {
    versor turn = {0};
    if (record.format == MYR_FORMAT_COMPACT) {
        const uint32_t bits = record.place[2].bits, largest = bits >> 30;
        for (uint32_t k = 0; k < 3; k++)
            turn[(largest + 1 + k) % 4] =
                ((float)(bits >> 10 * k & 1023u) - MYR_COMPACT_ZERO) / (float)MYR_COMPACT_TURN;
        turn[largest] = sqrtf(1 - glm_vec4_norm2(turn));
    } else if (record.format == MYR_FORMAT_PLAIN) {
        memcpy(turn, record.details + 4, sizeof turn);
    } else {
        const myr_word *row = record.details + 4;
        for (unsigned k = 0; k < 4; k++) {
            const uint32_t high = row[2 + k / 2].bits >> 16 * (k % 2);
            turn[k] = (float)sign_extend(high << 4 | (row[1].bits >> (16 + 4 * k) & 15u), 20);
        }
    }
    memcpy(rotation, turn, sizeof turn);
}

static inline void read_scale(myr_record record, float scale[3]) {
    if (record.format != MYR_FORMAT_COMPACT) {
        memcpy(scale, record.details, 3 * sizeof *scale);
        return;
    }
    const uint32_t bits = record.place[1].bits >> 16;
    for (unsigned k = 0; k < 3; k++)
        scale[k] = bits >> (13 + k) & 1u ? -myr_compact_size(bits) : myr_compact_size(bits);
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

float myr_record_affine_stretch(const myr_record *source, bool *mirrored) {
    float basis[9];
    myr_record_basis(*source, basis);
    const myr_affine map = myr_affine_from_basis(basis);
    *mirrored = myr_affine_determinant(&map) < 0;
    return (float)myr_affine_stretch(&map);
}

void myr_record_read(myr_record record, myr_instance_state *state) {
    myr_record_position(record, state->position);
    if (record.format == MYR_FORMAT_AFFINE) {
        myr_record_basis(record, state->basis);
        myr_bases one;
        one.count = 0;
        myr_bases_push(&one, state->basis);
        myr_bases_decompose(&one);
        myr_bases_get(&one, 0, state->rotation, state->scale);
    } else {
        read_rotation(record, state->rotation);
        read_scale(record, state->scale);
        myr_basis_compose(state->rotation, state->scale, state->basis);
    }
    myr_normalize4(state->rotation);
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
