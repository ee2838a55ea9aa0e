/* Writes a record's fields. Each is packed on its own, so changing one never disturbs another.
 * Rotation and scale are not for affine records, and a basis is only for those. */
#ifndef MYR_RECORDS_FIELDS_H
#define MYR_RECORDS_FIELDS_H

#include "records/record.h"
#include "space/unit.h"

#define MYR_FULL_TURN ((1 << 19) - 1)

static inline int64_t myr_nearest_integer(double value) {
    return (int64_t)(value + copysign(0.5, value));
}

static inline void myr_set_low_half(myr_word *word, uint32_t half) {
    word->bits = (word->bits & 0xffff0000u) | (half & 0xffffu);
}

static inline void myr_set_high_half(myr_word *word, uint32_t half) {
    word->bits = (word->bits & 0xffffu) | half << 16;
}

/* As myr_write does in compute.glsl. Adding 1 rounds the stretch up. */
static inline void myr_sum_up_plain(myr_record record) {
    bool mirrored = false;
    const myr_word stretch = {.real = myr_scale_stretch(record.details, &mirrored)};
    record.place[3].bits = (record.place[3].bits & MYR_HIDDEN) | (mirrored ? MYR_MIRRORED : 0) |
                           ((stretch.bits >> MYR_STRETCH_SHIFT) + 1);
}

static MYR_INLINE void myr_record_reset(myr_record record, uint32_t id, uint32_t frame) {
    const myr_layout *layout = record.layout;
    memset(record.place, 0, 4 * sizeof *record.place);
    *myr_record_tag(record) = id;
    if (record.format == MYR_FORMAT_COMPACT) {
        record.place[1].bits = (127 - MYR_COMPACT_EXPONENT) << 24;
        record.place[2].bits =
            3u << 30 | MYR_COMPACT_ZERO << 20 | MYR_COMPACT_ZERO << 10 | MYR_COMPACT_ZERO;
        if (myr_record_is_adrift(record))
            memset(myr_record_column(record, MYR_COLUMN_POSITION), 0, 3 * sizeof(double));
    } else if (record.format == MYR_FORMAT_AFFINE) {
        memcpy(record.details, (const float[12]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, 48);
    } else {
        memcpy(record.details, (const float[8]){1, 1, 1, 0, 0, 0, 0, 1}, 32);
        if (record.format == MYR_FORMAT_PLAIN) {
            myr_sum_up_plain(record);
        } else {
            record.details[5].bits = (MYR_FULL_TURN & 15u) << 28;
            record.details[7].bits = (uint32_t)(MYR_FULL_TURN >> 4) << 16;
        }
    }
    memset(myr_record_color(record), UINT8_MAX, 4);
    if (layout->has_extras) {
        memset(myr_record_column(record, MYR_COLUMN_CUSTOM), 0, layout->size[MYR_COLUMN_CUSTOM]);
        myr_record_jump(record, frame);
    }
}

/* A compact position must be one that the record's cell, if it has one, reaches. */
static MYR_INLINE void myr_record_set_position(myr_record record, const double position[3]) {
    const myr_format format = record.format;
    uint32_t bits[3] = {0};
    if (format == MYR_FORMAT_COMPACT) {
        double snapped[3];
        const double steps_per_unit = 1 / record.layout->step;
        for (int k = 0; k < 3; k++) {
            const int64_t steps = myr_nearest_integer(position[k] * steps_per_unit);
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
                    myr_nearest_integer((position[k] / rounded - 1) / MYR_LOW_UNIT), INT16_MAX);
        }
        if (format == MYR_FORMAT_PLAIN)
            return;
        high[3].bits =
            (high[3].bits & ~MYR_PRECISE) | (bits[0] | bits[1] | bits[2] ? MYR_PRECISE : 0);
    }
    const myr_triple packed = myr_position_bits(record);
    packed.xy->bits = (bits[0] & 0xffffu) | bits[1] << 16;
    myr_set_low_half(packed.z, bits[2]);
}

