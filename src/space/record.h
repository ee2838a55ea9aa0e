/* One instance's bits in each format; records.glsl is the GPU's reader. Each field is packed on
 * its own, so changing one never disturbs another. */
#ifndef MYR_SPACE_RECORD_H
#define MYR_SPACE_RECORD_H

#include "space/page.h"

#include <string.h>

typedef union myr_word {
    uint32_t bits;
    float real;
} myr_word;

typedef struct myr_record {
    const myr_layout *layout;
    myr_page *page;
    uint32_t index;
} myr_record;

static inline void *myr_record_column(myr_record record, myr_column column) {
    return myr_page_at(record.layout, record.page, column, record.index);
}

static inline myr_word *myr_record_row(myr_record record, size_t row) {
    const size_t stride = record.layout->format == MYR_FORMAT_PLAIN ? record.page->capacity : 1;
    return (myr_word *)myr_record_column(record, MYR_COLUMN_TRANSFORM) + 4 * stride * row;
}

/* The id, with MYR_HIDDEN. */
static inline uint32_t *myr_record_tag(myr_record record) {
    if (record.layout->format == MYR_FORMAT_COMPACT)
        return myr_record_column(record, MYR_COLUMN_ID);
    return &myr_record_row(record, 1)[3].bits;
}

static inline uint32_t myr_record_id(myr_record record) {
    return *myr_record_tag(record) & ~MYR_HIDDEN;
}

static inline void *myr_record_color(myr_record record) {
    return &myr_record_row(record, 0)[3];
}

void myr_record_reset(myr_record record, uint32_t id, uint32_t frame);
void myr_record_copy(myr_record to, myr_record from);

void myr_record_position(myr_record record, double position[3]);
void myr_record_basis(myr_record record, float basis[9]);
void myr_record_read(myr_record record, myr_instance_state *state);

/* The most that the transform lengthens a vector. */
float myr_record_stretch(myr_record record, bool *mirrored);

void myr_record_set_position(myr_record record, const double position[3]);
void myr_record_set_rotation(myr_record record, const float rotation[4]); /* not affine */
void myr_record_set_scale(myr_record record, const float scale[3]);       /* not affine */
void myr_record_set_basis(myr_record record, const float basis[9]);       /* affine */

/* Makes the present transform the previous one of `frame`, unless that frame already has one. */
void myr_record_remember(myr_record record, uint32_t frame);

/* Gives the record no motion in `frame`, whatever moves it afterwards. */
void myr_record_jump(myr_record record, uint32_t frame);

void myr_basis_compose(const float rotation[4], const float scale[3], float basis[9]);

/* Returns the shear that the result leaves out, as the largest cosine between two columns. */
float myr_basis_decompose(const float basis[9], float rotation[4], float scale[3]);

#endif
