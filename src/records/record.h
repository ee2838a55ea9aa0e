/* One instance's bits in each format; fields.h writes them, and records.glsl is the GPU's reader.
 */
#ifndef MYR_RECORDS_RECORD_H
#define MYR_RECORDS_RECORD_H

#include "records/page.h"

#define MYR_COMPACT_ZERO 511 /* of a rotation's component */

/* What edits and sorting do for every instance is inline, with the rare cases out of line. */
typedef struct myr_record {
    myr_word *place, *details;
    const myr_layout *layout;
    myr_page *page;
    uint32_t index;
    myr_format format;
} myr_record;

/* Runs the statement with `format` as a constant, for the two formats that most instances have. */
#define MYR_WITH_FORMAT(actual, statement)                                                         \
    do {                                                                                           \
        if ((actual) == MYR_FORMAT_FULL) {                                                         \
            const myr_format format = MYR_FORMAT_FULL;                                             \
            statement;                                                                             \
        } else if ((actual) == MYR_FORMAT_COMPACT) {                                               \
            const myr_format format = MYR_FORMAT_COMPACT;                                          \
            statement;                                                                             \
        } else {                                                                                   \
            const myr_format format = (actual);                                                    \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

/* Where a record is, in few bytes. */
typedef struct myr_site {
    myr_page *page;
    uint32_t index;
} myr_site;

static inline myr_record myr_record_at(const myr_layout *layout, myr_page *page, uint32_t index) {
    myr_word *details = page->places + 4 * (size_t)page->capacity;
    return (myr_record){page->places + 4 * (size_t)index,
                        details + index * layout->detail_words,
                        layout,
                        page,
                        index,
                        layout->format};
}

static inline myr_record myr_record_of(const myr_layout *layout, myr_site site) {
    return myr_record_at(layout, site.page, site.index);
}

/* To the page's next record. */
static inline void myr_record_advance(myr_record *record) {
    record->place += 4;
    record->details += record->layout->detail_words;
    record->index++;
}

static inline void *myr_record_column(myr_record record, myr_column column) {
    return myr_page_at(record.layout, record.page, column, record.index);
}

static inline myr_column myr_tag_column(myr_format format) {
    return format == MYR_FORMAT_COMPACT ? MYR_COLUMN_DETAILS : MYR_COLUMN_PLACE;
}

static inline uint32_t *myr_record_tag(myr_record record) {
    return record.format == MYR_FORMAT_COMPACT ? &record.details->bits : &record.place[3].bits;
}

static inline uint32_t myr_record_id(myr_record record) {
    return record.format == MYR_FORMAT_PLAIN ? record.index : *myr_record_tag(record) & MYR_ID_MASK;
}

static inline bool myr_record_hidden(myr_record record) {
    return *myr_record_tag(record) & MYR_HIDDEN;
}

static inline void myr_record_hide(myr_record record, bool hidden) {
    *myr_record_tag(record) = (*myr_record_tag(record) & ~MYR_HIDDEN) | (hidden ? MYR_HIDDEN : 0);
}

/* A compact record in a journal keeps its position whole, in a column of its own. */
static inline bool myr_record_is_adrift(myr_record record) {
    return record.format == MYR_FORMAT_COMPACT && !record.page->cell;
}

static inline void myr_record_prefetch(myr_record record) {
    MYR_PREFETCH(record.place);
    MYR_PREFETCH(record.details);
    if (myr_record_is_adrift(record))
        MYR_PREFETCH(myr_record_column(record, MYR_COLUMN_POSITION));
}

/* An instance's part of a column may lie across two cache lines. */
static inline void myr_site_prefetch(const myr_layout *layout, myr_site site, uint32_t columns) {
    for (; columns; columns &= columns - 1) {
        const myr_column column = (myr_column)myr_lowest_bit(columns);
        const uintptr_t first = (uintptr_t)myr_page_at(layout, site.page, column, 0) +
                                (size_t)site.index * layout->size[column];
        MYR_PREFETCH((const void *)first);
        MYR_PREFETCH((const void *)(first + layout->size[column] - 1));
    }
}

/* Three 16-bit values live in one word and the low half of another. */
typedef struct myr_triple {
    myr_word *xy, *z;
} myr_triple;

static inline myr_triple myr_position_bits(myr_record record) {
    if (record.format == MYR_FORMAT_COMPACT)
        return (myr_triple){&record.place[0], &record.place[1]};
    if (record.format == MYR_FORMAT_AFFINE)
        return (myr_triple){&record.details[7], &record.details[11]};
    return (myr_triple){&record.details[4], &record.details[5]};
}

void myr_record_precise_position(const myr_record *source, double position[3]);
float myr_record_affine_stretch(const myr_record *source, bool *mirrored);
void myr_record_copy_extras(const myr_record *to, const myr_record *from);

/* Compact keeps the lattice coordinates modulo 2^16, so a record moves between cells unchanged.
 * The others keep a float, and 16 more bits that count only under MYR_PRECISE. */
static MYR_INLINE void myr_record_position(myr_record record, double position[3]) {
    if (myr_record_is_adrift(record)) {
        memcpy(position, myr_record_column(record, MYR_COLUMN_POSITION), 3 * sizeof *position);
    } else if (record.format == MYR_FORMAT_COMPACT) {
        const uint32_t bits[3] = {record.place[0].bits, record.place[0].bits >> 16,
                                  record.place[1].bits};
        for (int k = 0; k < 3; k++) {
            const int64_t origin = (int64_t)record.page->cell->window[k] * (1 << MYR_WINDOW_BITS);
            position[k] =
                (double)(origin + (uint16_t)(bits[k] - (uint32_t)origin)) * record.layout->step;
        }
    } else if (record.format == MYR_FORMAT_PLAIN || !(record.place[3].bits & MYR_PRECISE)) {
        for (int k = 0; k < 3; k++)
            position[k] = record.place[k].real;
    } else {
        /* Copies, so that the usual case can stay in registers. */
        const myr_record copy = record;
        double found[3];
        myr_record_precise_position(&copy, found);
        for (int k = 0; k < 3; k++)
            position[k] = found[k];
    }
}

/* A sign for each axis, and one size with 5 bits of exponent and 8 of mantissa. */
static inline float myr_compact_size(uint32_t bits) {
    const uint32_t size = bits & 0x1fffu;
    return ((myr_word){size ? (size + (MYR_COMPACT_EXPONENT << 8)) << 15 : 0}).real;
}

static inline float myr_scale_stretch(const myr_word scale[3], bool *mirrored) {
    const float x = fabsf(scale[0].real), y = fabsf(scale[1].real), z = fabsf(scale[2].real);
    *mirrored = (scale[0].real < 0) ^ (scale[1].real < 0) ^ (scale[2].real < 0);
    return MYR_MAX(x, MYR_MAX(y, z));
}

/* The most that the transform lengthens a vector. */
static MYR_INLINE float myr_record_stretch(myr_record record, bool *mirrored) {
    if (record.format == MYR_FORMAT_COMPACT) {
        const uint32_t bits = record.place[1].bits >> 16;
        *mirrored = (bits >> 13 ^ bits >> 14 ^ bits >> 15) & 1u;
        return myr_compact_size(bits);
    }
    if (record.format == MYR_FORMAT_PLAIN) { /* rounded up, to spare the load of its details */
        *mirrored = record.place[3].bits & MYR_MIRRORED;
        return ((myr_word){(record.place[3].bits & (MYR_MIRRORED - 1)) << MYR_STRETCH_SHIFT}).real;
    }
    if (record.format == MYR_FORMAT_FULL)
        return myr_scale_stretch(record.details, mirrored);
    const myr_record copy = record;
    bool flips = false;
    const float stretch = myr_record_affine_stretch(&copy, &flips);
    *mirrored = flips;
    return stretch;
}

/* Plain records never move, so they are not handled. */
static inline void myr_record_copy(myr_record to, myr_record from) {
    memcpy(to.place, from.place, 16);
    if (to.format == MYR_FORMAT_FULL)
        memcpy(to.details, from.details, 32);
    else if (to.format == MYR_FORMAT_AFFINE)
        memcpy(to.details, from.details, 48);
    else
        *to.details = *from.details;
    if (myr_record_is_adrift(to))
        myr_record_position(from, myr_record_column(to, MYR_COLUMN_POSITION));
    if (to.layout->has_extras) {
        const myr_record copies[2] = {to, from};
        myr_record_copy_extras(&copies[0], &copies[1]);
    }
}

static inline void *myr_record_color(myr_record record) {
    return record.format == MYR_FORMAT_COMPACT ? &record.place[3] : &record.details[3];
}

void myr_record_basis(myr_record record, float basis[9]);
void myr_record_read(myr_record record, myr_instance_state *state);

/* Makes the present transform the previous one of `frame`, unless that frame already has one. */
void myr_record_remember(myr_record record, uint32_t frame);

/* Gives the record no motion in `frame`, whatever moves it afterwards. */
void myr_record_jump(myr_record record, uint32_t frame);

#endif