/* The three smallest components in 10 bits each, and which one was left out. All four are packed
 * and then rotated, which needs no branch and no lookup. */
static inline uint32_t myr_pack_compact_rotation(const vec4 unit) {
    myr_word sizes[4];
    uint32_t best = 0, fields[4];
    for (uint32_t k = 0; k < 4; k++) {
        sizes[k].real = unit[k];
        best = MYR_MAX(best, (sizes[k].bits << 1 & ~7u) | k << 1 | sizes[k].bits >> 31);
    }
    const uint32_t largest = best >> 1 & 3u;
    const float scale =
        ((myr_word){.bits = ((myr_word){.real = (float)MYR_COMPACT_TURN}).bits | best << 31}).real;
    for (uint32_t k = 0; k < 4; k++)
        fields[k] = (uint32_t)(int32_t)(unit[k] * scale + (MYR_COMPACT_ZERO + 0.5f)) & 1023u;
    const uint64_t ring = fields[1] | fields[2] << 10 | fields[3] << 20 | (uint64_t)fields[0] << 30;
    return largest << 30 | ((uint32_t)((ring | ring << 40) >> 10 * largest) & 0x3fffffffu);
}

static MYR_INLINE void myr_record_set_rotation(myr_record record, const float rotation[4]) {
    versor unit;
    memcpy(unit, rotation, sizeof unit);
    myr_normalize4(unit);
    if (record.format == MYR_FORMAT_COMPACT) {
        record.place[2].bits = myr_pack_compact_rotation(unit);
        return;
    }
    myr_word *row = record.details + 4;
    if (record.format == MYR_FORMAT_PLAIN) {
        memcpy(row, unit, sizeof unit);
        return;
    }
    uint32_t bits[4], high[4], nibbles = 0;
    for (unsigned k = 0; k < 4; k++) /* made positive, so that truncating rounds */
        bits[k] = (uint32_t)(int32_t)(unit[k] * MYR_FULL_TURN + (0x1p19f + 0.5f)) - (1u << 19);
    for (unsigned k = 0; k < 4; k++) {
        high[k] = bits[k] >> 4 & 0xffffu;
        nibbles |= (bits[k] & 15u) << 4 * k;
    }
    myr_set_high_half(&row[1], nibbles);
    row[2].bits = high[0] | high[1] << 16;
    row[3].bits = high[2] | high[3] << 16;
}

static MYR_INLINE void myr_record_set_scale(myr_record record, const float scale[3]) {
    if (record.format != MYR_FORMAT_COMPACT) {
        for (int k = 0; k < 3; k++)
            record.details[k].real = scale[k];
        if (record.format == MYR_FORMAT_PLAIN)
            myr_sum_up_plain(record);
        return;
    }
    const myr_word size = {.real = fabsf(scale[0])};
    uint32_t bits =
        size.real == 0 ? 0 : ((size.bits + (1u << 14)) >> 15) - (MYR_COMPACT_EXPONENT << 8);
    for (unsigned k = 0; k < 3; k++)
        bits |= (uint32_t)(scale[k] < 0) << (13 + k);
    myr_set_high_half(&record.place[1], bits);
}

static inline void myr_record_set_basis(myr_record record, const float basis[9]) {
    for (size_t c = 0; c < 3; c++)
        memcpy(record.details + 4 * c, basis + 3 * c, 3 * sizeof *basis);
}

static MYR_INLINE void myr_record_set_float_position(myr_record record, const void *floats) {
    if (record.format != MYR_FORMAT_COMPACT) {
        memcpy(record.place, floats, 3 * sizeof(float));
        record.place[3].bits &= ~MYR_PRECISE;
        return;
    }
    float given[3];
    memcpy(given, floats, sizeof given);
    myr_record_set_position(record, (const double[]){given[0], given[1], given[2]});
}

#endif
