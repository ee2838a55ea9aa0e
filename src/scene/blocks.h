/* Where pages live on the GPU. A block is as much as one dispatch or draw can reach. */
#ifndef MYR_SCENE_BLOCKS_H
#define MYR_SCENE_BLOCKS_H

#include "gpu/uploader.h"
#include "store/store.h"

#define MYR_BLOCK_PAGES (1u << (MYR_SLOT_BITS - MYR_PAGE_BITS))

typedef struct myr_block {
    myr_arena records, headers;
} myr_block;

typedef struct myr_blocks {
    MYR_LIST(myr_block) list;
    size_t current; /* where the last page fitted */
} myr_blocks;

void myr_blocks_free(myr_device *device, myr_blocks *blocks);

/* The most instances that a plain store of this layout can have in one block. */
uint32_t myr_blocks_plain_limit(const myr_device *device, const myr_layout *layout);

/* A commit finds addresses for each store, sizes the buffers, then uploads a block at a time. */
myr_result myr_blocks_place(myr_device *device, myr_blocks *blocks, myr_store *store);
myr_result myr_blocks_fit(myr_device *device, myr_blocks *blocks);
void myr_blocks_upload_records(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                               const myr_store *store);
void myr_blocks_upload_headers(myr_uploader *uploader, const myr_blocks *blocks, uint32_t block,
                               const myr_store *store);

void myr_blocks_evict(myr_blocks *blocks, myr_store *store);

#endif
