/* Objects behind index-and-generation handles. Index 0 is never used, so a zero handle is null. */
#ifndef MYR_BASE_POOL_H
#define MYR_BASE_POOL_H

#include "base/list.h"

typedef struct myr_pool_slot {
    void *object; /* null when free */
    uint32_t generation, next_free;
} myr_pool_slot;

typedef struct myr_pool {
    MYR_LIST(myr_pool_slot) slots;
    const char *noun;
    uint32_t limit, first_free;
    uint32_t salt; /* starts the generations, so that another pool's handles do not match */
} myr_pool;

myr_pool myr_pool_make(const char *noun, uint32_t limit, uint32_t salt);
void myr_pool_free(const myr_env *env, myr_pool *pool);

/* Makes sure that the next myr_pool_insert has a slot. */
myr_result myr_pool_reserve(myr_env *env, myr_pool *pool);
uint32_t myr_pool_insert(myr_pool *pool, void *object);

/* Stales the slot's handles and keeps its object, which myr_pool_remove lets go later. */
void myr_pool_revoke(myr_pool *pool, uint32_t index);
void myr_pool_remove(myr_pool *pool, uint32_t index);

/* Reports MYR_ERROR_HANDLE when it returns null. */
void *myr_pool_find(myr_env *env, const myr_pool *pool, uint32_t index, uint32_t generation);

#endif
