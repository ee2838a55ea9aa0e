/* Instances in columns, laid out in memory exactly as on the GPU. */
#ifndef MYR_RECORDS_PAGE_H
#define MYR_RECORDS_PAGE_H

#include "base/ranges.h"
#include "layout.h"
#include "space/box.h"

#define MYR_ROW 16u /* bytes that a shader loads at once */

typedef enum myr_column {
    MYR_COLUMN_CUSTOM,  /* first, so that aligning a page aligns it */
    MYR_COLUMN_PLACE,   /* a record's first row: all that most culls, moves and searches need */
    MYR_COLUMN_DETAILS, /* the rest of it */
    MYR_COLUMN_PREVIOUS,
    MYR_COLUMN_POSITION, /* compact only, and only in a journal: it has no cell to be relative to */
    MYR_COLUMNS
} myr_column;

#define MYR_ALL_COLUMNS ((1u << MYR_COLUMN_POSITION) - 1)

typedef struct myr_layout {
    myr_format format;
    double step;
    size_t detail_words;
    uint32_t columns;                /* a bit for each that has a size */
    bool has_extras;                 /* custom data or previous transforms */
    uint32_t size[MYR_COLUMNS];      /* bytes an instance */
    uint32_t start[MYR_COLUMNS + 1]; /* the sum of the sizes before */
} myr_layout;

/* Where the scene has put a page on the GPU. Nowhere, while `rows` is empty. */
typedef struct myr_residence {
    uint16_t block;
    bool filled; /* the page has been uploaded there */
    myr_range rows, headers;
} myr_residence;

typedef union myr_word {
    uint32_t bits;
    float real;
} myr_word;

/* What an edit in place needs fills the first cache line. */
typedef struct myr_page {
    myr_word *places; /* that column */
    uint32_t capacity, count;
    myr_box box;
    myr_residence residence;

    myr_box home; /* how far an instance may move and stay */
    uint32_t number;
    struct myr_chunk *chunk;
    struct myr_cell *cell;
    struct myr_page *next_changed;
    uint8_t place;  /* in the cell */
    bool irregular; /* may hold hidden or mirrored instances */
    bool strays;    /* takes what fits nowhere else in the cell */
    bool retired;   /* waiting to be freed by whoever owns its residence */
    bool changed;   /* in the store's chain of changed pages */
} myr_page;

/* Neighbouring pages: a leaf of a set's tree, and the unit that is sorted again when worn. It
 * repeats what culling needs of them. */
typedef struct myr_cell {
    uint32_t page_count, count;
    uint32_t irregular; /* a bit for each page */
    uint16_t block;     /* of all its pages, unless they are `split` among several */
    bool split;
    uint16_t headers[MYR_CELL_PAGES], counts[MYR_CELL_PAGES];
    myr_box_row boxes;
    uint16_t blocks[MYR_CELL_PAGES];
    uint32_t for_strays; /* a bit for each page */
    myr_page *pages[MYR_CELL_PAGES];
    int32_t window[3]; /* compact positions are 16-bit steps from here, in 256s of steps */
    uint32_t node, capacity, strays;
    struct myr_cell *next, **link; /* in the chain of worn cells while `link` is set */
} myr_cell;

myr_result myr_layout_make(myr_env *env, const myr_storage *storage, myr_layout *layout);

/* In a page that is not a journal. */
static inline size_t myr_instance_size(const myr_layout *layout) {
    return layout->start[MYR_COLUMN_POSITION];
}

/* Cuts pages from shared allocations, so that those sorted together lie together, go up in one
 * call and can get huge pages. */
typedef struct myr_carver {
    struct myr_chunk *chunk;
    uint8_t *front, *back; /* of what is left of it */
    size_t wanted;         /* instances still to come */
} myr_carver;

/* The capacity is rounded up to keep every column on a 16-byte row. `carver` may be null. */
myr_page *myr_page_create(myr_env *env, const myr_layout *layout, size_t capacity, bool journal,
                          myr_carver *carver);
void myr_page_free(const myr_env *env, myr_page *page); /* null is allowed */

/* A larger page with the same instances and bounds, on neither the GPU nor any chain. */
myr_page *myr_page_clone(myr_env *env, const myr_layout *layout, const myr_page *page,
                         size_t capacity, bool journal);

static inline size_t myr_page_offset(const myr_layout *layout, const myr_page *page,
                                     myr_column column, size_t index) {
    return (size_t)page->capacity * layout->start[column] + index * layout->size[column];
}

static inline void *myr_page_at(const myr_layout *layout, const myr_page *page, myr_column column,
                                size_t index) {
    uint8_t *data = (uint8_t *)page->places - myr_page_offset(layout, page, MYR_COLUMN_PLACE, 0);
    return data + myr_page_offset(layout, page, column, index);
}

#endif
