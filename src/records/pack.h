/* Packs checked input into records. */
#ifndef MYR_RECORDS_PACK_H
#define MYR_RECORDS_PACK_H

#include "records/input.h"

/* Few enough to stay in the cache from field to field, and enough for their misses to overlap. */
#define MYR_PACK_SIZE 64u

/* Input `picks[i]` is for the record at `sites[i]`. */
typedef struct myr_pack {
    size_t count;
    uint32_t picks[MYR_PACK_SIZE];
    myr_site sites[MYR_PACK_SIZE];
} myr_pack;

void myr_pack_write(const myr_instances *input, const myr_layout *layout, const myr_pack *pack);

/* Whether it has made any of them mirrored. */
bool myr_pack_mirrors(const myr_instances *input, const myr_layout *layout, const myr_pack *pack);

/* The columns that it changes, as bits. */
uint32_t myr_pack_columns(const myr_instances *input, const myr_layout *layout);

/* Addresses in the input to fetch for an instance. Arrays that are interleaved share them. */
typedef struct myr_fetches {
    myr_array arrays[16];
    size_t count;
} myr_fetches;

myr_fetches myr_pack_fetches(const myr_instances *input, const myr_layout *layout);

#endif
