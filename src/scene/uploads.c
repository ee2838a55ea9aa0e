#include "scene/uploads.h"

enum { TOUCHES_AT_ONCE = 64, LOOK_AHEAD = 48, SMALL_INSTANCE = 256 };

#define PLACE (1u << MYR_COLUMN_PLACE)

static bool lives_in(const myr_page *page, uint32_t block) {
    return !page->retired && page->residence.block == block;
}

static bool is_filled_in(const myr_page *page, uint32_t block) {
    return page && page->residence.filled && page->residence.block == block;
}

static size_t address_of(const myr_layout *layout, const myr_page *page, myr_column column,
                         size_t index) {
    return (size_t)page->residence.rows.first * MYR_ROW +
           myr_page_offset(layout, page, column, index);
}

static void upload_touch(myr_uploader *uploader, const myr_buffer *buffer, const myr_layout *layout,
                         const myr_page *page, myr_touch touch) {
    for (uint32_t left = touch.columns & layout->columns; left; left &= left - 1) {
        const myr_column column = (myr_column)myr_lowest_bit(left);
        myr_upload(uploader, buffer, address_of(layout, page, column, touch.first),
                   myr_page_at(layout, page, column, touch.first),
                   (size_t)touch.count * layout->size[column]);
    }
}

/* Full pages that follow each other, both here and on the GPU, go up as one. */
static void upload_fresh(myr_uploader *uploader, const myr_buffer *buffer, uint32_t block,
                         const myr_store *store) {
    const myr_layout *layout = &store->layout;
    const uint8_t *data = NULL;
    size_t address = 0, size = 0;
    MYR_FOR_DUE_PAGES (page, store) {
        if (page->residence.filled || !lives_in(page, block))
            continue;
        if (page->count < page->capacity && store->gpu_capacity == 0) {
            upload_touch(uploader, buffer, layout, page,
                         (myr_touch){.count = page->count, .columns = MYR_ALL_COLUMNS});
            continue;
        }
        const uint8_t *first = myr_page_at(layout, page, 0, 0);
        if (size == 0 || first != data + size || address_of(layout, page, 0, 0) != address + size) {
            myr_upload(uploader, buffer, address, data, size);
            data = first;
            address = address_of(layout, page, 0, 0);
            size = 0;
        }
        size += page->capacity * myr_instance_size(layout);
    }
    myr_upload(uploader, buffer, address, data, size);
}

/* Each step needs what the one before it fetched. The page may have been replaced by a smaller one,
 * so addresses in it are worked out as numbers. */
static inline void look_ahead(const myr_layout *layout, myr_page *const *pages,
                              const myr_touch *touch) {
    MYR_PREFETCH(pages[touch[LOOK_AHEAD].page]);
    touch += LOOK_AHEAD / 2;
    myr_page *page = pages[touch->page];
    if (!page)
        return;
    MYR_PREFETCH((const void *)((uintptr_t)page->places + (size_t)MYR_ROW * touch->first));
    myr_site_prefetch(layout, (myr_site){page, touch->first},
                      touch->columns & layout->columns & ~PLACE);
}

/* Stages touches while they are of single records, and returns where it stopped. The copies tell
 * the compiler that staging changes neither. */
static MYR_NO_INLINE const myr_touch *stage_records(myr_uploader *uploader, uint32_t block,
                                                    const myr_store *store, const myr_touch *touch,
                                                    const myr_touch *end) {
    const myr_layout layout = store->layout;
    myr_page *const *pages = store->pages.items;
    const myr_touch *last = store->touched.items + store->touched.count - 1;
    myr_staging staging = uploader->staging;
    for (; touch < end && touch->count == 1; touch++) {
        if (last - touch > LOOK_AHEAD)
            look_ahead(&layout, pages, touch);
        const myr_page *page = pages[touch->page];
        if (!is_filled_in(page, block))
            continue;
        if (touch->columns & PLACE)
            myr_staging_put(&staging, address_of(&layout, page, MYR_COLUMN_PLACE, touch->first),
                            page->places + (size_t)4 * touch->first, MYR_ROW);
        for (uint32_t left = touch->columns & layout.columns & ~PLACE; left; left &= left - 1) {
            const myr_column column = (myr_column)myr_lowest_bit(left);
            myr_staging_put(&staging, address_of(&layout, page, column, touch->first),
                            myr_page_at(&layout, page, column, touch->first), layout.size[column]);
        }
    }
    uploader->staging = staging;
    return touch;
}

static void upload_touches(myr_uploader *uploader, const myr_buffer *buffer, uint32_t block,
                           const myr_store *store) {
    const bool is_small = myr_instance_size(&store->layout) <= SMALL_INSTANCE;
    for (size_t done = 0; done < store->touched.count;) {
        const myr_touch *next = store->touched.items + done;
        const myr_page *page = store->pages.items[next->page];
        if (is_small && next->count == 1) {
            const size_t count = MYR_MIN(store->touched.count - done, TOUCHES_AT_ONCE);
            myr_upload_prepare(uploader, buffer, count * MYR_COLUMNS, count * SMALL_INSTANCE);
            done += (size_t)(stage_records(uploader, block, store, next, next + count) - next);
        } else {
            if (is_filled_in(page, block))
                upload_touch(uploader, buffer, &store->layout, page, *next);
            done++;
        }
    }
}

void myr_upload_records(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                        const myr_store *store) {
    const myr_buffer *buffer = &blocks->list.items[block].records.buffer;
    upload_fresh(uploader, buffer, block, store);
    for (size_t i = 0; store->swept && i < store->pages.count; i++) {
        const myr_page *page = store->pages.items[i];
        if (is_filled_in(page, block))
            upload_touch(uploader, buffer, &store->layout, page,
                         (myr_touch){.count = page->count, .columns = store->swept});
    }
    upload_touches(uploader, buffer, block, store);
}

static uint32_t row_of(const myr_layout *layout, const myr_page *page, myr_column column,
                       size_t index) {
    return (uint32_t)(address_of(layout, page, column, index) / MYR_ROW);
}

static myr_gpu_page header_of(const myr_layout *layout, const myr_page *page, uint32_t part) {
    const size_t first = (size_t)part * MYR_PAGE_SIZE, custom = layout->size[MYR_COLUMN_CUSTOM];
    myr_gpu_page header = {
        .places = row_of(layout, page, MYR_COLUMN_PLACE, first),
        .details = row_of(layout, page, MYR_COLUMN_DETAILS, first),
        .previous = row_of(layout, page, MYR_COLUMN_PREVIOUS, first),
        .custom =
            custom ? (uint32_t)(address_of(layout, page, MYR_COLUMN_CUSTOM, first) / custom) : 0,
        .count = page->count,
        .window = {(int32_t)part},
    };
    if (page->cell) {
        header.stretch = page->box.stretch;
        header.irregular = page->irregular;
        memcpy(header.window, page->cell->window, sizeof header.window);
        memcpy(header.least, page->box.min, sizeof header.least);
        memcpy(header.most, page->box.max, sizeof header.most);
    }
    return header;
}

/* Of a plain page's many headers, only the first has anything that changes. */
void myr_upload_headers(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                        const myr_store *store) {
    MYR_FOR_DUE_PAGES (page, store) {
        const uint32_t parts = page->residence.filled ? 1 : page->residence.headers.count;
        for (uint32_t part = 0; lives_in(page, block) && part < parts; part++) {
            const myr_gpu_page header = header_of(&store->layout, page, part);
            myr_upload(uploader, &blocks->list.items[block].headers.buffer,
                       (page->residence.headers.first + part) * sizeof header, &header,
                       sizeof header);
        }
    }
}
