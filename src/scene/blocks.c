#include "scene/blocks.h"

#include "store/cells.h"

#define MOST_RESERVED ((uint64_t)1 << 37)

static void free_last(myr_device *device, myr_blocks *blocks) {
    myr_block *block = &blocks->list.items[--blocks->list.count];
    myr_arena_free(device, &block->records);
    myr_arena_free(device, &block->headers);
}

void myr_blocks_free(myr_device *device, myr_blocks *blocks) {
    while (blocks->list.count > 0)
        free_last(device, blocks);
    myr_free(&device->env, blocks->list.items);
}

uint32_t myr_block_capacity(const myr_device *device, size_t instance_size) {
    const size_t fitting = device->limits.block_size / instance_size / 4 * 4;
    return (uint32_t)MYR_MIN(fitting, (size_t)MYR_BLOCK_PAGES * MYR_PAGE_SIZE);
}

static void release(myr_blocks *blocks, myr_page *page) {
    if (page->residence.rows.count == 0)
        return;
    myr_block *block = &blocks->list.items[page->residence.block];
    myr_ranges_give_back(&block->records.ranges, page->residence.rows);
    myr_ranges_give_back(&block->headers.ranges, page->residence.headers);
    page->residence = (myr_residence){0};
}

void myr_blocks_evict(myr_blocks *blocks, myr_store *store) {
    for (myr_page *page = store->changed; page; page = page->next_changed)
        release(blocks, page);
    for (size_t i = 0; i < store->pages.count; i++)
        if (store->pages.items[i])
            release(blocks, store->pages.items[i]);
}

/* Shaders see the buffer as an array of the custom struct, so a page starts on one. */
static uint32_t row_alignment(const myr_layout *layout) {
    uint32_t size = MYR_MAX(layout->size[MYR_COLUMN_CUSTOM], 1);
    for (uint32_t row = MYR_ROW; row > 1 && size % 2 == 0; row /= 2)
        size /= 2;
    return size;
}

static myr_result try_block(myr_env *env, myr_blocks *blocks, const myr_layout *layout,
                            myr_page *page) {
    myr_block *block = &blocks->list.items[blocks->current];
    myr_residence found = {.block = (uint16_t)blocks->current};
    MYR_TRY(myr_ranges_take(env, &block->headers.ranges,
                            MYR_CEIL_DIV(page->capacity, MYR_PAGE_SIZE), 1, &found.headers));
    if (found.headers.count == 0)
        return MYR_OK;
    const myr_result result =
        myr_ranges_take(env, &block->records.ranges,
                        (uint32_t)(page->capacity * myr_instance_size(layout) / MYR_ROW),
                        row_alignment(layout), &found.rows);
    if (result == MYR_OK && found.rows.count > 0)
        page->residence = found;
    else
        myr_ranges_give_back(&block->headers.ranges, found.headers);
    return result;
}

static myr_result add_block(myr_device *device, myr_blocks *blocks) {
    if (blocks->list.count > UINT16_MAX)
        return MYR_FAIL(&device->env, MYR_ERROR_LIMIT,
                        "The scene fills 65536 blocks: remove some.");
    MYR_TRY(MYR_RESERVE_MORE(&device->env, &blocks->list, 1));
    blocks->current = blocks->list.count;
    MYR_PUSH(&blocks->list) = (myr_block){
        myr_arena_make(MYR_ROW, device->limits.block_size, "myriad records"),
        myr_arena_make(sizeof(myr_gpu_page), MYR_BLOCK_PAGES * sizeof(myr_gpu_page),
                       "myriad pages"),
    };
    return MYR_OK;
}

static myr_result find_residence(myr_device *device, myr_blocks *blocks, const myr_layout *layout,
                                 myr_page *page) {
    for (size_t tries = blocks->list.count; tries > 0; tries--) {
        MYR_TRY(try_block(&device->env, blocks, layout, page));
        if (page->residence.rows.count > 0)
            return MYR_OK;
        blocks->current = (blocks->current + 1) % blocks->list.count;
    }
    MYR_TRY(add_block(device, blocks));
    return try_block(&device->env, blocks, layout, page);
}

myr_result myr_blocks_place(myr_device *device, myr_blocks *blocks, myr_store *store) {
    MYR_FOR_DUE_PAGES (page, store)
        if (page->retired)
            release(blocks, page);
    MYR_FOR_DUE_PAGES (page, store) {
        if (page->retired || page->residence.rows.count > 0)
            continue;
        MYR_TRY(find_residence(device, blocks, &store->layout, page));
        if (page->cell)
            myr_cell_attach(page->cell, page, page->place);
    }
    return MYR_OK;
}

myr_result myr_blocks_reserve(myr_env *env, myr_blocks *blocks, const myr_layout *layout,
                              size_t count) {
    const uint64_t size = myr_instance_size(layout);
    if (count > MYR_MAX_INSTANCES || count * size > MOST_RESERVED)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "Reserve for at most 2^30 instances, and 2^37 bytes.");
    const uint64_t roomy = count + count / 8; /* for pages that are not full, and holes */
    blocks->reserved[layout->format] = (myr_reservation){roomy, roomy * size};
    return MYR_OK;
}

/* Takes a block's share out of what is reserved, with headers for pages that are half full. */
static void share_reserve(const myr_device *device, myr_reservation *left, myr_block *block) {
    const uint64_t size = left->count ? MYR_CEIL_DIV(left->bytes, left->count) : 1;
    const uint64_t count = MYR_MIN(left->count, myr_block_capacity(device, (size_t)size));
    const uint64_t pages = MYR_MIN(2 * MYR_CEIL_DIV(count, MYR_PAGE_SIZE), MYR_BLOCK_PAGES);
    block->records.least = (size_t)(count * size);
    block->headers.least = (size_t)pages * sizeof(myr_gpu_page);
    *left = (myr_reservation){left->count - count, (left->count - count) * size};
}

static bool is_idle(const myr_block *block) {
    return block->headers.ranges.end == 0 && block->headers.least == 0;
}

myr_result myr_blocks_fit(myr_device *device, myr_blocks *blocks) {
    myr_reservation left = {0};
    for (size_t format = 0; format < MYR_COUNT_OF(blocks->reserved); format++) {
        left.count += blocks->reserved[format].count;
        left.bytes += blocks->reserved[format].bytes;
    }
    for (size_t b = 0; b < blocks->list.count || left.count > 0; b++) {
        if (b == blocks->list.count)
            MYR_TRY(add_block(device, blocks));
        share_reserve(device, &left, &blocks->list.items[b]);
        MYR_TRY(myr_arena_fit(device, &blocks->list.items[b].records));
        MYR_TRY(myr_arena_fit(device, &blocks->list.items[b].headers));
    }
    while (blocks->list.count > 1 && is_idle(&blocks->list.items[blocks->list.count - 1]))
        free_last(device, blocks);
    blocks->current = 0; /* the reserve starts there, and fewer blocks mean fewer dispatches */
    return MYR_OK;
}
