/* One instance's bits in each format; records.glsl is the GPU's reader. Each field is packed on
 * its own, so changing one never disturbs another. */
#ifndef MYR_SPACE_RECORD_H
#define MYR_SPACE_RECORD_H

#include "space/page.h"

#include <string.h>

/* What edits and sorting do for every instance is inline, with the rare cases out of line. */
typedef struct myr_record {
    myr_word *words;
    const myr_layout *layout;
    myr_page *page;
    uint32_t index;
    myr_format format;
} myr_record;

static inline myr_record myr_record_at(const myr_layout *layout, myr_page *page, uint32_t index) {
    return (myr_record){page->transforms + index * layout->transform_words, layout, page, index,
                        layout->format};
}

static inline void *myr_record_column(myr_record record, myr_column column) {
    return myr_page_at(record.layout, record.page, column, record.index);
}

static inline myr_word *myr_record_row(myr_record record, size_t row) {
    return record.words + 4 * row * (record.format == MYR_FORMAT_PLAIN ? record.page->capacity : 1);
}

/* The id, with MYR_HIDDEN. */
static inline uint32_t *myr_record_tag(myr_record record) {
    if (record.format == MYR_FORMAT_COMPACT)
        return myr_record_column(record, MYR_COLUMN_ID);
    return &myr_record_row(record, 1)[3].bits;
}

static inline uint32_t myr_record_id(myr_record record) {
    return *myr_record_tag(record) & ~MYR_HIDDEN;
}

static inline void myr_record_prefetch(myr_record record) {
    MYR_PREFETCH(record.words);
    MYR_PREFETCH(record.format == MYR_FORMAT_COMPACT ? (void *)myr_record_tag(record)
                                                     : record.words + 11);
    if (record.format == MYR_FORMAT_COMPACT && !record.page->cell)
        MYR_PREFETCH(myr_record_column(record, MYR_COLUMN_POSITION));
}

void myr_record_unpack_position(const myr_record *source, double position[3]);
float myr_record_unpack_stretch(const myr_record *source, bool *mirrored);
void myr_record_copy_extras(const myr_record *to, const myr_record *from);

static inline void myr_record_position(myr_record record, double position[3]) {
    const myr_word *words = record.words;
    if (record.format == MYR_FORMAT_PLAIN ||
        (record.format == MYR_FORMAT_FULL && (words[8].bits | words[9].bits << 16) == 0)) {
        for (int k = 0; k < 3; k++)
            position[k] = words[k].real;
    } else if (record.format == MYR_FORMAT_COMPACT && !record.page->cell) {
        memcpy(position, myr_record_column(record, MYR_COLUMN_POSITION), 3 * sizeof *position);
    } else {
        const myr_record copy = record;
        myr_record_unpack_position(&copy, position);
    }
}

static inline float myr_scale_stretch(const myr_word scale[3], bool *mirrored) {
    const float x = fabsf(scale[0].real), y = fabsf(scale[1].real), z = fabsf(scale[2].real);
    *mirrored = (scale[0].real < 0) ^ (scale[1].real < 0) ^ (scale[2].real < 0);
    return MYR_MAX(x, MYR_MAX(y, z));
}

/* The most that the transform lengthens a vector. */
static inline float myr_record_stretch(myr_record record, bool *mirrored) {
    if (record.format == MYR_FORMAT_FULL || record.format == MYR_FORMAT_PLAIN)
        return myr_scale_stretch(myr_record_row(record, 1), mirrored);
    const myr_record copy = record;
    return myr_record_unpack_stretch(&copy, mirrored);
}

/* Plain records never move, so they are not handled. */
static inline void myr_record_copy(myr_record to, myr_record from) {
    if (to.format == MYR_FORMAT_FULL) {
        memcpy(to.words, from.words, 48);
    } else if (to.format == MYR_FORMAT_AFFINE) {
        memcpy(to.words, from.words, 64);
    } else {
        memcpy(to.words, from.words, 16);
        *myr_record_tag(to) = *myr_record_tag(from);
        if (!to.page->cell)
            myr_record_position(from, myr_record_column(to, MYR_COLUMN_POSITION));
    }
    if (to.layout->has_extras) {
        const myr_record copies[2] = {to, from};
        myr_record_copy_extras(&copies[0], &copies[1]);
    }
}

static inline void *myr_record_color(myr_record record) {
    return &myr_record_row(record, 0)[3];
}

void myr_record_reset(const myr_record *target, uint32_t id, uint32_t frame);

void myr_record_basis(myr_record record, float basis[9]);
void myr_record_read(myr_record record, myr_instance_state *state);

/* A record in a journal or a plain page. Rotation and scale are not for affine records, and a basis
 * is only for those. */
void myr_record_set_position(const myr_record *target, const double position[3]);
void myr_record_set_rotation(const myr_record *target, const float rotation[4]);
void myr_record_set_scale(const myr_record *target, const float scale[3]);
void myr_record_set_basis(myr_record record, const float basis[9]);

static inline void myr_record_set_float_position(myr_record record, const void *floats) {
    if (record.format == MYR_FORMAT_FULL || record.format == MYR_FORMAT_PLAIN) {
        memcpy(record.words, floats, 3 * sizeof(float));
        if (record.format == MYR_FORMAT_FULL) {
            record.words[8].bits = 0;
            record.words[9].bits &= 0xffff0000u;
        }
    } else {
        const myr_record copy = record;
        float given[3];
        memcpy(given, floats, sizeof given);
        myr_record_set_position(&copy, (const double[]){given[0], given[1], given[2]});
    }
}

/* Makes the present transform the previous one of `frame`, unless that frame already has one. */
void myr_record_remember(myr_record record, uint32_t frame);

/* Gives the record no motion in `frame`, whatever moves it afterwards. */
void myr_record_jump(myr_record record, uint32_t frame);

void myr_basis_compose(const float rotation[4], const float scale[3], float basis[9]);

/* Returns the shear that the result leaves out, as the largest cosine between two columns. */
float myr_basis_decompose(const float basis[9], float rotation[4], float scale[3]);

#endif
