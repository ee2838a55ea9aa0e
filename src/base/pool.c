#include "base/pool.h"

myr_pool myr_pool_make(const char *noun, uint32_t limit, uint32_t salt) {
    return (myr_pool){.noun = noun, .limit = limit, .salt = salt};
}

void myr_pool_free(const myr_env *env, myr_pool *pool) {
    myr_free(env, pool->slots.items);
}

myr_result myr_pool_reserve(myr_env *env, myr_pool *pool) {
    if (pool->first_free != 0)
        return MYR_OK;
    if (pool->slots.count > pool->limit)
        return MYR_FAIL(env, MYR_ERROR_LIMIT,
                        "A context holds at most %u %ss: destroy one, then begin a frame.",
                        pool->limit, pool->noun);
    MYR_TRY(MYR_RESERVE_MORE(env, &pool->slots, 2));
    if (pool->slots.count == 0)
        MYR_PUSH(&pool->slots) = (myr_pool_slot){0};
    pool->first_free = (uint32_t)pool->slots.count;
    MYR_PUSH(&pool->slots) = (myr_pool_slot){.generation = pool->salt};
    return MYR_OK;
}

uint32_t myr_pool_insert(myr_pool *pool, void *object) {
    const uint32_t index = pool->first_free;
    pool->first_free = pool->slots.items[index].next_free;
    pool->slots.items[index].object = object;
    return index;
}

void myr_pool_revoke(myr_pool *pool, uint32_t index) {
    pool->slots.items[index].generation++;
}

void myr_pool_remove(myr_pool *pool, uint32_t index) {
    myr_pool_slot *slot = &pool->slots.items[index];
    *slot = (myr_pool_slot){.generation = slot->generation + 1, .next_free = pool->first_free};
    pool->first_free = index;
}

void *myr_pool_find(myr_env *env, const myr_pool *pool, uint32_t index, uint32_t generation) {
    if (index < pool->slots.count) {
        const myr_pool_slot *slot = &pool->slots.items[index];
        if (slot->object && slot->generation == generation)
            return slot->object;
    }
    myr_report(env, MYR_ERROR_HANDLE, "The %s handle is %s: use one that this context made.",
               pool->noun, index == 0 ? "null" : "destroyed or foreign");
    return NULL;
}
