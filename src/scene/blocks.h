/* Where pages live on the GPU. A block is as much as one dispatch or draw can reach. */
#ifndef MYR_SCENE_BLOCKS_H
#define MYR_SCENE_BLOCKS_H

#include "gpu/buffer.h"
#include "store/store.h"

#define MYR_BLOCK_PAGES (1u << (MYR_SLOT_BITS - MYR_PAGE_BITS))

typedef struct myr_block {
    myr_arena records, headers;
} myr_block;

typedef struct myr_reservation {
    uint64_t count, bytes;
} myr_reservation;

typedef struct myr_blocks {
    MYR_LIST(myr_block) list;
    size_t current; /* where the last page fitted */
    myr_reservation reserved[MYR_FORMAT_MASK + 1];
} myr_blocks;

void myr_blocks_free(myr_device *device, myr_blocks *blocks);

/* The most instances of this size that one block holds, and so a plain store. */
uint32_t myr_block_capacity(const myr_device *device, size_t instance_size);

/* As myr_reserve. The next fit carries it out. */
myr_result myr_blocks_reserve(myr_env *env, myr_blocks *blocks, const myr_layout *layout,
                              size_t count);

/* A commit finds addresses for each store, and then sizes the buffers. */
myr_result myr_blocks_place(myr_device *device, myr_blocks *blocks, myr_store *store);
myr_result myr_blocks_fit(myr_device *device, myr_blocks *blocks);

void myr_blocks_evict(myr_blocks *blocks, myr_store *store);

#endif
