#include "scene/catalog.h"

void myr_catalog_free(const myr_env *env, myr_catalog *catalog) {
    myr_free(env, (void *)catalog->sources.items);
    myr_free(env, catalog->groups.items);
    myr_free(env, catalog->ranked.items);
}

static bool source_below(const void *source, const void *key) {
    return memcmp(&(*(myr_source *const *)source)->key, key, sizeof(myr_source_key)) < 0;
}

myr_result myr_source_acquire(myr_env *env, myr_catalog *catalog, const myr_source_key *key,
                              myr_source **source) {
    const size_t at = MYR_PLACE(&catalog->sources, key, source_below);
    if (at == catalog->sources.count ||
        memcmp(&catalog->sources.items[at]->key, key, sizeof *key) != 0) {
        MYR_TRY(MYR_RESERVE_MORE(env, &catalog->sources, 1));
        myr_source *fresh = myr_alloc(env, 1, sizeof *fresh);
        if (!fresh)
            return MYR_ERROR_MEMORY;
        myr_source_init(fresh, key);
        fresh->serial = catalog->serials++;
        MYR_INSERT(&catalog->sources, at) = fresh;
    }
    *source = catalog->sources.items[at];
    (*source)->users++;
    /* Its arenas may grow now; or the host may have made new buffers under the old names. */
    (*source)->stale = true;
    return MYR_OK;
}

void myr_source_release(myr_device *device, myr_catalog *catalog, myr_source *source) {
    if (--source->users > 0)
        return;
    const size_t at = MYR_PLACE(&catalog->sources, &source->key, source_below);
    MYR_ERASE(&catalog->sources, at);
    myr_source_free(device, source);
    myr_free(&device->env, source);
}

static bool ranks_below(const void *rank, const void *key) {
    return ((const myr_rank *)rank)->key < *(const uint64_t *)key;
}

static uint64_t key_of(const myr_source *source, uint32_t material) {
    return (uint64_t)source->serial << 32 | material;
}

myr_result myr_group_acquire(myr_env *env, myr_catalog *catalog, myr_source *source,
                             uint32_t material, uint32_t *group) {
    const uint64_t key = key_of(source, material);
    const size_t at = MYR_PLACE(&catalog->ranked, &key, ranks_below);
    if (at == catalog->ranked.count || catalog->ranked.items[at].key != key) {
        MYR_TRY(MYR_RESERVE(env, &catalog->groups, catalog->ranked.count + 1));
        MYR_TRY(MYR_RESERVE_MORE(env, &catalog->ranked, 1));
        uint32_t taken = catalog->first_free;
        if (catalog->ranked.count == catalog->groups.count)
            taken = (uint32_t)catalog->groups.count++;
        else
            catalog->first_free = catalog->groups.items[taken].next_free;
        catalog->groups.items[taken] = (myr_group){source, material};
        MYR_INSERT(&catalog->ranked, at) = (myr_rank){key, taken};
    }
    *group = catalog->ranked.items[at].group;
    catalog->groups.items[*group].users++;
    return MYR_OK;
}

void myr_group_release(myr_catalog *catalog, uint32_t group) {
    myr_group *released = &catalog->groups.items[group];
    if (--released->users > 0)
        return;
    const uint64_t key = key_of(released->source, released->material);
    const size_t at = MYR_PLACE(&catalog->ranked, &key, ranks_below);
    MYR_ERASE(&catalog->ranked, at);
    released->next_free = catalog->first_free;
    catalog->first_free = group;
}
